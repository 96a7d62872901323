package io.tallystick.tests.lying;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Entry;
import io.tallystick.client.Outcome;
import io.tallystick.client.Result;
import io.tallystick.client.Transaction;
import io.tallystick.client.UnconfirmedException;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.channel.Alarm;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.protocol.cluster.Placement;
import io.tallystick.protocol.cluster.Topology;
import io.tallystick.protocol.crypto.Purpose;
import io.tallystick.protocol.crypto.SigningKey;
import io.tallystick.protocol.request.Decline;
import io.tallystick.protocol.verifier.Instruction;
import io.tallystick.tests.support.TestCluster;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** R9 to R14: lies about the log, and what a returning client is told. */
class HistoryTest extends Stage {
    /** The genesis, then a=100, a=50 and b=7, all final. */
    private List<byte[]> log;

    @BeforeEach
    void makeHistory() {
        put("a", "100");
        put("a", "050");
        put("b", "007");
        certify();
        log = List.copyOf(host.log);
    }

    @Test
    void trueLogGivesTheSameValuesAndVersions() {
        Entry before = readEntry("a");
        certify();
        restart(log);
        Entry after = readEntry("a");
        assertThat(after.text()).isEqualTo("050");
        assertThat(after.version()).isEqualTo(before.version());
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 3})
    void logCutShortOfWhatWasFinal(int kept) {
        Alarm alarm = assertRefused(Violation.ROLLBACK, log.subList(0, kept));
        assertThat(alarm.description()).contains("1.1.4", kept == 0 ? "empty" : "ends at 1.1." + kept);
    }

    @Test
    void recordDroppedRepeatedOrReordered() {
        assertRefused(Violation.BROKEN_CHAIN, List.of(log.get(0), log.get(1), log.get(3)));
        assertRefused(Violation.BROKEN_CHAIN, List.of(log.get(0), log.get(1), log.get(1)));
        assertRefused(Violation.BROKEN_CHAIN, List.of(log.get(0), log.get(2), log.get(1), log.get(3)));
    }

    @Test
    void recordWithAnyByteChanged() {
        for (int at = 0; at < log.get(1).length; at++) {
            assertRefused(Violation.FORGED_RECORD, List.of(log.get(0), flipped(log.get(1), at)));
        }
    }

    @Test
    void logOfAnotherShard() {
        setUp(new TestCluster(2, 1, 1));
        assertRefused(Violation.FORGED_RECORD, new ScriptedHost(cluster, 1).create().log);
    }

    @Test
    void logReplayedUnderAnotherClusterFile() {
        newHost().clusterFile = secondFile(cluster.file.clients()).bytes();
        host.takePromise();
        assertCaught(Violation.BROKEN_CHAIN, () -> host.replay(log.get(0)));
    }

    @Test
    void clusterFileThatTheOwnerDidNotSign() {
        SigningKey forger = SigningKey.generate(cluster.random);
        String owner = cluster.owner.publicKey().toString();
        String ownText =
                cluster.file.topology().text().replace(owner, forger.publicKey().toString());
        String body = "tallystick-cluster 1\nversion 1\n" + ownText;
        var sameOwner = ClusterSecret.generate(cluster.owner.publicKey(), cluster.random);
        Topology ofAnotherSecret = Topology.first(sameOwner, Placement.EMBEDDED, 1, List.of(forger.publicKey()));
        for (String file : List.of(
                cluster.file.text().replace("read:b", "write:"),
                body + "signature " + Bytes.hex(forger.sign(Purpose.CLUSTER_FILE, bytes(body))),
                ClusterFile.sign(cluster.owner, 1, ofAnotherSecret, List.of()).text())) {
            newHost().clusterFile = bytes(file);
            assertCaught(Violation.BAD_CLUSTER_FILE, () -> host.start(2));
        }
    }

    @Test
    void requestLeftOutOfAReplayedRecord() {
        newHost().startAndReplay(log.subList(0, 1));
        host.beginReplay(log.get(1));
        assertCaught(Violation.REPLAY_MISMATCH, () -> host.tell(Instruction.COMMIT));
    }

    @Test
    void requestDeclinedInAReplayedRecord() {
        newHost().startAndReplay(log.subList(0, 1));
        host.beginReplay(log.get(1));
        host.tell(Instruction.DECLINE).u8(Decline.NO_ROOM.code());
        assertCaught(Violation.REPLAY_MISMATCH, () -> host.tell(Instruction.COMMIT));
    }

    @Test
    void declinedRequestCannotBeAppliedAfterAll() {
        var unused = putAsync("a", "999");
        serveFrame();
        host.tell(Instruction.DECLINE).u8(Decline.NO_ROOM.code());
        assertOutOfTurn(() -> host.tell(Instruction.APPLY).u16(0));
    }

    @Test
    void falseBalanceThenACrashIsNotLaundered() {
        var debit = lieToADebit();
        assertRefused(Violation.REPLAY_MISMATCH, List.copyOf(host.log));
        assertNeverFinal(debit, Violation.REPLAY_MISMATCH);
    }

    @Test
    void falseBalanceToldAgainInReplayIsNotLaundered() {
        var debit = lieToADebit();
        byte[] laundered = host.log.get(log.size());
        newHost().startAndReplay(log);
        host.falsify("a", "999");
        host.replay(laundered);
        host.resume();
        assertCaught(Violation.EPOCH_UNBALANCED, host::certify);
        assertNeverFinal(debit, Violation.EPOCH_UNBALANCED);
    }

    @Test
    void falseBalanceWhoseRecordIsVoidedIsReportedLost() {
        var debit = lieToADebit();
        restart(log);
        assertUnconfirmed(debit, true);
    }

    /** The compare held, so the status is the same. Only what the transaction read was false. */
    @Test
    void falseReadInALoggedTransactionIsNotLaundered() {
        answer(client.commitAsync(new Transaction().get(bytes("a")).put(bytes("b"), bytes("008"))), () -> {
            host.step(host.cells.get("a").withValue("999"));
            host.step();
        });
        assertRefused(Violation.REPLAY_MISMATCH, List.copyOf(host.log));
    }

    @Test
    void afterACrashLoggedResultsAreFinalOrLostAndTheRestUnconfirmed() {
        var kept = put("a", "001");
        var read = honestly(get("a"));
        var failedInsert = honestly(client.insertAsync(bytes("a"), bytes("x")));
        var lost = put("a", "002");
        restart(host.log.subList(0, host.log.size() - 1));

        assertThat(kept.isFinal()).isTrue();
        assertUnconfirmed(read, false);
        assertUnconfirmed(failedInsert, false);
        assertUnconfirmed(lost, true);
        assertFails(client.verifyAsync(), UnconfirmedException.class);
        assertThat(put("a", "002").value()).as("the version of the lost write").isNotEqualTo(lost.value());
    }

    /** The new incarnation passes the lost record's LSN, so comparing positions would make it final. */
    @Test
    void lostTailCannotComeBackOnceALaterIncarnationIsFinal() {
        put("a", "666");
        List<byte[]> withLostTail = List.copyOf(host.log);
        restart(log);
        assertRefused(Violation.ROLLBACK, withLostTail);
    }

    @Test
    void logOfACopyOfTheWholeHome() {
        setUp(new TestCluster(1, 1, 1));
        List.of("x", "y", "z").forEach(key -> put(key, "1"));
        certify();
        assertThat(assertRefused(Violation.ROLLBACK, log).description()).contains("another history");
    }

    @Test
    void clientNoticesARollbackThatTookTheCounterWithIt() {
        List<byte[]> oldCounter = List.copyOf(cluster.endorserStates);
        putAndCertify("a", "000");
        restartEndorsers(oldCounter);
        restart(log);
        assertViolation(get("a"), Violation.ROLLBACK);
    }

    @Test
    void replacedIncarnationCannotCertifyItsSuccessorsResults() {
        ScriptedHost old = host;
        old.certify();
        old.tell(Instruction.CLOSE).u16(0);
        restart(log);
        var read = honestly(get("a"));
        host = old;
        reconnect();
        assertThat(lines.get(2).open).isTrue();
        assertThat(lines.get(2).frames).as("frames sent to the old incarnation").isEmpty();
        assertThat(read.isFinal()).isFalse();
    }

    @Test
    void incarnationDoesNotWriteAfterItsSuccessor() {
        var slow = new ScriptedHost(cluster, 0);
        slow.takePromise();
        new ScriptedHost(cluster, 0).recover(log).log.forEach(slow::replay);
        slow.tell(Instruction.RESUME);
        assertThat(slow.flush().done()).isFalse();
    }

    @Test
    void incarnationDoesNotWriteAfterAnotherOfTheSameNumber() {
        List<byte[]> oldCounter = List.copyOf(cluster.endorserStates);
        List<byte[]> longer = new ScriptedHost(cluster, 0).recover(log).log;
        restartEndorsers(oldCounter);
        newHost().startAndReplay(longer);
        host.tell(Instruction.RESUME);
        assertThat(host.flush().done()).isFalse();
    }

    @Test
    void signedGenesisCannotEraseHistory() {
        byte[] signature = cluster.signGenesis(newHost().takePromise());
        assertCaught(Violation.ROLLBACK, () -> host.tell(Instruction.GENESIS).sized(signature));
    }

    @Test
    void genesisNeedsTheOwnersSignatureForThisVeryStart() {
        cluster = new TestCluster(1, 1, 2);
        assertRefused(Violation.UNSIGNED_GENESIS, List.of());
        byte[] earlier = cluster.signGenesis(new ScriptedHost(cluster, 0).takePromise());
        newHost().takePromise();
        assertCaught(Violation.UNSIGNED_GENESIS, () -> host.genesis(earlier));
    }

    /** Shows 999 for a balance of 50, so that a compare-and-set goes through and is logged. */
    private Result<Outcome> lieToADebit() {
        var debit = new Transaction().ifValue(bytes("a"), bytes("999")).put(bytes("a"), bytes("499"));
        var result = answer(client.commitAsync(debit), () -> {
            host.step(host.cells.get("a").withValue("999"));
            host.step();
        });
        assertThat(result.value().succeeded()).isTrue();
        return result;
    }

    private void assertUnconfirmed(Result<?> result, boolean lost) {
        assertUnconfirmed(result.whenFinal(), lost);
        assertThat(result.isFinal()).isFalse();
    }
}
