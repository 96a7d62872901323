package io.tallystick.tests.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.protocol.IntegrityException;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.channel.Alarm;
import io.tallystick.protocol.channel.ChannelKeys;
import io.tallystick.protocol.channel.Frame;
import io.tallystick.protocol.channel.Goodbye;
import io.tallystick.protocol.channel.Hello;
import io.tallystick.protocol.channel.Message;
import io.tallystick.protocol.channel.Reply;
import io.tallystick.protocol.channel.Welcome;
import io.tallystick.protocol.crypto.PublicKey;
import io.tallystick.protocol.request.Op;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Frames under a valid MAC, which must never stop an honest shard, and every other message as its parser meets it. */
final class FrameTarget implements Target {
    /** A fresh store costs as much as hundreds of frames do. */
    private static final int FRAMES_PER_STORE = 500;

    private static final int MODES = 8;

    private SmallStore store = new SmallStore();
    private int frames;

    FrameTarget() throws IOException {}

    @Override
    public List<byte[]> seeds() {
        var seeds = new ArrayList<byte[]>();
        SmallStore.REQUESTS.forEach(request -> seeds.add(Target.inMode(0, request)));
        seeds.add(Target.inMode(0, Op.UPDATE_CLUSTER.request(store.cluster.file.bytes())));
        Buffer two = new Buffer().sized(SmallStore.REQUESTS.get(0)).sized(SmallStore.REQUESTS.get(1));
        seeds.add(Target.inMode(MODES - 2, two.toArray()));
        byte[] alarm = Alarm.sign(store.cluster.admin, 1, new IntegrityException(Violation.ROLLBACK));
        for (byte[] message :
                List.of(store.hello, store.received.get(0), store.received.get(2), alarm, Goodbye.of("bye"))) {
            seeds.add(Target.inMode(MODES - 1, message));
        }
        return seeds;
    }

    @Override
    public void accept(byte[] input) throws IOException {
        int mode = Target.mode(input, MODES);
        byte[] rest = Target.rest(input);
        if (mode == MODES - 1) {
            parse(rest);
        } else {
            serve(mode, mode == MODES - 2 ? rest : new Buffer().sized(rest).toArray());
        }
    }

    private void serve(int flags, byte[] requests) throws IOException {
        if (store.closed || ++frames % FRAMES_PER_STORE == 0) {
            store = new SmallStore();
        }
        int before = store.received.size();
        store.sendFrame(flags, requests);
        assertThat(store.shard.failure).isNull();
        assertThat(store.received.size()).as("a reply or a goodbye comes").isGreaterThan(before);
    }

    private void parse(byte[] message) {
        PublicKey shardKey = store.cluster.file.topology().shards().get(0);
        try {
            switch (Message.kind(message)) {
                case Message.HELLO ->
                    assertThat(new Hello(message).isSignedByItsClient()).isEqualTo(Arrays.equals(message, store.hello));
                case Message.WELCOME -> {
                    var unused = new Welcome(store.hello, message, shardKey);
                    assertThat(message).isEqualTo(store.received.get(0));
                }
                case Message.ALARM ->
                    assertThat(new Alarm(message).isSignedBy(shardKey)).isFalse();
                case Message.GOODBYE ->
                    assertThat(new Goodbye(message).reason()).matches("[ -~]*");
                case Message.FRAME ->
                    assertThat(Frame.isAuthentic(message, otherKeys())).isFalse();
                default ->
                    throw new AssertionError(
                            "a forged reply passed, of epoch " + new Reply(message, otherKeys(), new byte[0]).epoch());
            }
        } catch (MalformedException | IntegrityException e) {
            // These are the typed errors.
        }
    }

    private static ChannelKeys otherKeys() {
        return new ChannelKeys(new byte[32], new byte[0], new byte[0]);
    }
}
