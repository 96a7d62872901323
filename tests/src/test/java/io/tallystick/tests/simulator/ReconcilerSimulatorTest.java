package io.tallystick.tests.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.tests.simulator.ReconcilerSimulation.Event;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Runs {@code -Dtallystick.reconcilerSeeds} {@link Seeds}. */
class ReconcilerSimulatorTest {
    private static final int SEEDS = Seeds.count("tallystick.reconcilerSeeds", 100);

    @Test
    @Timeout(value = 3, unit = TimeUnit.HOURS)
    @Tag("seeds")
    void groupsReachTheLayoutAndLoseNoEntryVoteOrCopy() {
        Map<Event, Long> total = Seeds.sum(SEEDS, ReconcilerSimulatorTest::run, ReconcilerSimulatorTest::plus);
        for (Event event : Event.values()) {
            long bound = event == Event.NODE_REPLACED_AT_ITS_ADDRESS ? SEEDS / 10 : SEEDS;
            assertThat(total.getOrDefault(event, 0L))
                    .as(event.name())
                    .isGreaterThanOrEqualTo(Seeds.least(SEEDS, bound));
        }
    }

    @Test
    void founderWithAnEmptyLogHearsTheOtherFoundersBeforeItRestoresItsVote() {
        assertThat(run(2160)).containsKey(Event.VOTE_RESTORED);
    }

    @Test
    void nodeThatIsAddedAgainAfterTheLeaderAnsweredKeepsItsFiles() {
        assertThat(run(2231)).containsKey(Event.SHARD_DELETED);
    }

    @Test
    void seedDecidesTheRun() {
        assertThat(run(7)).isEqualTo(run(7)).isNotEqualTo(run(9));
    }

    private static Map<Event, Long> run(long seed) {
        return new ReconcilerSimulation(seed).run();
    }

    private static Map<Event, Long> plus(Map<Event, Long> one, Map<Event, Long> other) {
        var sum = new TreeMap<>(one);
        other.forEach((event, count) -> sum.merge(event, count, Long::sum));
        return sum;
    }
}
