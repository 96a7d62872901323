package io.tallystick.tests.lying;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Version;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.crypto.Sha256;
import io.tallystick.protocol.verifier.Instruction;
import io.tallystick.shard.link.PageHashes;
import io.tallystick.tests.lying.ScriptedHost.Stored;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
        load(seal, crossing);
        finishStart(records);
        reconnect();
        assertThat(readText("b")).isEqualTo("000");
        assertThat(readEntry("c").version()).isEqualTo(before);
        assertThat(honestly(client.statusAsync()).value().get(0).keys()).isEqualTo(3);
    }

    @Test
    void oldCheckpointWithoutItsLog() {
        load(seal, crossing);
        assertCaught(Violation.ROLLBACK, () -> finishStart(List.of()));
    }

    @Test
    void recordFromBeforeTheCheckpointReplayedAgain() {
        byte[] earlier = host.log.get(1);
        load(seal, crossing);
        assertCaught(Violation.BROKEN_CHAIN, () -> finishStart(List.of(earlier)));
    }

    @ParameterizedTest(name = "the copy {0}")
    @CsvSource({"kept pace, 2", "ran ahead, 1"})
    void checkpointOfACopyOfTheWholeHome(String copy, int trueWrites) {
        createShard();
        List.of("x", "y").subList(0, trueWrites).forEach(key -> put(key, "1"));
        certify();
        load(seal, crossing);
        assertCaught(Violation.ROLLBACK, () -> finishStart(List.of()));
    }

    @Test
    void sealWithAnyByteChanged() {
        for (int at = 0; at < seal.length; at++) {
            byte[] changed = flipped(seal, at);
            assertCaught(Violation.FORGED_CHECKPOINT, () -> beginLoad(newHost(), changed));
        }
        assertCaught(Violation.FORGED_CHECKPOINT, () -> beginLoad(newHost(), new byte[0]));
    }

    @Test
    void sealOfAnotherShard() {
        host = new ScriptedHost(cluster, 1);
        assertCaught(Violation.FORGED_CHECKPOINT, () -> beginLoad(host, seal));
    }

    @Test
    void changedPage() {
        page[page.length - 1] ^= 1;
        assertCaught(Violation.CHECKPOINT_MISMATCH, () -> beginLoad(newHost(), seal));
    }

    @Test
    void anotherClusterFile() {
        newHost().clusterFile = secondFile(cluster.file.clients()).bytes();
        assertCaught(Violation.CHECKPOINT_MISMATCH, () -> beginLoad(host, seal));
    }

    @Test
    void cellChangedLeftOutOrAdded() {
        byte[] changed = new Stored(crossing.get(0), 0).withValue("999").cell();
        for (List<byte[]> cells : List.of(
                List.of(changed, crossing.get(1)),
                crossing.subList(0, 1),
                List.of(crossing.get(0), crossing.get(1), changed))) {
            assertCaught(Violation.CHECKPOINT_MISMATCH, () -> load(seal, cells));
        }
    }

    @Test
    void replayBeforeTheCellsAreChecked() {
        beginLoad(newHost(), seal);
        assertOutOfTurn(() -> finishStart(tail));
    }

    @Test
    void cellAdoptedAfterTheCheck() {
        load(seal, crossing);
        assertOutOfTurn(() -> host.adopt(crossing.get(0)));
    }

    @Test
    void loadEndedWhileServing() {
        assertOutOfTurn(() -> host.tell(Instruction.END_CHECKPOINT));
    }

    @Test
    void checkpointOfAHalfLoadedState() {
        beginLoad(newHost(), seal);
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
        host.falsify("b", "999");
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
        var cells = List.of(host.cells.get("").cell(), host.cells.get("b").cell());
        beginCheckpoint();
        host.sweepAndClose();
        load(seal(), cells);
        finishStart(List.of());
        assertThat(host.cells.keySet()).containsExactly("", "b");
    }

    private void beginCheckpoint() {
        host.ask(Instruction.BEGIN_CHECKPOINT);
    }

    private byte[] seal() {
        return host.ask(Instruction.SEAL_CHECKPOINT);
    }

    private void beginLoad(ScriptedHost by, byte[] shownSeal) {
        var table = new PageHashes();
        table.add(0, Sha256.of(page));
        by.beginCheckpointLoad(by.clusterFile, shownSeal, table.finish());
    }

    private void load(byte[] shownSeal, List<byte[]> cells) {
        beginLoad(newHost(), shownSeal);
        host.loadCheckpointCells(cells);
    }

    private void finishStart(List<byte[]> records) {
        host.promote();
        host.startServingAfter(records);
    }
}
