package io.tallystick.tests.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Runs {@code -Dtallystick.clusterSeeds} {@link Seeds}. */
class ClusterSimulatorTest {
    private static final int SEEDS = Integer.getInteger("tallystick.clusterSeeds", 100);

    @Test
    @Timeout(value = 3, unit = TimeUnit.HOURS)
    void finalResultsAreLinearizableThroughFailoversAndLies() {
        ClusterSimulation.Tally total = Seeds.sum(SEEDS, ClusterSimulatorTest::run, ClusterSimulation.Tally::plus);
        if (SEEDS >= 100) {
            assertThat(total.books().lastingOrders()).isGreaterThan(20L * SEEDS);
            assertThat(total.finalResults()).isGreaterThan(total.requests() / 2);
            assertThat(total.elections()).isGreaterThan(4L * SEEDS);
            assertThat(List.of(total.rebases(), total.rebuilds() - total.rebases(), total.alarms()))
                    .allMatch(count -> count > 0);
        }
    }

    @Test
    void seedDecidesTheRun() throws Exception {
        assertThat(run(7)).isEqualTo(run(7)).isNotEqualTo(run(9));
    }

    private static ClusterSimulation.Tally run(long seed) throws Exception {
        return new ClusterSimulation(seed).run();
    }
}
