package io.tallystick.tests.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.tests.simulator.Coverage.Count;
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
        Coverage total = Seeds.sum(SEEDS, ReconcilerSimulatorTest::run);
        total.assertAtLeast(Seeds.least(SEEDS, SEEDS), Count.LOG_DELETED_TO_LEAVE, Count.LOG_DELETED_TO_REJOIN);
        total.assertAtLeast(Seeds.least(SEEDS, SEEDS), Count.SHARD_DELETED, Count.VOTE_RESTORED);
        total.assertAtLeast(Seeds.least(SEEDS, SEEDS / 10), Count.NODE_REPLACED_AT_ITS_ADDRESS);
    }

    @Test
    void founderWithAnEmptyLogHearsTheOtherFoundersBeforeItRestoresItsVote() {
        run(2160).assertAtLeast(1, Count.VOTE_RESTORED);
    }

    @Test
    void nodeThatIsAddedAgainAfterTheLeaderAnsweredKeepsItsFiles() {
        run(2231).assertAtLeast(1, Count.SHARD_DELETED);
    }

    @Test
    void seedDecidesTheRun() {
        assertThat(run(7)).isEqualTo(run(7)).isNotEqualTo(run(9));
    }

    private static Coverage run(long seed) {
        return new ReconcilerSimulation(seed).run();
    }
}
