package io.tallystick.tests.lying;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.protocol.Limits;
import io.tallystick.protocol.Position;
import io.tallystick.protocol.cell.Space;
import io.tallystick.protocol.commit.CommitRequest;
import io.tallystick.protocol.commit.Ruling;
import io.tallystick.protocol.commit.Voucher;
import io.tallystick.protocol.past.FeedPosition;
import io.tallystick.protocol.past.Moment;
import io.tallystick.protocol.past.PastState;
import io.tallystick.protocol.past.Snapshots;
import io.tallystick.protocol.past.Span;
import io.tallystick.protocol.request.Op;
import io.tallystick.protocol.request.Status;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** R31: a snapshot gives the state of one instant, or is refused. */
class SnapshotsTest extends KeptShards {
    @BeforeEach
    void writeTwoKeys() {
        write(put("c1", "1"), put("c2", "1"));
    }

    @Test
    void snapshotKeepsItsStateThroughWritesACrashAndACheckpoint() {
        Moment snapshot = openSnapshot("c");
        write(put("c1", "2"), delete("c2"), put("c3", "2"));
        restart(0, host().log);
        write(delete("c1"), put("c2", "3"), put("c4", "3"));
        restartFromCheckpoint();
        write(put("c1", "4"), put("c5", "4"), put("b", "4"));

        assertThat(scan("c", snapshot)).isEqualTo("c1=1 c2=1");
        assertThat(List.of(get("c2", snapshot), get("c3", snapshot))).containsExactly("1", "absent");
        assertThat(cellsIn(Space.RETAINED)).hasSize(5);
    }

    /** A commit's version has a high sequence number, which says nothing of when this shard wrote it. */
    @Test
    void keyThatACommitWroteBeforeTheSnapshotIsRetained() {
        resolve(0, dealWith(put("c1", "2")).commit().voucherFor(0));
        Moment snapshot = openSnapshot("c");
        write(put("c1", "3"));
        assertThat(get("c1", snapshot)).isEqualTo("2");
    }

    @Test
    void olderSnapshotKeepsTheCellThatWasLeftForANewerOneThatHasEnded() {
        Moment older = openSnapshot("c");
        Moment newer = openSnapshot("c");
        write(delete("c1"));
        run(0, end(newer));
        tidy();
        write(put("c1", "2"));
        assertThat(get("c1", older)).isEqualTo("1");
    }

    @Test
    void tidyingDropsOnlyWhatNoOpenSnapshotNeeds() {
        Moment older = openSnapshot("c");
        write(put("c1", "2"));
        Moment newer = openSnapshot("c1");
        write(put("c1", "3"), put("c2", "3"));
        openSnapshot("d");
        run(0, end(older));
        restartFromCheckpoint();
        tidy();
        assertThat(get("c1", newer)).isEqualTo("2");
        assertThat(cellsIn(Space.RETAINED)).hasSize(1);

        run(0, end(newer));
        tidy();
        assertThat(cellsIn(Space.RETAINED)).isEmpty();
    }

    @Test
    void cellOutsideAnOlderSnapshotsRangeIsNotKeptForIt() {
        openSnapshot("d");
        Moment snapshot = openSnapshot("c");
        write(put("c1", "2"));
        run(0, end(snapshot));
        tidy();
        assertThat(cellsIn(Space.RETAINED)).isEmpty();
    }

    @Test
    void pruningTakesNothingFromASnapshot() {
        keep(history("c"));
        Moment snapshot = openSnapshot("c");
        prune("c", write(put("c1", "2")));
        tidy();
        assertThat(get("c1", snapshot)).isEqualTo("1");
    }

    @Test
    void snapshotThatTheHostHasEndedIsRefusedAlsoAfterACrash() {
        Moment snapshot = openSnapshot("c");
        runForHost(0, end(snapshot));
        write(put("c1", "2"));
        assertThat(get("c1", snapshot)).isEqualTo("NO_SNAPSHOT");
        restart(0, host().log);
        assertThat(scan("c", snapshot)).isEqualTo("NO_SNAPSHOT");
    }

    @Test
    void readOutsideTheSnapshotsRangeIsRefused() {
        Moment snapshot = openSnapshot("c1");
        assertThat(List.of(get("c2", snapshot), get("b", snapshot), scan("c", snapshot)))
                .containsOnly("NO_SNAPSHOT");
    }

    @Test
    void clientEndsOnlyItsOwnSnapshot() {
        Moment snapshot = openSnapshot("c");
        assertThat(as(cluster.clerk, () -> outcome(end(snapshot)))).isEqualTo("UNCHANGED");
        assertThat(get("c1", snapshot)).isEqualTo("1");
    }

    @Test
    void snapshotThatARestoreDroppedIsNotTakenForANewOneOfItsNumber() {
        List<byte[]> backup = List.copyOf(host().log);
        Moment dropped = openSnapshot("c");
        restore(2, backup);
        assertThat(openSnapshot("c").mark()).isEqualTo(dropped.mark());
        assertThat(get("c1", dropped)).isEqualTo("NO_SNAPSHOT");
    }

    @Test
    void snapshotWaitsForAPartThatMayWriteInItsRange() {
        Voucher commit = dealWith(put("c1", "2")).commit().voucherFor(0);
        assertThat(outcome(tryToOpenSnapshot("c"))).isEqualTo("LOCKED");
        resolve(0, commit);
        assertThat(get("c1", openSnapshot("c"))).isEqualTo("2");
    }

    @Test
    void laterPartNeitherHoldsUpNorChangesASnapshot() {
        Moment snapshot = openSnapshot("c");
        Voucher commit = dealWith(put("c1", "2")).commit().voucherFor(0);
        assertThat(get("c1", snapshot)).isEqualTo("1");
        resolve(0, commit);
        assertThat(get("c1", snapshot)).isEqualTo("1");
    }

    @Test
    void rangeIsLockedOnAVoterUntilTheDeciderHasOpenedItsOwn() {
        Deal deal = snapshotOfTwoShards();
        Voucher vote = deal.prepare(0);
        assertThat(outcome(put("c9", "1"))).isEqualTo("LOCKED");
        resolve(0, deal.decide(vote).voucherFor(0));
        assertThat(outcome(put("c9", "1"))).isEqualTo("WRITTEN");
    }

    @Test
    void deciderOpensNothingOnceTheHostHasFreedAVotersRange() {
        Deal deal = snapshotOfTwoShards();
        Voucher vote = deal.prepare(0);
        resolve(0, runForHost(DECIDER, CommitRequest.inquire(vote)).voucher());
        assertThat(deal.decide(vote).ruling()).isEqualTo(Ruling.ABORTED);
        assertThat(hosts.get(DECIDER).state.past().snapshots.all()).isEmpty();
    }

    @Test
    void snapshotIsOpenedOnlyByAWholePartAndNoOtherLedgerRequestIsOne() {
        byte[] open = onPrefix(Op.OPEN_SNAPSHOT, "c");
        assertThat(outcome(open)).isEqualTo("DENIED");
        assertThat(runForHost(0, open).status()).isEqualTo(Status.DENIED);
        for (byte[] part :
                List.of(all(open, put("c1", "2")), all(put("c1", "2"), open), feedRequest("c", FeedPosition.NOW))) {
            assertThat(outcome(dealWith(part).prepareRequest(0))).isEqualTo("MALFORMED");
        }
    }

    @Test
    void oneClientCannotTakeEverySnapshot() {
        for (int i = 0; i < Limits.CLIENT_SNAPSHOTS; i++) {
            openSnapshot("c");
        }
        assertThat(outcome(tryToOpenSnapshot("c"))).isEqualTo("TOO_MANY_SNAPSHOTS");
        assertThat(outcome(snapshotOfTwoShards().prepareRequest(0))).isEqualTo("TOO_MANY_SNAPSHOTS");
        assertThat(outcome(as(cluster.clerk, () -> tryToOpenSnapshot("c")))).isEqualTo("WRITTEN");
    }

    @Test
    void manyClientsCannotFillTrustedMemoryWithSnapshots() {
        Snapshots snapshots = new PastState(cluster.file).snapshots;
        for (int i = 1; i <= Limits.SHARD_SNAPSHOTS; i++) {
            assertThat(snapshots.hasRoomFor(pruner.publicKey())).isTrue();
            snapshots.open(new Position(1, i), cluster.admin.publicKey(), Span.ofPrefix(bytes("c")));
        }
        assertThat(snapshots.hasRoomFor(pruner.publicKey())).isFalse();
    }

    @Test
    void snapshotThatRetainsTooMuchEndsAlone() {
        Snapshots snapshots = new PastState(cluster.file).snapshots;
        snapshots.open(new Position(1, 1), cluster.admin.publicKey(), Span.ofPrefix(bytes("c")));
        snapshots.open(new Position(1, 2), cluster.admin.publicKey(), Span.ofPrefix(bytes("d")));
        snapshots.retain(bytes("c"), 0, 1, Limits.RETAINED_BYTES);
        assertThat(snapshots.all()).hasSize(2);
        snapshots.retain(bytes("c"), 0, 1, 1);
        assertThat(snapshots.all()).extracting(open -> open.version.lsn()).containsExactly(2L);
    }

    private Deal snapshotOfTwoShards() {
        byte[] open = onPrefix(Op.OPEN_SNAPSHOT, "c");
        return new Deal(Map.of(0, open, DECIDER, open));
    }

    private static byte[] end(Moment snapshot) {
        return Op.END_SNAPSHOT.request(encoded(snapshot));
    }
}
