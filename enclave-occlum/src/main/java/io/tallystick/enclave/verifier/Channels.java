package io.tallystick.enclave.verifier;

import static io.tallystick.protocol.IntegrityException.check;

import io.tallystick.protocol.IntegrityException;
import io.tallystick.protocol.Lineage;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.channel.ChannelKeys;
import io.tallystick.protocol.channel.Frame;
import io.tallystick.protocol.channel.Goodbye;
import io.tallystick.protocol.channel.Hello;
import io.tallystick.protocol.channel.Welcome;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.crypto.KeyExchange;
import io.tallystick.protocol.crypto.SigningKey;
import io.tallystick.protocol.request.ShardState;
import io.tallystick.protocol.verifier.VerifierPort;
import java.security.SecureRandom;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The open channels. A bad hello or frame may be a stranger's doing, so it is refused and ends only its own channel.
 * Were it an alarm, anyone who could reach the port could stop the shard.
 */
final class Channels {
    private final SigningKey shardKey;
    private final ShardState state;
    private final Vouchers vouchers;
    private final SecureRandom random;
    private final @Nullable Channel[] open = new Channel[VerifierPort.CHANNELS];
    private final Set<String> senders = new HashSet<>();
    private int admittedBytes;

    Channels(SigningKey shardKey, ShardState state, Vouchers vouchers, SecureRandom random) {
        this.vouchers = vouchers;
        this.shardKey = shardKey;
        this.state = state;
        this.random = random;
    }

    Verdict open(int number, byte[] message, Lineage lineage) {
        check(number < open.length && open[number] == null, Violation.OUT_OF_TURN);
        ClusterFile cluster = state.cluster();
        try {
            var hello = new Hello(message);
            // Stops the host from speaking as a client, and from taking a client's hello to another shard.
            if (!hello.isFor(cluster.topology()) || hello.shard() != state.shard() || !hello.isSignedByItsClient()) {
                return Verdict.refused(Goodbye.of("the hello is not signed, or not for this shard"));
            }
            // Stops a write whose outcome was unknown from being applied after its client has reconnected and read.
            if (senders.contains(hello.sender())) {
                return Verdict.refused(Goodbye.of("the client's last channel is still open"));
            }
            var exchange = new KeyExchange(random);
            byte[] shared = exchange.agree(hello.share());
            boolean listed = cluster.indexOf(hello.client()) >= 0;
            byte[] welcome = Welcome.sign(
                    shardKey, message, listed, cluster, exchange.share(), listed ? lineage : new Lineage());
            if (!listed) {
                return Verdict.refused(welcome);
            }
            senders.add(hello.sender());
            open[number] = new Channel(hello, new ChannelKeys(shared, message, welcome));
            return Verdict.done(welcome);
        } catch (MalformedException e) {
            return Verdict.refused(Goodbye.of("the hello is malformed: " + e.getMessage()));
        }
    }

    void close(int number) {
        admittedBytes -= get(number).admittedBytes();
        vouchers.drop(get(number).owed);
        senders.remove(get(number).sender());
        open[number] = null;
    }

    Verdict admit(int number, byte[] frame) {
        // Stops the host from filling memory with frames that it never runs.
        check(Frame.cost(frame) <= VerifierPort.ADMITTED_BYTES - admittedBytes, Violation.OUT_OF_TURN);
        if (!get(number).admit(frame, vouchers)) {
            return Verdict.refused("a frame is forged, repeated, out of order or malformed");
        }
        admittedBytes += Frame.cost(frame);
        return Verdict.DONE;
    }

    /** Ends a reply to the channel's oldest frame, and returns that frame's tag. */
    byte[] endReply(Channel channel) {
        admittedBytes -= channel.admittedBytes();
        byte[] tag = channel.endReply();
        admittedBytes += channel.admittedBytes();
        return tag;
    }

    Channel get(int number) {
        Channel channel = number < open.length ? open[number] : null;
        if (channel == null) {
            throw new IntegrityException(Violation.OUT_OF_TURN);
        }
        return channel;
    }
}
