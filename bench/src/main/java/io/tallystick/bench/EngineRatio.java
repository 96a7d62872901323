package io.tallystick.bench;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.CommandLineOptionException;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.runner.options.OptionsBuilder;

/**
 * Runs {@link EngineBenchmark} verified and unverified in turn, each in a fresh JVM, and prints the ratios of medians.
 * There are two baselines: the same engine deferring as many cells as the verified one just did, and that engine free
 * to defer them all, which only the absence of sweeps allows.
 */
public final class EngineRatio {
    private static final int ROUNDS = Integer.getInteger("rounds", 3);
    private static final String ROW = "%-42s %,10.0f ops/s   verified is %.2fx%n";

    private EngineRatio() {}

    /** The arguments are JMH's own, such as {@code -p records=1000000}. */
    public static void main(String[] arguments) throws RunnerException, CommandLineOptionException {
        var given = new CommandLineOptions(arguments);
        var verified = new ArrayList<RunResult>();
        var sameCells = new ArrayList<RunResult>();
        var allCells = new ArrayList<RunResult>();
        for (int round = 0; round < ROUNDS; round++) {
            verified.add(run(new OptionsBuilder().parent(given)));
            long cells = observed(List.of(verified.get(round)), "deferredCells")
                    .max()
                    .orElseThrow();
            sameCells.add(run(unverified(given, cells)));
            // With every cell deferred from the start there is no set of warm cells to find, only code to compile.
            allCells.add(run(unverified(given, Integer.MAX_VALUE).warmupIterations(1)));
        }
        double ours = median(verified);
        System.out.printf(Locale.ROOT, "%n%-42s %,10.0f ops/s%n", "verified", ours);
        System.out.printf(
                Locale.ROOT, ROW, "unverified, as many cells deferred", median(sameCells), ours / median(sameCells));
        System.out.printf(
                Locale.ROOT, ROW, "unverified, every cell deferred", median(allCells), ours / median(allCells));
        System.out.printf(
                Locale.ROOT,
                "worst delay from reply to final: %d ms; most cells deferred: %,d%n",
                TimeUnit.NANOSECONDS.toMillis(
                        observed(verified, "worstDelayNanos").max().orElseThrow()),
                observed(verified, "deferredCells").max().orElseThrow());
    }

    private static ChainedOptionsBuilder unverified(CommandLineOptions given, long cells) {
        return new OptionsBuilder()
                .parent(given)
                .param("verified", "false")
                .param("unverifiedCells", Long.toString(cells));
    }

    private static RunResult run(ChainedOptionsBuilder options) throws RunnerException {
        return new Runner(options.include(EngineBenchmark.class.getName())
                        .forks(1)
                        .shouldFailOnError(true)
                        .build())
                .runSingle();
    }

    private static double median(List<RunResult> runs) {
        double[] scores = runs.stream()
                .mapToDouble(run -> run.getPrimaryResult().getScore())
                .sorted()
                .toArray();
        return scores[scores.length / 2];
    }

    private static LongStream observed(List<RunResult> runs, String name) {
        Stream<IterationResult> iterations = runs.stream()
                .flatMap(run -> run.getBenchmarkResults().stream())
                .flatMap(fork -> fork.getIterationResults().stream());
        return iterations.mapToLong(iteration ->
                (long) requireNonNull(iteration.getSecondaryResults().get(name)).getScore());
    }
}
