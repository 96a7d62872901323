package io.tallystick.tests.lying;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Mode;
import io.tallystick.client.Result;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.verifier.Instruction;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** R5 and R13: a client groups results that become final together, and none may ride on another's finality. */
class PromisesTest extends Stage {
    @BeforeEach
    void connectToACluster() {
        client = connect(cluster.replicatedConfig(cluster.admin, 1), Mode.DEFERRED);
    }

    @Test
    void readIsNotFinalWithOneOfTheEpochBefore() {
        Result<?> earlier = read();
        host.tell(Instruction.START_EPOCH);
        Result<?> later = read();
        host.sweepAndClose();
        host.certifyClosed();
        notifyClient();
        assertThat(List.of(earlier.isFinal(), later.isFinal())).containsExactly(true, false);
    }

    @Test
    void writeThatACrashKeptIsNotLostWithTheNextRecord() {
        Result<?> kept = put("a", "1");
        List<byte[]> log = List.copyOf(host.log);
        Result<?> lost = put("a", "2");
        restart(log);
        assertThat(kept.isFinal()).isTrue();
        assertUnconfirmedWithAdvice(lost.whenFinal(), true);
    }

    @Test
    void readsDoNotOutliveACrashWithTheWritesAroundThem() {
        Result<?> before = read();
        Result<?> write = put("a", "1");
        Result<?> after = read();
        restart(host.log);
        assertThat(write.isFinal()).isTrue();
        assertUnconfirmedWithAdvice(before.whenFinal(), false);
        assertUnconfirmedWithAdvice(after.whenFinal(), false);
    }

    @Test
    void readAfterAWriteDoesNotOutliveACrashWithIt() {
        put("a", "1");
        Result<?> after = read();
        restart(host.log);
        assertUnconfirmedWithAdvice(after.whenFinal(), false);
    }

    /** Each incarnation numbers its epochs from the start. */
    @Test
    void readOfTheNextIncarnationDoesNotShareTheFateOfOneBeforeIt() {
        Result<?> first = put("a", "1");
        read();
        restart(host.log);
        Result<?> next = read();
        assertThat(next.whenFinal()).isNotDone();
        certify();
        assertThat(List.of(first, next)).allMatch(Result::isFinal);
    }

    /** The two reads become final together, and before the write that lies between them. */
    @Test
    void latestFinalRecordIsRememberedWhicheverResultBecameFinalLast() {
        List<byte[]> oldCounter = List.copyOf(cluster.endorserStates);
        read();
        put("a", "1");
        List<byte[]> log = List.copyOf(host.log);
        Line own = line();
        honestly(connect(cluster.admin, Mode.DEFERRED).putAsync(bytes("a"), bytes("2")));
        turnTo(own);
        assertThat(readText("a")).isEqualTo("2");
        certify();

        restartEndorsers(oldCounter);
        restart(log);
        assertViolation(get("a"), Violation.ROLLBACK);
    }

    @Test
    void verifyWaitsForAWriteThatHasBeenSentAndNotAnswered() {
        var write = putAsync("a", "1");
        byte[] reply = runFrame();
        var verified = client.verifyAsync();
        scheduler.runDue();
        assertThat(verified).isNotDone();
        deliver(reply);
        deliver(runFrame());
        assertThat(verified).isNotDone();
        certify();
        assertThat(verified).isCompleted();
        assertThat(write).isCompletedWithValueMatching(Result::isFinal);
    }

    @Test
    void verifyReportsALostWriteBeforeAnUnconfirmedReadWhicheverCameFirst() {
        loseARead();
        assertUnconfirmedWithAdvice(client.verifyAsync(), false);
        loseAWrite();
        assertUnconfirmedWithAdvice(client.verifyAsync(), true);
        loseARead();
        assertUnconfirmedWithAdvice(client.verifyAsync(), true);
    }

    @Test
    void verifyReportsAnAlarmBeforeAnythingElse() {
        loseARead();
        read();
        raiseAnAlarmAndFailOver();
        assertViolation(client.verifyAsync(), Violation.OUT_OF_TURN);
        loseAWrite();
        assertViolation(client.verifyAsync(), Violation.OUT_OF_TURN);
    }

    @Test
    void resultsThatNoCallerWasGivenDoNotSpoilVerify() {
        client = connect(cluster.replicatedConfig(cluster.admin, 1), Mode.ONLINE);
        var crashed = get("a");
        deliver(runFrame());
        restart(host.log);
        assertUnconfirmedWithAdvice(crashed, false);
        var caught = get("a");
        deliver(runFrame());
        raiseAnAlarmAndFailOver();
        assertViolation(caught, Violation.OUT_OF_TURN);
        scheduler.await(client.verifyAsync());
    }

    private Result<?> read() {
        return honestly(get("a"));
    }

    private void loseARead() {
        read();
        restart(host.log);
    }

    private void loseAWrite() {
        List<byte[]> log = List.copyOf(host.log);
        put("a", "1");
        restart(log);
    }

    private void raiseAnAlarmAndFailOver() {
        assertOutOfTurn(() -> host.tell(Instruction.CLOSE_EPOCH));
        restart(host.log);
    }

    private void assertUnconfirmedWithAdvice(CompletableFuture<?> call, boolean writeLost) {
        assertUnconfirmed(call, writeLost).hasMessageContaining(writeLost ? "make the write again" : "ask again");
    }
}
