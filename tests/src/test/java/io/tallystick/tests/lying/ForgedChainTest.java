package io.tallystick.tests.lying;

import io.tallystick.client.Mode;
import io.tallystick.client.Range;
import io.tallystick.client.Transaction;
import io.tallystick.protocol.Violation;
import io.tallystick.tests.lying.ScriptedHost.Stored;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** R2: whatever keys the host makes up, a walk moves in one direction only, and so stays in its range. */
class ForgedChainTest extends Stage {
    private Stored real;

    @BeforeEach
    void storeKeys() {
        List.of("a", "b1", "b2").forEach(key -> put(key, "v"));
        certify();
        real = host.cells.get("b1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a", "az", "b"})
    void scanLedBackOutOfItsGrant(String next) {
        client = connect(cluster.clerk, Mode.DEFERRED);
        var scan = begin(client.scanAsync(Range.prefix("b"), 10));
        assertCaught(Violation.CELL_DOES_NOT_PROVE, () -> host.step(real.forged("b", next, "")));
        assertViolation(scan, Violation.CELL_DOES_NOT_PROVE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"b2", "b3", "d"})
    void reverseScanLedUpOutOfItsGrant(String key) {
        client = connect(cluster.clerk, Mode.DEFERRED);
        var scan = begin(client.reverseScanAsync(Range.prefix("b"), 10));
        host.step();
        assertCaught(Violation.CELL_DOES_NOT_PROVE, () -> host.step(real.forged(key, "z", "v")));
        assertViolation(scan, Violation.CELL_DOES_NOT_PROVE);
    }

    @Test
    void fullScanToldToResumeBeforeItsRange() {
        var unused = begin(client.scanAsync(Range.prefix("b"), 1));
        host.step();
        assertCaught(Violation.CELL_DOES_NOT_PROVE, () -> host.step(real.forged("b1", "a", "v")));
    }

    @Test
    void countLedInACircle() {
        var unused = begin(client.countAsync(Range.prefix("b")));
        host.step();
        host.step();
        assertCaught(Violation.CELL_DOES_NOT_PROVE, () -> host.step(real.forged("b2", "b1", "v")));
    }

    @ParameterizedTest
    @EnumSource
    void compareOfARangeLedBack(Mode mode) {
        client = connect(cluster.admin, mode);
        var scan = client.scanAsync(Range.prefix("b"), 10);
        answerAndCertify();
        var guarded = new Transaction().ifUnchanged(scheduler.await(scan).value());
        var unused = begin(client.commitAsync(guarded));
        Stored forged = host.cells.get("b1").forged("b", "a", "");
        assertCaught(Violation.CELL_DOES_NOT_PROVE, () -> host.step(forged));
    }
}
