package io.tallystick.tests.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Runs {@code -Dtallystick.clusterSeeds} {@link Seeds}. */
class ClusterSimulatorTest {
    private static final int SEEDS = Seeds.count("tallystick.clusterSeeds", 100);

    @Test
    @Timeout(value = 3, unit = TimeUnit.HOURS)
    @Tag("seeds")
    void finalResultsAreLinearizableThroughFailoversAndLies() {
        ClusterSimulation.Tally total = Seeds.sum(SEEDS, ClusterSimulatorTest::run, ClusterSimulation.Tally::plus);
        assertThat(total.books().lastingOrders()).isGreaterThanOrEqualTo(Seeds.least(SEEDS, 20L * SEEDS));
        assertThat(total.finalResults()).isGreaterThanOrEqualTo(Seeds.least(SEEDS, total.requests() / 2));
        assertThat(total.elections()).isGreaterThanOrEqualTo(Seeds.least(SEEDS, 4L * SEEDS));
        assertThat(List.of(total.rebases(), total.rebuilds() - total.rebases(), total.alarms()))
                .allMatch(count -> count >= Seeds.least(SEEDS, SEEDS / 100));
    }

    @Test
    void seedDecidesTheRun() throws Exception {
        assertThat(run(7)).isEqualTo(run(7)).isNotEqualTo(run(9));
    }

    private static ClusterSimulation.Tally run(long seed) throws Exception {
        return new ClusterSimulation(seed).run();
    }
}
