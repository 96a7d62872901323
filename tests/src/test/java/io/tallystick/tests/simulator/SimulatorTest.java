package io.tallystick.tests.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.tests.simulator.Coverage.Count;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Runs {@code -Dtallystick.seeds} {@link Seeds}. */
class SimulatorTest {
    private static final int SEEDS = Seeds.count("tallystick.seeds", 500);

    @Test
    @Timeout(value = 3, unit = TimeUnit.HOURS)
    @Tag("seeds")
    void finalResultsAreLinearizableWhateverTheHostDoes() {
        Coverage total = Seeds.sum(SEEDS, SimulatorTest::run);
        LedgerWorkload.assertCovered(total, SEEDS);
        total.assertAtLeast(Seeds.least(SEEDS, 1000L * SEEDS), Count.REQUESTS);
        total.assertAtLeast(Seeds.least(SEEDS, 20L * SEEDS), Count.LASTING_ORDERS);
        total.assertAtLeast(
                Seeds.least(SEEDS, SEEDS),
                Count.TRADES_ACROSS_SHARDS,
                Count.DEAD_TRADERS,
                Count.VOUCHERS_CARRIED,
                Count.VOUCHERS_REPLAYED);
        total.assertAtLeast(Seeds.least(SEEDS, SEEDS / 20), Count.FATES_LEARNED);
        total.assertAtLeast(Seeds.least(SEEDS, total.get(Count.REQUESTS) / 2), Count.FINAL_RESULTS);
        total.assertAtLeast(Seeds.least(SEEDS, SEEDS), Count.CRASHES, Count.CHECKPOINTS);
        total.assertAtLeast(Seeds.least(SEEDS, SEEDS / 100), Count.ALARMS, Count.VOIDED_TAILS);
    }

    @Test
    void seedDecidesTheRun() throws Exception {
        assertThat(run(7)).isEqualTo(run(7)).isNotEqualTo(run(9));
    }

    @Test
    void checkerRejectsAStaleReadAndALostWrite() {
        for (String seen : Arrays.asList("old", null, "invented")) {
            var history = new History();
            finish(history, history.addWrite("k", "old"), 1);
            finish(history, history.addWrite("k", "new"), 2);
            assertThat(history.check()).isEqualTo(2);
            History.Event read = history.add("k", history.tick());
            read.value = seen;
            finish(history, read, 1);
            assertThatThrownBy(history::check).hasMessageContaining("not linearizable");
        }
    }

    @Test
    void checkerRejectsHalfATradeWriteSkewAndAStaleRead() {
        var half = new Trades();
        trade(half, "ab", "ab");
        assertThat(half.check(Map.of("a", "0,", "b", "0,"))).hasSize(1);
        assertThatThrownBy(() -> half.check(Map.of("a", "0,"))).hasMessageContaining("half applied");

        var skew = new Trades();
        trade(skew, "ab", "a");
        trade(skew, "ab", "b");
        assertThatThrownBy(() -> skew.check(Map.of("a", "0,", "b", "1,"))).hasMessageContaining("cycle");

        var stale = new Trades();
        Trades.Trade write = trade(stale, "a", "a");
        trade(stale, "a", "").succeeded = () -> true;
        assertThat(stale.check(Map.of("a", "0,"))).hasSize(2);
        write.answered = write.invoked;
        assertThatThrownBy(() -> stale.check(Map.of("a", "0,"))).hasMessageContaining("cycle");
    }

    /** A trade that finds some keys absent and writes some. Each letter is a key. */
    private static Trades.Trade trade(Trades trades, String read, String written) {
        Trades.Trade trade = trades.begin();
        read.chars().forEach(key -> trade.read.put(Character.toString(key), ""));
        written.chars().forEach(key -> trade.written.add(Character.toString(key)));
        return trade;
    }

    private static void finish(History history, History.Event event, long version) {
        event.version = version;
        event.answered = history.tick();
        event.isFinal = () -> true;
    }

    private static Coverage run(long seed) throws Exception {
        return new Simulation(seed).run();
    }
}
