package io.tallystick.tests.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runs {@code -Dtallystick.seeds} {@link Seeds}. */
class SimulatorTest {
    private static final int SEEDS = Seeds.count("tallystick.seeds", 500);

    @Test
    @org.junit.jupiter.api.Timeout(value = 3, unit = TimeUnit.HOURS)
    @Tag("seeds")
    void finalResultsAreLinearizableWhateverTheHostDoes() {
        Simulation.Tally total = Seeds.sum(SEEDS, SimulatorTest::run, Simulation.Tally::plus);
        assertThat(total.requests()).isGreaterThanOrEqualTo(Seeds.least(SEEDS, 1000L * SEEDS));
        assertThat(total.books().lastingOrders()).isGreaterThanOrEqualTo(Seeds.least(SEEDS, 20L * SEEDS));
        assertThat(total.finalResults()).isGreaterThanOrEqualTo(Seeds.least(SEEDS, total.requests() / 2));
        assertThat(List.of(total.crashes(), total.checkpoints())).allMatch(count -> count >= Seeds.least(SEEDS, SEEDS));
        assertThat(List.of(total.alarms(), total.voidedTails()))
                .allMatch(count -> count >= Seeds.least(SEEDS, SEEDS / 100));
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

    private static void finish(History history, History.Event event, long version) {
        event.version = version;
        event.answered = history.tick();
        event.isFinal = () -> true;
    }

    private static Simulation.Tally run(long seed) throws Exception {
        return new Simulation(seed).run();
    }
}
