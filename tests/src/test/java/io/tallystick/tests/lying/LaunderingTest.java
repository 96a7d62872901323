package io.tallystick.tests.lying;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Entry;
import io.tallystick.client.Outcome;
import io.tallystick.client.Range;
import io.tallystick.client.Result;
import io.tallystick.client.Scan;
import io.tallystick.client.Transaction;
import io.tallystick.client.Version;
import io.tallystick.protocol.Limits;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.cell.Cell;
import io.tallystick.protocol.request.Op;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * R10: a write that is guarded by what a provisional read showed cannot outlive a lie in that read. The host shows 999
 * under the true version of a balance of 100, and never lets that epoch close.
 */
class LaunderingTest extends Stage {
    /** The ways in which a program reads a balance, and guards a write with what it saw. */
    enum Guard {
        GET,
        GET_IN_A_TRANSACTION,
        ENTRY_OF_A_SCAN,
        WHOLE_SCAN,
        WHOLE_REVERSE_SCAN
    }

    @BeforeEach
    void storeBalance() {
        putAndCertify("a", "100");
    }

    private Transaction readAndGuard(Guard guard, String shown) {
        Runnable lie = () -> host.stepAndForget(host.cells.get("a").withValue(shown));
        return switch (guard) {
            case GET -> ifStill(answer(get("a"), lie).value().orElseThrow());
            case GET_IN_A_TRANSACTION -> {
                var read = answer(client.commitAsync(new Transaction().get(bytes("a"))), lie);
                yield ifStill(read.value().reads().get(0).orElseThrow());
            }
            case ENTRY_OF_A_SCAN -> ifStill(scan(lie).entries().get(0));
            case WHOLE_SCAN -> new Transaction().ifUnchanged(scan(lie));
            case WHOLE_REVERSE_SCAN -> new Transaction().ifUnchanged(lastEntry(lie));
        };
    }

    private Scan scan(Runnable steps) {
        return answer(client.scanAsync(Range.prefix("a"), 10), steps).value();
    }

    private Scan lastEntry(Runnable firstStep) {
        Runnable steps = () -> {
            firstStep.run();
            host.finishRequest();
        };
        return answer(client.reverseScanAsync(Range.prefix("a"), 1), steps).value();
    }

    private static Transaction ifStill(Entry entry) {
        return new Transaction().ifVersion(entry.key(), entry.version());
    }

    private CompletableFuture<Result<Outcome>> pay(Transaction guarded) {
        return client.commitAsync(guarded.put(bytes("paid"), bytes("999")));
    }

    private boolean isPaid(Transaction guarded) {
        return honestly(pay(guarded)).value().succeeded();
    }

    @ParameterizedTest
    @EnumSource
    void guardHoldsAfterATrueRead(Guard guard) {
        assertThat(isPaid(readAndGuard(guard, "100"))).isTrue();
        restart(host.log);
        assertThat(readText("paid")).isEqualTo("999");
    }

    @ParameterizedTest
    @EnumSource
    void guardFailsOnceTheSameValueIsWrittenAgain(Guard guard) {
        Transaction guarded = readAndGuard(guard, "100");
        put("a", "100");
        assertThat(isPaid(guarded)).isFalse();
    }

    @ParameterizedTest
    @EnumSource
    void guardFailsOnTheTrueCell(Guard guard) {
        assertThat(isPaid(readAndGuard(guard, "999"))).isFalse();
        restart(host.log);
        assertThat(readText("paid")).isEqualTo("absent");
    }

    @ParameterizedTest
    @EnumSource
    void guardFailsAfterTheCrashToo(Guard guard) {
        Transaction guarded = readAndGuard(guard, "999");
        restart(host.log);
        assertThat(isPaid(guarded)).isFalse();
    }

    @ParameterizedTest
    @EnumSource
    void lieToldAgainToTheGuardDoesNotReplay(Guard guard) {
        Result<Outcome> write = answer(pay(readAndGuard(guard, "999")), () -> {
            host.stepAndForget(host.cells.get("a").withValue("999"));
            host.finishRequest();
        });
        assertThat(write.value().succeeded()).isTrue();
        assertCaught(Violation.REPLAY_MISMATCH, () -> restart(host.log));
        assertThat(write.isFinal()).isFalse();
    }

    @Test
    void guardFailsIfAReverseScanWasNotShownTheLastKey() {
        var oldLast = host.cells.get("a");
        put("a2", "0");
        Scan scan = lastEntry(() -> host.stepAndForget(oldLast));
        assertThat(scan.entries().get(0).key()).isEqualTo(bytes("a"));
        restart(host.log);
        assertThat(isPaid(new Transaction().ifUnchanged(scan))).isFalse();
    }

    @Test
    void guardFailsOnceTheKeyIsGone() {
        Transaction guarded = readAndGuard(Guard.GET, "100");
        honestly(client.deleteAsync(bytes("a")));
        assertThat(isPaid(guarded)).isFalse();
    }

    @Test
    void versionStillGuardsAnotherKeyOfTheSameWrite() {
        var both = new Transaction().put(bytes("a"), bytes("1")).put(bytes("b"), bytes("2"));
        Version written = honestly(client.commitAsync(both)).value().version().orElseThrow();
        Version read = readEntry("a").version();
        assertThat(read).isEqualTo(written).hasSameHashCodeAs(written).isEqualTo(Version.parse(read.toString()));
        assertThat(isPaid(new Transaction().ifVersion(bytes("b"), read))).isTrue();
    }

    @Test
    void hashesDoNotCountTowardsTheLimitOfATransaction() {
        Entry read = readEntry("a");
        var full = new Transaction();
        int room = Limits.TRANSACTION_BYTES;
        for (int compares = 0; compares < 100; compares++) {
            full.ifVersion(read.key(), read.version());
            room -= Op.IF_VERSION.request(read.key(), new byte[Cell.VERSION_BYTES]).length;
        }
        int framing = Op.PUT.request(bytes("b"), new byte[0]).length;
        while (room > 0) {
            int length = Math.min(Limits.VALUE_BYTES, room - framing);
            full.put(bytes("b"), new byte[length]);
            room -= framing + length;
        }
        assertThat(honestly(client.commitAsync(full)).value().succeeded()).isTrue();
    }
}
