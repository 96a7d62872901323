package io.tallystick.tests.lying;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Version;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.crypto.Sha256;
import io.tallystick.protocol.verifier.CheckpointSeal;
import io.tallystick.protocol.verifier.Instruction;
import io.tallystick.shard.link.PageHashes;
import io.tallystick.tests.support.TestCluster;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** R11: lies while a checkpoint is taken, and lies about one at the next start. */
class CheckpointTest extends Stage {

    private byte[] page;
    /** The sentinel and b, as they were at the checkpoint. */
    private List<byte[]> crossing;

    private byte[] seal;
    /** The one record after the checkpoint, which is final too. */
    private List<byte[]> tail;

    /** Takes a checkpoint of a=100, which is sealed under a cached node, and b=200, while b changes to 000. */
    @BeforeEach
    void takeACheckpoint() {
        put("a", "100");
        put("b", "200");
        host.loadEmptyPath();
        host.load("a");
        page = host.storePage(0);
        crossing = List.of(host.cells.get("b").cell(), host.cells.get("").cell());
        beginCheckpoint();
        put("b", "000");
        host.sweepAndClose();
        seal = seal();
        certify();
        tail = List.of(host.log.get(host.log.size() - 1));
    }

    @Test
    void checkpointAndTheLogAfterItGiveTheSameState() {
        Version before = put("c", "1").value();
        List<byte[]> records = List.of(tail.get(0), host.log.get(host.log.size() - 1));
        load(seal, page, crossing);
        finishStart(records);
        reconnect();
        assertThat(text(honestly(get("b")))).isEqualTo("000");
        assertThat(honestly(get("c")).value().orElseThrow().version()).isEqualTo(before);
        assertThat(honestly(client.statusAsync()).value().get(0).keys()).isEqualTo(3);
    }

    @Test
    void oldCheckpointWithoutItsLog() {
        load(seal, page, crossing);
        assertCaught(Violation.ROLLBACK, () -> finishStart(List.of()));
    }

    @Test
    void recordFromBeforeTheCheckpointReplayedAgain() {
        byte[] earlier = host.log.get(1);
        load(seal, page, crossing);
        assertCaught(Violation.BROKEN_CHAIN, () -> finishStart(List.of(earlier)));
    }

    @Test
    void checkpointOfACopyOfTheWholeHome() {
        setUp(new TestCluster(1, 1, 1));
        List.of("x", "y").forEach(key -> put(key, "1"));
        certify();
        load(seal, page, crossing);
        assertCaught(Violation.ROLLBACK, () -> finishStart(List.of()));
    }

    @Test
    void checkpointOfACopyOfTheWholeHomeThatRanAhead() {
        setUp(new TestCluster(1, 1, 1));
        put("x", "1");
        certify();
        load(seal, page, crossing);
        assertCaught(Violation.ROLLBACK, () -> finishStart(List.of()));
    }

    @Test
    void sealWithAnyByteChanged() {
        for (int at = 0; at < seal.length; at++) {
            byte[] changed = flipped(seal, at);
            assertCaught(Violation.FORGED_CHECKPOINT, () -> beginLoad(changed, page));
        }
        assertCaught(Violation.FORGED_CHECKPOINT, () -> beginLoad(new byte[0], page));
    }

    @Test
    void sealOfAnotherShard() {
        host = new ScriptedHost(cluster, 1);
        assertCaught(Violation.FORGED_CHECKPOINT, () -> startFrom(seal, page));
    }

    @Test
    void changedPage() {
        page[page.length - 1] ^= 1;
        assertCaught(Violation.CHECKPOINT_MISMATCH, () -> beginLoad(seal, page));
    }

    @Test
    void anotherClusterFile() {
        newHost().clusterFile = ClusterFile.sign(cluster.owner, 2, cluster.file.topology(), cluster.file.clients())
                .bytes();
        assertCaught(Violation.CHECKPOINT_MISMATCH, () -> startFrom(seal, page));
    }

    @Test
    void cellChangedLeftOutOrAdded() {
        byte[] changed =
                new ScriptedHost.Stored(crossing.get(0), 0).withValue("999").cell();
        for (List<byte[]> cells : List.of(
                List.of(changed, crossing.get(1)),
                crossing.subList(0, 1),
                List.of(crossing.get(0), crossing.get(1), changed))) {
            assertCaught(Violation.CHECKPOINT_MISMATCH, () -> load(seal, page, cells));
        }
    }

    @Test
    void replayBeforeTheCellsAreChecked() {
        beginLoad(seal, page);
        assertOutOfTurn(() -> finishStart(tail));
    }

    @Test
    void cellAdoptedAfterTheCheck() {
        load(seal, page, crossing);
        assertOutOfTurn(() -> host.adopt(crossing.get(0)));
    }

    @Test
    void loadEndedWhileServing() {
        assertOutOfTurn(() -> host.tell(Instruction.END_CHECKPOINT));
    }

    @Test
    void checkpointOfAHalfLoadedState() {
        beginLoad(seal, page);
        assertOutOfTurn(this::beginCheckpoint);
    }

    @Test
    void checkpointInsideARequest() {
        var unused = begin(get("a"));
        assertOutOfTurn(this::beginCheckpoint);
    }

    @Test
    void sealBeforeTheSumsBalance() {
        beginCheckpoint();
        host.cells.put("b", host.cells.get("b").withValue("999"));
        List.of("", "b").forEach(host::restamp);
        assertOutOfTurn(this::seal);
    }

    @Test
    void sealTakenTwice() {
        assertOutOfTurn(this::seal);
    }

    @Test
    void cellsOfAnAbandonedCheckpointDoNotCrossIntoTheNext() {
        beginCheckpoint();
        host.sweepAndClose();
        List<byte[]> cells =
                List.of(host.cells.get("").cell(), host.cells.get("b").cell());
        beginCheckpoint();
        host.sweepAndClose();
        load(seal(), page, cells);
        finishStart(List.of());
        assertThat(host.cells.keySet()).containsExactly("", "b");
    }

    private void beginCheckpoint() {
        host.ask(Instruction.BEGIN_CHECKPOINT);
    }

    private byte[] seal() {
        return host.ask(Instruction.SEAL_CHECKPOINT);
    }

    private void startFrom(byte[] shownSeal, byte[] shownPage) {
        var table = new PageHashes();
        table.add(0, Sha256.of(shownPage));

        host.tell(Instruction.START_FROM_CHECKPOINT)
                .sized(host.current.bytes())
                .sized(host.clusterFile)
                .sized(shownSeal)
                .raw(table.finish());
        host.done();
        new CheckpointSeal(shownSeal).restore(host.state);
    }

    private void beginLoad(byte[] shownSeal, byte[] shownPage) {
        newHost();
        startFrom(shownSeal, shownPage);
    }

    private void load(byte[] shownSeal, byte[] shownPage, List<byte[]> cells) {
        beginLoad(shownSeal, shownPage);
        host.loadCheckpointCells(cells);
    }

    private void finishStart(List<byte[]> records) {
        host.promote();
        host.startServingAfter(records);
    }
}
