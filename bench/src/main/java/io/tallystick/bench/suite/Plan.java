package io.tallystick.bench.suite;

import io.tallystick.bench.load.Mix;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;

/**
 * How large and how long a run is.
 *
 * @param restarts how many restarts and checkpoints the recovery suite times
 * @param scratch an empty directory, on the disk that is to be measured
 */
public record Plan(
        int records,
        int ycsbRecords,
        Duration warmUp,
        Duration turn,
        List<Mix> mixes,
        List<Duration> delays,
        int restarts,
        Path scratch) {
    static final int ROUNDS = 3;
    static final Duration VERIFY_WITHIN = Duration.ofSeconds(1);

    public static Plan full(Path scratch) {
        return new Plan(
                10_000_000,
                1_000_000,
                Duration.ofSeconds(12),
                Duration.ofSeconds(2),
                List.of(Mix.A, Mix.B, Mix.C, Mix.D),
                millis(10, 100, 1000, 10_000),
                ROUNDS,
                scratch);
    }

    /** Small enough to show that everything runs. Its figures say little about the targets. */
    public static Plan quick(Path scratch) {
        return new Plan(
                100_000,
                10_000,
                Duration.ofMillis(600),
                Duration.ofMillis(250),
                List.of(Mix.A),
                millis(10, 100),
                1,
                scratch);
    }

    private static List<Duration> millis(long... values) {
        return LongStream.of(values).mapToObj(Duration::ofMillis).toList();
    }

    public Plan with(int newRecords, List<Mix> newMixes) {
        return new Plan(newRecords, ycsbRecords, warmUp, turn, newMixes, delays, restarts, scratch);
    }

    /** The first mix, and the first of another popularity, must find their warm cells. The rest only compile some code. */
    Duration warmUp(Mix mix) {
        return mix == Mix.B || mix == Mix.C ? warmUp.dividedBy(10) : mix == Mix.D ? warmUp.dividedBy(2) : warmUp;
    }

    static String label(int count) {
        return count % 1_000_000 == 0 ? count / 1_000_000 + "M" : count / 1000 + "k";
    }
}
