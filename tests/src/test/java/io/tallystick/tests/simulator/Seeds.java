package io.tallystick.tests.simulator;

import io.tallystick.shard.engine.ShardOptions;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;

/** Runs a simulation on many seeds, from {@code -Dtallystick.firstSeed}. A failure names the seed that replays it. */
final class Seeds {
    private static final long FIRST = Long.getLong("tallystick.firstSeed", 0);

    interface Run {
        Coverage of(long seed) throws Exception;
    }

    private Seeds() {}

    /** The seed is mixed first, since the first draws of {@link Random} are much alike for neighbouring seeds. */
    static Random random(long seed) {
        return new Random(new SplittableRandom(seed).nextLong());
    }

    /** Options with short epochs, a small cache and frequent checkpoints. */
    static ShardOptions shardOptions(Random random, int leastCheckpointLogBytes) {
        return new ShardOptions(
                Duration.ofMillis(20 + random.nextInt(300)),
                List.of(0L, 3000L, 1L << 30).get(random.nextInt(3)),
                ShardOptions.FEWEST_CACHED_NODES + random.nextInt(3),
                leastCheckpointLogBytes + random.nextInt(10 * leastCheckpointLogBytes),
                random.nextLong());
    }

    /** How many seeds to run: as many as the property says, or else all with {@code -Plong}, and a fifth without. */
    static int count(String property, int all) {
        return Integer.getInteger(property, Boolean.getBoolean("tallystick.fullSeeds") ? all : all / 5);
    }

    /**
     * The least total with which a run of {@code count} seeds passes a coverage check. From 100 seeds on, the total must exceed
     * {@code bound}. Fewer seeds vary more, so they must reach a share of the bound that falls with their number.
     */
    static long least(int count, long bound) {
        return (bound + 1) * Math.min(count, 100) / 100;
    }

    /** Prints and returns the sum of what the runs got through. */
    static Coverage sum(int count, Run run) {
        System.out.println("Seeds " + FIRST + " to " + (FIRST + count - 1));
        // Threads take the seeds in order, so that a low seed which fails is not hidden by a high one.
        var next = new AtomicLong(FIRST);
        Coverage total = LongStream.range(0, count)
                .parallel()
                .mapToObj(turn -> one(next.getAndIncrement(), run))
                .reduce(Coverage::plus)
                .orElseThrow();
        System.out.println(count + " seeds: " + total);
        return total;
    }

    private static Coverage one(long seed, Run run) {
        try {
            return run.of(seed);
        } catch (Exception | AssertionError e) {
            throw new AssertionError("seed " + seed + " failed: " + e.getMessage(), e);
        }
    }
}
