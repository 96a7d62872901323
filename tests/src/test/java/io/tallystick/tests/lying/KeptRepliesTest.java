package io.tallystick.tests.lying;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Mode;
import io.tallystick.client.UnconfirmedException;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.verifier.Instruction;
import io.tallystick.protocol.verifier.VerifierPort;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** R5, R6 and R7: a reply that the verifier keeps, so that it can be sent once it is final. */
class KeptRepliesTest extends Stage {
    @BeforeEach
    void goOnline() {
        putAndCertify("alice", "100");
        putAndCertify("large", "x".repeat(VerifierPort.KEPT_BYTES));
        client = connect(cluster.admin, Mode.ONLINE);
    }

    /** Runs the client's next frame honestly, has the verifier keep the reply, and returns the results. */
    private byte[] runAndKeep() {
        serveFrame();
        host.runRequests(line().client());
        return keep();
    }

    private byte[] keep() {
        byte[] results = host.results.toArray();
        host.results.clear();
        host.tell(Instruction.KEEP);
        host.flush();
        host.commit();
        return results;
    }

    private void release(byte[] results) {
        deliver(ScriptedHost.join(host.notice(line().channel), results));
    }

    @Test
    void oneMessageBringsAFinalResultAndTheChannelGoesOn() {
        var write = putAsync("alice", "90");
        byte[] results = runAndKeep();
        host.certify();
        release(results);
        assertThat(write).isCompletedWithValueMatching(result -> result.isFinal());

        var read = get("alice");
        answerAndCertify();
        assertThat(text(scheduler.await(read))).isEqualTo("90");
    }

    @Test
    void releasedBeforeItsEpochIsCertifiedItIsProvisional() {
        host.tell(Instruction.START_EPOCH);
        var read = get("alice");
        byte[] results = runAndKeep();
        host.sweepAndClose();
        host.certifyClosed();
        release(results);
        assertThat(read).isNotDone();
        certify();
        assertThat(text(scheduler.await(read))).isEqualTo("100");
    }

    @Test
    void falseCellIsCaughtBeforeTheKeptReplyCanBeFinal() {
        host.falsify("alice", "999");
        var read = get("alice");
        release(runAndKeep());
        assertThat(read).isNotDone();
        assertCaught(Violation.EPOCH_UNBALANCED, host::certify);
        assertViolation(read, Violation.EPOCH_UNBALANCED);
    }

    @Test
    void changedResultsAreRefused() {
        var read = get("alice");
        byte[] results = runAndKeep();
        host.certify();
        release(flipped(results, results.length - 1));
        assertViolation(read, Violation.FORGED_REPLY);
    }

    @Test
    void keptWriteNamesItsOwnRecord() {
        List<byte[]> before = List.copyOf(host.log);
        CompletableFuture<?> lost = putAsync("alice", "90");
        release(runAndKeep());
        restart(before);
        assertFails(lost, UnconfirmedException.class);

        var logged = putAsync("alice", "80");
        release(runAndKeep());
        restart(host.log);
        assertThat(scheduler.await(logged).isFinal()).isTrue();
    }

    @Test
    void writeThatHasRunIsNotDismissedAsUnanswered() {
        var unused = putAsync("alice", "90");
        runAndKeep();
        assertOutOfTurn(this::dismiss);
    }

    @Test
    void nextFrameDoesNotOvertakeIt() {
        var unused = putAsync("alice", "90");
        runAndKeep();
        var unusedToo = client.deleteAsync(bytes("bob"));
        assertOutOfTurn(this::serveFrame);
    }

    @Test
    void halfDoneRequestIsNotKept() {
        var unused = begin(get("alice"));
        assertOutOfTurn(this::keep);
    }

    @Test
    void replyThatNeedsAVoucherOrASignatureIsNotKept() {
        var unused = client.receipts().getAsync(bytes("alice"));
        assertOutOfTurn(this::runAndKeep);

        createShard();
        var unusedToo = client.receipts().getAsync(bytes("alice"));
        answerAndCertify();
        assertOutOfTurn(this::runAndKeep);
    }

    @Test
    void largeReplyIsNotKept() {
        var unused = get("large");
        assertOutOfTurn(this::runAndKeep);
    }
}
