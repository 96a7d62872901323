package io.tallystick.tests.lying;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.tallystick.client.DeniedException;
import io.tallystick.client.Mode;
import io.tallystick.client.OutcomeUnknownException;
import io.tallystick.client.Range;
import io.tallystick.client.UnavailableException;
import io.tallystick.client.UnconfirmedException;
import io.tallystick.protocol.Era;
import io.tallystick.protocol.IntegrityException;
import io.tallystick.protocol.Limits;
import io.tallystick.protocol.Lineage;
import io.tallystick.protocol.Position;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.channel.Alarm;
import io.tallystick.protocol.channel.Frame;
import io.tallystick.protocol.channel.Hello;
import io.tallystick.protocol.channel.Message;
import io.tallystick.protocol.channel.Welcome;
import io.tallystick.protocol.crypto.KeyExchange;
import io.tallystick.protocol.crypto.Purpose;
import io.tallystick.protocol.crypto.SigningKey;
import io.tallystick.protocol.request.Status;
import io.tallystick.protocol.verifier.Instruction;
import io.tallystick.tests.support.TestCluster;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** R6 and R7: the host carries every message, and can forge, replay, reorder or redirect none. */
class MessagesTest extends Stage {
    @Test
    void requestWithAnyByteChangedIsRefused() {
        for (int at = 0, length = 1; at < length; at++) {
            var unused = connect(cluster.admin, Mode.DEFERRED).putAsync(bytes("a"), bytes("100"));
            byte[] frame = takeFrame();
            length = frame.length;
            frame[at] ^= 1;
            assertThat(admit(frame)).as("byte %d", at).isFalse();
        }
        assertOutOfTurn(() -> host.tell(Instruction.SERVE).u16(line().channel));
    }

    @Test
    void replayedRequestIsRefused() {
        var unused = putAsync("a", "100");
        byte[] frame = takeFrame();
        assertThat(admit(frame)).isTrue();
        assertThat(admit(frame)).isFalse();
    }

    @Test
    void reorderedRequestIsRefused() {
        assertThat(admit(twoFrames().get(1))).isFalse();
    }

    @Test
    void requestCannotBeDroppedByShowingGarbageInItsPlace() {
        List<byte[]> frames = twoFrames();
        assertThat(admit(new byte[64])).isFalse();
        assertThat(admit(frames.get(1))).isFalse();
    }

    @Test
    void requestFromAnotherChannelIsRefusedAndEndsOnlyThatChannel() {
        var write = putAsync("a", "100");
        byte[] frame = line().frames.getFirst();
        var unused = connect(cluster.admin, Mode.DEFERRED).getAsync(bytes("a"));
        assertThat(admit(frame)).isFalse();
        lines.remove(1);
        var result = honestly(write);
        certify();
        assertThat(result.isFinal()).isTrue();
    }

    @Test
    void replyWithAnyByteChangedIsCaught() {
        put("a", "100");
        for (int at = 1, length = 2; at < length; at++) {
            var read = connect(cluster.admin, Mode.DEFERRED).getAsync(bytes("a"));
            byte[] reply = runFrame();
            length = reply.length;
            reply[at] ^= 1;
            deliver(reply);
            assertViolation(read, Violation.FORGED_REPLY);
        }
    }

    @Test
    void truncatedReply() {
        var read = get("a");
        deliver(Arrays.copyOf(runFrame(), 10));
        assertViolation(read, Violation.FORGED_REPLY);
    }

    @Test
    void replayedReply() {
        put("a", "100");
        var first = get("a");
        byte[] old = runFrame();
        deliver(old);
        put("a", "000");
        var second = get("a");
        runFrame();
        deliver(old);
        assertViolation(second, Violation.FORGED_REPLY);
        assertNeverFinal(scheduler.await(first), Violation.FORGED_REPLY);
    }

    @Test
    void reorderedReplies() {
        var first = get("a");
        runFrame();
        var second = get("b");
        deliver(runFrame());
        assertViolation(first, Violation.FORGED_REPLY);
        assertViolation(second, Violation.FORGED_REPLY);
    }

    /** Both replies answer one frame, so only their sequence numbers tell them apart. */
    @Test
    void replyDroppedFromTheMiddleOfAFrame() {
        put("b", "200");
        var first = get("a");
        var second = get("b");
        byte[] frame = takeFrame();
        admit(frame);
        Reader requests = Frame.requests(frame);
        byte[] reply = null;
        while (requests.hasMore()) {
            host.serve(line().channel, requests);
            host.begin(0);
            host.finishRequest();
            reply = host.reply();
        }
        deliver(reply);
        assertViolation(first, Violation.FORGED_REPLY);
        assertViolation(second, Violation.FORGED_REPLY);
    }

    @Test
    void forgedNoticeMakesNothingFinal() {
        var read = honestly(get("a"));
        byte[] notice = host.notice(line().channel);
        Bytes.putI64(notice, 2 + Long.BYTES, 99);
        deliver(notice);
        assertNeverFinal(read, Violation.FORGED_REPLY);
    }

    @Test
    void hostCannotStandInForTheVerifier() {
        var impostor = SigningKey.generate(cluster.random);
        byte[] share = new KeyExchange(cluster.random).share();
        tamperWithWelcome =
                real -> Welcome.sign(impostor, lines.get(0).hello, true, cluster.file, share, new Lineage());
        assertViolation(get("a"), Violation.FORGED_REPLY);
    }

    @Test
    void replayedWelcome() {
        put("a", "100");
        tamperWithWelcome = real -> lines.get(0).welcome;
        assertViolation(connect(cluster.admin, Mode.DEFERRED).getAsync(bytes("a")), Violation.FORGED_REPLY);
    }

    @Test
    void helloThatItsClientDidNotSignIsRefused() {
        byte[] hello = hello(cluster, 0);
        hello[hello.length - SigningKey.SIGNATURE_BYTES - 1] ^= 1;
        assertThat(open(hello)).isFalse();
        assertThat(open(hello(cluster, 0))).isTrue();
    }

    @Test
    void helloForAnotherShardOrClusterIsRefused() {
        assertThat(open(hello(cluster, 1))).isFalse();
        assertThat(open(hello(new TestCluster(1, 1, 2), 0))).isFalse();
        assertThat(open(new byte[] {Message.HELLO})).isFalse();
    }

    @Test
    void helloWithMoreBytesIsRefusedThoughItsClientSignedThem() {
        byte[] honest = hello(cluster, 0);
        byte[] body = Arrays.copyOf(honest, honest.length - SigningKey.SIGNATURE_BYTES + 1);
        assertThat(open(signedHello(body))).isFalse();
    }

    /** A client of the first protocol takes any more bytes for a server that is not one. */
    @ParameterizedTest
    @CsvSource({"0, false", "1, true", "3, false"})
    void helloOfAnotherProtocolGetsOnlyWhatThatProtocolKnows(int protocol, boolean served) {
        byte[] current = hello(cluster, 0);
        byte[] body = Arrays.copyOf(current, current.length - SigningKey.SIGNATURE_BYTES);
        body[2] = (byte) protocol;
        ScriptedHost.Answered answer = host.open(99, signedHello(body));
        assertThat(answer.done()).isEqualTo(served);
        if (served) {
            put("a", "100");
            assertThat(answer.bytes()).hasSize(line().welcome.length - Integer.BYTES);
        }
    }

    @Test
    void welcomeWithMoreBytesIsNotParsed() {
        tamperWithWelcome = real -> Arrays.copyOf(real, real.length + 1);
        assertFails(get("a"), UnavailableException.class);
    }

    @Test
    void alarmWithMoreBytesOrOfAnotherKindIsNotParsed() {
        byte[] alarm = Alarm.sign(cluster.admin, Era.of(1, 1), new IntegrityException(Violation.ROLLBACK));
        assertThatThrownBy(() -> new Alarm(Arrays.copyOf(alarm, alarm.length + 1)))
                .isInstanceOf(MalformedException.class);
        alarm[0] = Message.WELCOME;
        assertThatThrownBy(() -> new Alarm(alarm)).isInstanceOf(MalformedException.class);
    }

    @Test
    void emptyMessageAndUnknownStatusMeanNothing() {
        assertThat(Message.kind(new byte[0])).isZero();
        assertThatThrownBy(() -> Status.of(Status.values().length)).isInstanceOf(MalformedException.class);
    }

    @Test
    void keyShareOfSmallOrderIsRefused() {
        byte[] hello = Hello.sign(cluster.admin, new byte[16], 1, cluster.file, 0, Position.NONE, new byte[32]);
        assertThat(open(hello)).isFalse();
    }

    @Test
    void strangerIsDeniedAndLearnsNoLineage() {
        var read = connect(SigningKey.generate(cluster.random), Mode.DEFERRED).getAsync(bytes("a"));
        assertFails(read, DeniedException.class);
        assertThat(line().open).isFalse();
        var welcome = new Welcome(line().hello, line().welcome, host.shardKey());
        assertThat(welcome.lineage().end()).isEqualTo(Position.NONE);
    }

    @Test
    void writeOfUnknownOutcomeIsNeitherResentNorAppliedLater() {
        var write = putAsync("a", "100");
        byte[] heldBack = takeFrame();
        Line first = line();
        reconnect();
        assertFails(write, OutcomeUnknownException.class);

        var read = get("a");
        assertThat(line().open)
                .as("a second channel, while the first could still take the write")
                .isFalse();
        host.tell(Instruction.CLOSE).u16(first.channel);
        assertThat(text(honestly(read))).isEqualTo("absent");
        assertOutOfTurn(() -> host.tell(Instruction.ADMIT).u16(first.channel).sized(heldBack));
    }

    @Test
    void alarmThatTheHostMadeUpIsOnlyAnOutage() {
        var write = put("a", "100");
        var cause = new IntegrityException(Violation.ROLLBACK);
        deliver(Alarm.sign(SigningKey.generate(cluster.random), Era.of(1, 1), cause));
        host.tell(Instruction.CLOSE).u16(0);
        answerAndCertify();
        assertThat(write.isFinal()).isTrue();
    }

    @Test
    void alarmOfAnEarlierIncarnationIsOnlyAnOutage() {
        putAndCertify("a", "100");
        ScriptedHost old = host;
        restart(host.log);
        var read = honestly(get("a"));
        old.tell(0);
        deliver(assertThrows(ScriptedHost.Caught.class, old::flush).alarm.message());
        host.tell(Instruction.CLOSE).u16(line().channel);
        answerAndCertify();
        assertThat(read.isFinal()).isTrue();
    }

    @Test
    void silentHostEndsInTimeoutsAndNeverInAViolation() {
        var provisional = put("a", "100");
        var write = putAsync("a", "000");
        var read = get("a");
        assertFails(write, OutcomeUnknownException.class);
        assertFails(read, UnavailableException.class);
        assertFails(client.verifyAsync(), UnconfirmedException.class);
        assertThat(provisional.isFinal()).isFalse();
    }

    @Test
    void verifyWaitsForTheLastPartOfAnEarlierCount() {
        for (String key : List.of("a", "b")) {
            honestly(client.putAsync(bytes(key), new byte[Limits.VALUE_BYTES]));
        }
        var count = client.countAsync(Range.all());
        var verified = client.verifyAsync();
        while (!verified.isDone()) {
            answerAndCertify();
        }
        assertThat(count).isCompletedWithValueMatching(result -> result.isFinal() && result.value() == 2);
    }

    private List<byte[]> twoFrames() {
        var unusedFirst = putAsync("a", "1");
        byte[] first = takeFrame();
        var unusedSecond = putAsync("a", "2");
        return List.of(first, takeFrame());
    }

    private byte[] hello(TestCluster of, int shard) {
        byte[] share = new KeyExchange(cluster.random).share();
        return Hello.sign(cluster.admin, new byte[Hello.INSTANCE_BYTES], 1, of.file, shard, Position.NONE, share);
    }

    private boolean open(byte[] hello) {
        return host.open(100, hello).done();
    }

    private byte[] signedHello(byte[] body) {
        return ScriptedHost.join(body, cluster.admin.sign(Purpose.HELLO, body));
    }
}
