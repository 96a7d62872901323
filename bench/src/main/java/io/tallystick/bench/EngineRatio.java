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
import org.openjdk.jmh.runner.options.CommandLineOptionException;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.runner.options.OptionsBuilder;

/** Runs both sides of {@link EngineBenchmark} in turn, each in a fresh JVM, and prints the ratio of their medians. */
public final class EngineRatio {
    private static final int ROUNDS = Integer.getInteger("rounds", 3);

    private EngineRatio() {}

    /** The arguments are JMH's own, such as {@code -p records=1000000}. */
    public static void main(String[] arguments) throws RunnerException, CommandLineOptionException {
        var given = new CommandLineOptions(arguments);
        var verified = new ArrayList<RunResult>();
        var unverified = new ArrayList<RunResult>();
        for (int round = 0; round < ROUNDS; round++) {
            verified.add(run(given, true));
            unverified.add(run(given, false));
        }
        System.out.printf(
                Locale.ROOT,
                "%nverified   %,.0f ops/s%nunverified %,.0f ops/s%nratio      %.2f%n"
                        + "worst delay from reply to final %d ms; fewest cells deferred %,d%n",
                median(verified),
                median(unverified),
                median(verified) / median(unverified),
                TimeUnit.NANOSECONDS.toMillis(
                        observed(verified, "worstDelayNanos").max().orElseThrow()),
                observed(verified, "deferredCells").min().orElseThrow());
    }

    private static RunResult run(CommandLineOptions given, boolean verified) throws RunnerException {
        return new Runner(new OptionsBuilder()
                        .parent(given)
                        .include(EngineBenchmark.class.getName())
                        .param("verified", Boolean.toString(verified))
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
