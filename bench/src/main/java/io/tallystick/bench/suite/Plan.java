package io.tallystick.bench.suite;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.tallystick.bench.load.Mix;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * How large and how long a run is.
 *
 * @param longestWarmUp how long to wait, after the warm-up, for compiling to stop
 * @param restarts how many restarts and checkpoints the recovery suite times
 * @param scratch an empty directory, on the disk that is to be measured
 */
public record Plan(
        int records,
        int ycsbRecords,
        Duration warmUp,
        Duration longestWarmUp,
        Duration turn,
        List<Mix> mixes,
        List<Duration> delays,
        int restarts,
        Path scratch) {
    static final int ROUNDS = 3;
    static final Duration VERIFY_WITHIN = ofSeconds(1);

    /** Compiling has stopped once it takes no more than this part of one core during a turn. */
    private static final int COMPILING_ONE_IN = 20;

    public static Plan full(Path scratch) {
        List<Mix> mixes = List.of(Mix.A, Mix.B, Mix.C, Mix.D);
        List<Duration> delays = List.of(ofMillis(10), ofMillis(100), ofSeconds(1), ofSeconds(10));
        return new Plan(
                10_000_000,
                1_000_000,
                ofSeconds(12),
                Duration.ofMinutes(3),
                ofSeconds(2),
                mixes,
                delays,
                ROUNDS,
                scratch);
    }

    /** Small enough to show that everything runs. Its figures say little about the targets. */
    public static Plan quick(Path scratch) {
        List<Duration> delays = List.of(ofMillis(10), ofMillis(100));
        return new Plan(
                100_000, 10_000, ofMillis(600), Duration.ZERO, ofMillis(250), List.of(Mix.A), delays, 1, scratch);
    }

    public Plan with(int newRecords, List<Mix> newMixes) {
        return new Plan(newRecords, ycsbRecords, warmUp, longestWarmUp, turn, newMixes, delays, restarts, scratch);
    }

    /** The first mix, and the first of another popularity, must find their warm cells. The rest only compile some code. */
    Duration warmUp(Mix mix) {
        return mix == Mix.B || mix == Mix.C ? warmUp.dividedBy(10) : mix == Mix.D ? warmUp.dividedBy(2) : warmUp;
    }

    /** Runs a contender for at least this long, and then until compiling has stopped. */
    void warm(Turns.Contender contender, Duration least) throws IOException {
        contender.run(least);
        long deadline = System.nanoTime() + longestWarmUp.toNanos();
        while (System.nanoTime() - deadline < 0) {
            Duration before = Compilers.cpuTime();
            contender.run(turn);
            if (Compilers.cpuTime().minus(before).compareTo(turn.dividedBy(COMPILING_ONE_IN)) <= 0) {
                return;
            }
        }
        if (!longestWarmUp.isZero()) {
            System.err.println("tally: compiling has not stopped, and the next row is measured all the same");
        }
    }

    static String label(int count) {
        return count % 1_000_000 == 0 ? count / 1_000_000 + "M" : count / 1000 + "k";
    }
}
