package io.tallystick.tests.lying;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Range;
import io.tallystick.client.Transaction;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.verifier.Instruction;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** R2: a request runs only on the cells that prove it, and to its end. Every cell shown here is genuine. */
class ProofsTest extends Stage {
    @BeforeEach
    void storeKeys() {
        List.of("b", "d", "f", "h").forEach(key -> put(key, "v"));
        certify();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "b", "f"})
    void keyHiddenBehindAnotherCell(String shown) {
        var read = begin(get("d"));
        assertCaught(Violation.CELL_DOES_NOT_PROVE, () -> show(shown));
        assertViolation(read, Violation.CELL_DOES_NOT_PROVE);
    }

    @Test
    void presentKeyInsertedAgain() {
        var insert = begin(client.insertAsync(bytes("d"), bytes("x")));
        assertCaught(Violation.CELL_DOES_NOT_PROVE, () -> show("b"));
        assertViolation(insert, Violation.CELL_DOES_NOT_PROVE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "b", "h"})
    void deleteUnlinkedFromTheWrongCell(String shown) {
        var unused = begin(client.deleteAsync(bytes("f")));
        show("f");
        assertCaught(Violation.CELL_DOES_NOT_PROVE, () -> show(shown));
    }

    @Test
    void deleteAnsweredBeforeItIsUnlinked() {
        var unused = begin(client.deleteAsync(bytes("f")));
        show("f");
        assertOutOfTurn(host::reply);
    }

    @Test
    void gapInAScan() {
        var scan = begin(client.scanAsync(Range.all(), 10));
        show("", "b");
        assertCaught(Violation.CELL_DOES_NOT_PROVE, () -> show("f"));
        assertViolation(scan, Violation.CELL_DOES_NOT_PROVE);
    }

    @Test
    void scanThatStartsLate() {
        var unused = begin(client.scanAsync(Range.all().from(bytes("c")), 10));
        assertCaught(Violation.CELL_DOES_NOT_PROVE, () -> show("d"));
    }

    @Test
    void rowRepeatedInAScan() {
        var unused = begin(client.countAsync(Range.all()));
        show("", "b");
        assertCaught(Violation.CELL_DOES_NOT_PROVE, () -> show("b"));
    }

    @Test
    void earlyEndOfAScan() {
        var scan = begin(client.scanAsync(Range.all(), 10));
        show("", "b");
        assertOutOfTurn(host::reply);
        assertViolation(scan, Violation.OUT_OF_TURN);
    }

    @Test
    void earlyEndOfAScanByAnOldLastCell() {
        var oldLast = host.cells.get("h");
        put("j", "v");
        var scan = answer(client.scanAsync(Range.all().from(bytes("h")), 10), () -> host.step(oldLast));
        assertThat(scan.value().entries()).hasSize(1);
        assertThat(scan.value().rest()).isEmpty();
        assertCaught(Violation.EPOCH_UNBALANCED, this::certify);
        assertNeverFinal(scan, Violation.EPOCH_UNBALANCED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "f"})
    void reverseScanThatHidesTheLastKey(String shown) {
        var scan = begin(client.reverseScanAsync(Range.all(), 10));
        assertCaught(Violation.CELL_DOES_NOT_PROVE, () -> show(shown));
        assertViolation(scan, Violation.CELL_DOES_NOT_PROVE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"b", "f", "h"})
    void reverseScanThatStartsAtTheWrongKey(String shown) {
        var unused = begin(client.reverseScanAsync(Range.all().to(bytes("f")), 10));
        assertCaught(Violation.CELL_DOES_NOT_PROVE, () -> show(shown));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "b", "f", "h"})
    void gapOrRepeatInAReverseScan(String shown) {
        var scan = begin(client.reverseScanAsync(Range.all(), 10));
        show("h", "f");
        assertCaught(Violation.CELL_DOES_NOT_PROVE, () -> show(shown));
        assertViolation(scan, Violation.CELL_DOES_NOT_PROVE);
    }

    @Test
    void earlyEndOfAReverseScan() {
        var scan = begin(client.reverseScanAsync(Range.all(), 10));
        show("h", "f", "d", "b");
        assertOutOfTurn(host::reply);
        assertViolation(scan, Violation.OUT_OF_TURN);
    }

    @Test
    void newestKeyHiddenFromAReverseScanByAnOldLastCell() {
        var oldLast = host.cells.get("h");
        put("j", "v");
        var scan = answer(client.reverseScanAsync(Range.all(), 1), () -> {
            host.step(oldLast);
            host.step();
        });
        assertThat(scan.value().entries().get(0).key()).isEqualTo(bytes("h"));
        assertCaught(Violation.EPOCH_UNBALANCED, this::certify);
        assertNeverFinal(scan, Violation.EPOCH_UNBALANCED);
    }

    @Test
    void transactionAnsweredAfterHalfItsWrites() {
        var twoWrites = new Transaction().put(bytes("b"), bytes("0")).put(bytes("d"), bytes("1"));
        var unused = begin(client.commitAsync(twoWrites));
        show("b");
        assertOutOfTurn(host::reply);
    }

    @Test
    void writeAppliedTwice() {
        var unused = begin(putAsync("b", "x"));
        show("b");
        assertOutOfTurn(() -> show("b"));
    }

    @Test
    void stepWithNoRequest() {
        assertOutOfTurn(() -> show("b"));
    }

    @Test
    void requestBegunInsideAnother() {
        var calls = List.of(get("b"), get("d"));
        var unused = begin(calls.get(0));
        assertOutOfTurn(() -> host.tell(Instruction.NEXT));
    }

    private void show(String... keys) {
        List.of(keys).forEach(key -> host.step(host.cells.remove(key)));
    }
}
