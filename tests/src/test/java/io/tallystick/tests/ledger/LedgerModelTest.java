package io.tallystick.tests.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.shard.engine.ShardOptions;
import io.tallystick.tests.support.Randomness;
import java.io.IOException;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The ledger at sizes that the simulators do not reach: many keys, deep histories and the largest values. */
class LedgerModelTest {
    @ParameterizedTest
    @CsvSource({"1, 0", "2, 3000", "3, 1000000000"})
    void seededCallsAgreeWithAModelThatKeepsEveryVersion(int shards, long deferredBytes) throws IOException {
        Random random = Randomness.seeded(shards);
        var store = new ModelStore(
                shards,
                new ShardOptions(
                        Duration.ofSeconds(1),
                        deferredBytes,
                        ShardOptions.FEWEST_CACHED_NODES + random.nextInt(20),
                        500_000,
                        random.nextLong()));
        var run = new ModelRun(store, shards, random);
        run.fillAndReadBack();
        for (int step = 0; step < 350; step++) {
            run.step();
        }
        run.closeAndPruneAll();

        assertThat(store.fullReplies).as("full replies").isGreaterThan(10);
        assertThat(store.disk.checkpointsPublished).as("checkpoints").isGreaterThan(5);
        assertThat(run.restartsWhileTidying)
                .as("restarts while cells were being dropped")
                .isPositive();
        assertThat(run.refusedReads).as("refused reads").isGreaterThan(10);
        assertThat(run.refusedWatches).as("refused watches").isPositive();
        assertThat(run.longestHistory).as("the longest history").isGreaterThan(100);
        assertThat(run.longestWatch).as("the longest watch").isGreaterThan(500);
    }
}
