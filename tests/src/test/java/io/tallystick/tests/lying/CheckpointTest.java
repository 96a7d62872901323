package io.tallystick.tests.lying;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Version;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.verifier.Instruction;
import io.tallystick.protocol.verifier.TableShape;
import io.tallystick.tests.lying.ScriptedHost.Stored;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** R11: lies while a checkpoint is taken, and lies about one at the next start. */
class CheckpointTest extends Stage {
    private byte[] page;

    /** The nodes above that page, from the root down. */
    private List<byte[]> path;
    /** The sentinel and b, as they were at the checkpoint. */
    private List<byte[]> crossing;

    private byte[] seal;
    /** The one record after the checkpoint, which is final too. */
    private List<byte[]> tail;

    /** Takes a checkpoint of a=100, which is in a page, and b=200, while b changes to 000. */
    @BeforeEach
    void takeACheckpoint() {
        put("a", "100");
        put("b", "200");
        host.loadEmptyPath();
        host.load("a");
        page = host.storePage(0);
        path = host.writeBackPath();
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

    @ParameterizedTest(name = "under the numbers [{0}]")
    @ValueSource(strings = {"", "1", "0 1"})
    void pageLeftOutMovedOrAdded(String numbers) {
        beginPages(newHost(), seal);
        numbers.chars().filter(Character::isDigit).forEach(digit -> host.adoptPage(digit - '0', page));
        host.writeBackPath();
        assertCaught(Violation.CHECKPOINT_MISMATCH, () -> host.tell(Instruction.END_PAGES));
    }

    /** The root matches the seal, and lacks only the added page. */
    @Test
    void pageAddedBehindTheRoot() {
        beginPages(newHost(), seal);
        host.adoptPage(0, page);
        host.writeBackPath();
        host.adoptPage(1, page);
        assertCaught(Violation.NODE_MISPLACED, () -> host.tell(Instruction.END_PAGES));
    }

    /** Its cells would be deferred, and its slot empty again by the time that the root is compared. */
    @Test
    void falsePageAdoptedAndUnpacked() {
        beginPages(newHost(), seal);
        host.adoptPage(1, page);
        assertOutOfTurn(() -> {
            host.loadPage(1, page);
            host.storeAll();
        });
    }

    @Test
    void pageAdoptedAfterTheCheck() {
        beginLoad(newHost(), seal);
        assertOutOfTurn(() -> host.adoptPage(1, page));
    }

    @Test
    void cellsAdoptedBeforeThePagesAreChecked() {
        beginPages(newHost(), seal);
        assertOutOfTurn(() -> host.adopt(crossing.get(0)));
    }

    @Test
    void loadEndedBeforeThePagesAreChecked() {
        beginPages(newHost(), seal);
        assertOutOfTurn(() -> host.tell(Instruction.END_CHECKPOINT));
    }

    /** It would take the verifier back to adopting cells. */
    @Test
    void pagesEndedTwice() {
        load(seal, crossing);
        assertOutOfTurn(() -> host.tell(Instruction.END_PAGES));
    }

    @Test
    void frozenPagesAreCheckedAsTheyAreRead() {
        newHost().beginCheckpointLoad(host.clusterFile, seal, false);
        for (int depth = 1; depth <= path.size(); depth++) {
            host.loadNode(TableShape.slot(depth, 0), path.get(depth - 1));
        }
        host.openPage(0, page);
        host.loadCheckpointCells(crossing);
        assertCaught(Violation.PAGE_MISMATCH, () -> host.openPage(0, flipped(page, page.length - 1)));
    }

    @Test
    void frozenPagesHiddenAsEmpty() {
        newHost().beginCheckpointLoad(host.clusterFile, seal, false);
        assertCaught(Violation.NODE_MISMATCH, host::loadEmptyPath);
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

    private static void beginPages(ScriptedHost by, byte[] shownSeal) {
        by.beginCheckpointLoad(by.clusterFile, shownSeal, true);
        by.loadEmptyPath();
    }

    /** Goes as far as the cells. */
    private void beginLoad(ScriptedHost by, byte[] shownSeal) {
        beginPages(by, shownSeal);
        by.adoptPage(0, page);
        by.writeBackPath();
        by.tell(Instruction.END_PAGES);
        by.flush();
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
