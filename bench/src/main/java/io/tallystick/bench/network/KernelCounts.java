package io.tallystick.bench.network;

import io.tallystick.bench.load.Details;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Linux's counts for the whole machine, which are a benchmark's own while nothing else runs. */
public record KernelCounts(long switches, long flushes) {
    /** The place of the completed flush requests in a line of /proc/diskstats. */
    private static final int FLUSHES = 18;

    public static KernelCounts now() {
        long switches = lines("stat")
                .filter(words -> words[0].equals("ctxt"))
                .mapToLong(words -> Long.parseLong(words[1]))
                .sum();
        long flushes = lines("diskstats")
                .filter(words -> words.length > FLUSHES)
                .mapToLong(words -> Long.parseLong(words[FLUSHES]))
                .sum();
        return new KernelCounts(switches, flushes);
    }

    private static Stream<String[]> lines(String file) {
        try {
            return Files.readAllLines(Path.of("/proc", file)).stream()
                    .map(line -> line.strip().split(" +", -1));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Shares what has been counted since these counts among the operations. */
    public Details since(long operations, double p99Micros, double p999Micros) {
        KernelCounts end = now();
        return new Details(
                p99Micros,
                p999Micros,
                (double) (end.switches - switches) / operations,
                (double) (end.flushes - flushes) / operations);
    }
}
