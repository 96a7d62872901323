package io.tallystick.tests.lying;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Entry;
import io.tallystick.client.Mode;
import io.tallystick.client.Range;
import io.tallystick.client.Result;
import io.tallystick.client.Scan;
import io.tallystick.client.Transaction;
import io.tallystick.client.Version;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.request.Interpreter;
import io.tallystick.protocol.request.Op;
import io.tallystick.protocol.request.Status;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * R2: what each operation takes from the cell that proves it. Host and verifier run the same code, so only a client can
 * tell if that goes wrong. The cell of b also proves that c is absent, and must lend c nothing.
 */
class OperationsTest extends Stage {
    private Version versionOfB;

    @BeforeEach
    void storeKeys() {
        versionOfB = put("b", "v").value();
        put("d", "v");
        put("f", "v");
    }

    @Test
    void absentKeyHasNeitherTheValueNorTheVersionOfTheCellThatProvesIt() {
        assertThat(holds(new Transaction().ifValue(bytes("b"), bytes("v")).ifVersion(bytes("b"), versionOfB)))
                .isTrue();
        assertThat(holds(new Transaction().ifValue(bytes("c"), bytes("v")))).isFalse();
        assertThat(holds(new Transaction().ifVersion(bytes("c"), versionOfB))).isFalse();
    }

    @Test
    void presenceIsCompared() {
        assertThat(holds(new Transaction().ifPresent(bytes("b")).ifAbsent(bytes("c"))))
                .isTrue();
        assertThat(holds(new Transaction().ifPresent(bytes("c")))).isFalse();
        assertThat(holds(new Transaction().ifAbsent(bytes("b")))).isFalse();
    }

    @Test
    void rangeStopsBeforeItsEndAndNeverShowsTheSentinel() {
        assertThat(keys(scan(Range.all().to(bytes("d")), 10))).containsExactly("b");
        assertThat(keys(scan(Range.all().from(bytes("d")).to(bytes("d")), 10))).isEmpty();
        assertThat(honestly(client.countAsync(Range.all())).value()).isEqualTo(3);
    }

    @Test
    void scanThatIsFullSaysWhereToGoOn() {
        Scan first = scan(Range.all(), 2);
        assertThat(keys(first)).containsExactly("b", "d");
        assertThat(keys(scan(first.rest().orElseThrow(), 2))).containsExactly("f");
    }

    @Test
    void reverseScanHasItsLowerBoundAndNotItsUpper() {
        assertThat(keys(reverseScan(Range.all(), 10))).containsExactly("f", "d", "b");
        assertThat(keys(reverseScan(Range.all().from(bytes("b")).to(bytes("f")), 10)))
                .containsExactly("d", "b");
        assertThat(keys(reverseScan(Range.all().from(bytes("c")).to(bytes("e")), 10)))
                .containsExactly("d");
        assertThat(keys(reverseScan(Range.all().from(bytes("f")).to(bytes("d")), 10)))
                .isEmpty();
    }

    @Test
    void reverseScanThatIsFullSaysWhereToGoOn() {
        Scan first = reverseScan(Range.all(), 2);
        assertThat(keys(first)).containsExactly("f", "d");
        Scan second = reverseScan(first.rest().orElseThrow(), 1);
        assertThat(keys(second)).containsExactly("b");
        assertThat(second.rest()).isEmpty();
    }

    @Test
    void compareOfAReverseScanCoversFromItsRestToItsEnd() {
        var unchanged = new Transaction().ifUnchanged(reverseScan(Range.all(), 2));
        put("b", "in the rest");
        assertThat(holds(unchanged)).isTrue();
        put("g", "a new last key");
        assertThat(holds(unchanged)).isFalse();
    }

    @Test
    void restAndCompareOfAReverseScanMeetJustAfterItsResumeKey() {
        put("a", "before the range");
        Scan first = reverseScan(Range.all().from(bytes("b")).to(bytes("e")), 1);
        var unchanged = new Transaction().ifUnchanged(first);
        assertThat(holds(unchanged)).isTrue();
        put("b\0", "between the rest and the entries");
        assertThat(holds(unchanged)).isFalse();
        assertThat(keys(reverseScan(first.rest().orElseThrow(), 10))).containsExactly("b");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void reverseScanForAtMostOneRowTakesTwoSteps(int limit) {
        var walk = new Interpreter(host.state, new Buffer());
        byte[] request = Op.REVERSE_SCAN.request(
                bytes(""), bytes(""), new Buffer().i32(limit).toArray());
        walk.begin(0, request, 0, request.length);
        for (String key : List.of("f", "d")) {
            assertThat(walk.isDone()).isFalse();
            walk.step(host.cells.get(key).cell(), 0, new Buffer());
        }
        assertThat(walk.isDone()).isTrue();
    }

    @Test
    void deleteLeavesTheChainWhole() {
        scan(Range.all().to(bytes("c")), 10);
        honestly(client.deleteAsync(bytes("d")));
        assertThat(keys(scan(Range.all(), 10))).containsExactly("b", "f");
        assertThat(honestly(client.statusAsync()).value().get(0).keys()).isEqualTo(2);
    }

    @Test
    void deletedCellShownAgainInPlaceOfItsPredecessor() {
        ScriptedHost.Stored deleted = host.cells.get("d");
        var unused = begin(client.deleteAsync(bytes("d")));
        host.step();
        assertCaught(Violation.CELL_DOES_NOT_PROVE, () -> host.step(deleted));
    }

    @ParameterizedTest
    @EnumSource
    void eachComparedRangeIsCountedFromItsOwnStart(Mode mode) {
        client = connect(cluster.admin, mode);
        Scan low = scan(Range.all().to(bytes("e")), 10);
        Scan high = scan(Range.all().from(bytes("c")), 10);
        assertThat(holds(new Transaction().ifUnchanged(low).ifUnchanged(high))).isTrue();
    }

    /** The count in a compare is what the limit on compared keys goes by. */
    @Test
    void compareOfARangeWalksNoFurtherThanTheCountThatItGave() {
        Scan empty = scan(Range.prefix("x"), 10);
        List.of("x1", "x2", "x3", "x4").forEach(key -> put(key, "v"));
        var unused = begin(client.commitAsync(new Transaction().ifUnchanged(empty)));
        host.step();
        host.step();
        assertThat(host.interpreter.isDone()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 2})
    void callerThatTheClusterFileDoesNotListIsDenied(int index) {
        var results = new Buffer();
        byte[] request = Op.GET.request(bytes("b"));
        new Interpreter(host.state, results).begin(index, request, 0, request.length);
        assertThat(Status.of(results.array()[0])).isEqualTo(Status.DENIED);
    }

    private boolean holds(Transaction transaction) {
        return certified(client.commitAsync(transaction)).succeeded();
    }

    private Scan scan(Range range, int limit) {
        return certified(client.scanAsync(range, limit));
    }

    private Scan reverseScan(Range range, int limit) {
        return certified(client.reverseScanAsync(range, limit));
    }

    private <T> T certified(CompletableFuture<Result<T>> call) {
        answerAndCertify();
        return scheduler.await(call).value();
    }

    private static List<String> keys(Scan scan) {
        return scan.entries().stream().map(Entry::key).map(Forger::text).toList();
    }
}
