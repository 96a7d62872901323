package io.tallystick.tests.lying;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Entry;
import io.tallystick.client.Mode;
import io.tallystick.client.Result;
import io.tallystick.client.Tallystick;
import io.tallystick.client.Transaction;
import io.tallystick.protocol.Era;
import io.tallystick.protocol.Limits;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.cell.Cell;
import io.tallystick.protocol.channel.Alarm;
import io.tallystick.protocol.verifier.Instruction;
import io.tallystick.tests.lying.ScriptedHost.Stored;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** R1, R3, R4 and R5: lies about deferred cells may be believed for a moment, but never become final. */
class DeferredCellsTest extends Stage {
    @BeforeEach
    void storeBalances() {
        put("a", "100");
        put("c", "200");
        certify();
    }

    @Test
    void honestResultIsProvisionalUntilItsEpochIsCertified() {
        var read = honestly(get("a"));
        host.endEpoch();
        notifyClient();
        assertThat(read.isFinal())
                .as("balanced, but the counter has not confirmed it")
                .isFalse();
        host.certifyClosed();
        notifyClient();
        assertThat(read.isFinal()).isTrue();
        assertThat(text(read)).isEqualTo("100");
    }

    @Test
    void resultOfTheNewestEpochIsNotCertifiedWithTheOneBefore() {
        host.tell(Instruction.START_EPOCH);
        host.sweepAndClose();
        var lie = readShowing("a", host.cells.get("a").withValue("999"));
        host.certifyClosed();
        notifyClient();
        assertBelievedButNeverFinal(lie, "999");
    }

    @Test
    void cellStoredJustBeforeABoundaryCountsInTheOlderEpoch() {
        var read = honestly(get("a"));
        host.store(host.load("a"));
        certify();
        assertThat(read.isFinal()).isTrue();
    }

    @Test
    void changedCell() {
        assertBelievedButNeverFinal(readShowing("a", host.cells.get("a").withValue("999")), "999");
    }

    @Test
    void staleCell() {
        Stored old = host.cells.get("a");
        put("a", "000");
        assertBelievedButNeverFinal(readShowing("a", old), "100");
    }

    @Test
    void staleCellUnderTheCurrentStamp() {
        Stored old = host.cells.get("a");
        put("a", "000");
        var restamped = new Stored(old.cell(), host.cells.get("a").stamp());
        assertBelievedButNeverFinal(readShowing("a", restamped), "100");
    }

    @Test
    void duplicatedCell() {
        Stored original = host.cells.get("a");
        host.load(original);
        host.cells.put("a copy", host.store(0));
        host.load(original);
        host.store(0);
        put("a", "000");
        assertBelievedButNeverFinal(readShowing("a", host.cells.remove("a copy")), "100");
    }

    @Test
    void inventedCell() {
        assertBelievedButNeverFinal(readShowing("b", invented()), "777");
    }

    /** Under XOR the two loads would cancel. */
    @Test
    void inventedCellShownTwice() {
        Stored fake = invented();
        var lie = readShowing("b", fake);
        host.load(fake);
        host.store(0);
        assertBelievedButNeverFinal(lie, "777");
    }

    @Test
    void keyHiddenBehindItsPredecessorsOldCell() {
        Stored before = host.cells.get("a");
        put("b", "150");
        assertBelievedButNeverFinal(readShowing("b", before), "absent");
    }

    /** A linear MAC, such as GMAC, would let these two changes cancel. */
    @Test
    void sameBitFlippedInTwoCells() {
        var first = readShowing("a", host.cells.get("a").withValue("101"));
        var second = readShowing("c", host.cells.get("c").withValue("201"));
        assertBelievedButNeverFinal(first, "101");
        assertNeverFinal(second, Violation.EPOCH_UNBALANCED);
    }

    @Test
    void twoCellsSwapStamps() {
        Stored a = host.cells.get("a");
        Stored c = host.cells.get("c");
        host.cells.put("a", new Stored(a.cell(), c.stamp()));
        host.cells.put("c", new Stored(c.cell(), a.stamp()));
        assertCaught(Violation.EPOCH_UNBALANCED, host::certify);
    }

    @Test
    void anyByteOfACellChanged() {
        int length = host.cells.get("a").cell().length;
        for (int at = Cell.VERSION_OFFSET; at < length; at++) {
            createShard();
            storeBalances();
            host.cells.get("a").cell()[at] ^= 1;
            assertCaught(Violation.EPOCH_UNBALANCED, host::certify);
        }
    }

    @Test
    void cellSkippedAtTheEndOfAnEpoch() {
        var read = honestly(get("a"));
        host.cells.remove("c");
        assertCaught(Violation.EPOCH_UNBALANCED, host::certify);
        assertNeverFinal(read, Violation.EPOCH_UNBALANCED);
    }

    @Test
    void lieSealedIntoAPageIsStillCaught() {
        host.loadEmptyPath();
        host.load(host.cells.remove("a").withValue("999"));
        host.storePage(0);
        assertCaught(Violation.EPOCH_UNBALANCED, host::certify);
    }

    @Test
    void refusalCausedByALieIsNotFinal() {
        Tallystick online = connect(cluster.admin, Mode.ONLINE);
        var transaction = new Transaction();
        for (int i = 0; i < 17; i++) {
            transaction.get(bytes("a"));
        }
        var call = begin(online.commitAsync(transaction));
        Buffer huge = Cell.appendHeader(new Buffer(), 0, 1, 1, Limits.VALUE_BYTES);
        huge.i64(0).i64(0).raw(bytes("ac")).reserve(Limits.VALUE_BYTES);
        while (!host.interpreter.isDone()) {
            host.step(new Stored(huge.toArray(), host.clock));
            host.flush();
        }
        deliver(host.reply());
        assertThat(call).isNotDone();
        assertCaught(Violation.EPOCH_UNBALANCED, host::certify);
        assertViolation(call, Violation.EPOCH_UNBALANCED);
    }

    @Test
    void cellShownBeforeItIsWritten() {
        Stored early = new Stored(host.cells.get("a").withValue("999").cell(), host.clock + 1);
        assertCaught(Violation.BAD_STAMP, () -> host.store(host.load(early)));
    }

    @Test
    void cellFromAClosedEpoch() {
        Stored lastOfItsEpoch = host.cells.get("c");
        certify();
        assertCaught(Violation.BAD_STAMP, () -> host.store(host.load(lastOfItsEpoch)));
    }

    @Test
    void cellLeftLoadedAtTheEndOfABatch() {
        assertCaught(Violation.CELL_NOT_STORED, () -> host.load("a"));
    }

    @Test
    void cellStoredTwice() {
        host.store(host.load("a"));
        assertMalformed(() -> host.tell(Instruction.STORE_CELL).u16(0));
    }

    @Test
    void deletedCellStored() {
        var unused = begin(client.deleteAsync(bytes("c")));
        host.apply(host.load("c"));
        assertMalformed(() -> host.tell(Instruction.STORE_CELL).u16(0));
    }

    @Test
    void afterAnAlarmTheVerifierDoesNothingMore() {
        Alarm first = assertCaught(Violation.CELL_NOT_STORED, () -> host.load("a"));
        Alarm second = assertCaught(
                Violation.CELL_NOT_STORED, () -> host.tell(Instruction.NOTIFY).u16(0));
        assertThat(second.message()).isEqualTo(first.message());
        assertThat(first.era()).isEqualTo(Era.of(1, 1));
    }

    private Stored invented() {
        Buffer cell = Cell.appendHeader(new Buffer(), 0, 1, 1, 3);
        cell.i64(Era.of(1, 1)).i64(1).raw(bytes("bc777"));
        return new Stored(cell.toArray(), host.clock);
    }

    private Result<Optional<Entry>> readShowing(String key, Stored shown) {
        return answer(get(key), () -> host.step(shown));
    }

    private void assertBelievedButNeverFinal(Result<Optional<Entry>> lie, String believed) {
        assertThat(text(lie)).isEqualTo(believed);
        assertCaught(Violation.EPOCH_UNBALANCED, this::certify);
        assertNeverFinal(lie, Violation.EPOCH_UNBALANCED);
    }
}
