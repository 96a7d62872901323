package io.tallystick.tests.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Runs {@code -Dtallystick.clusterSeeds} seeds from {@code -Dtallystick.firstSeed}. A failure names the seed that replays it. */
class ClusterSimulatorTest {
    private static final int SEEDS = Integer.getInteger("tallystick.clusterSeeds", 100);
    private static final long FIRST_SEED = Long.getLong("tallystick.firstSeed", 0);

    @Test
    @Timeout(value = 3, unit = TimeUnit.HOURS)
    void finalResultsAreLinearizableThroughFailoversAndLies() {
        ClusterSimulation.Tally total = LongStream.range(FIRST_SEED, FIRST_SEED + SEEDS)
                .parallel()
                .mapToObj(ClusterSimulatorTest::run)
                .reduce(ClusterSimulation.Tally::plus)
                .orElseThrow();
        System.out.println(SEEDS + " seeds: " + total);
        if (SEEDS >= 100) {
            assertThat(total.finalResults()).isGreaterThan(total.requests() / 2);
            assertThat(total.elections()).isGreaterThan(4L * SEEDS);
            assertThat(List.of(total.rebases(), total.rebuilds() - total.rebases(), total.alarms()))
                    .allMatch(count -> count > 0);
        }
    }

    @Test
    void seedDecidesTheRun() {
        assertThat(run(7)).isEqualTo(run(7)).isNotEqualTo(run(9));
    }

    private static ClusterSimulation.Tally run(long seed) {
        try {
            return new ClusterSimulation(seed).run();
        } catch (Exception | AssertionError e) {
            throw new AssertionError("seed " + seed + " failed: " + e.getMessage(), e);
        }
    }
}
