package io.tallystick.tests.soak;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What processes and directories take, over time. It reads Linux's {@code /proc}. */
final class Footprints {
    private final Map<String, List<Long>> series = new TreeMap<>();

    void sample(String name, long pid) throws IOException {
        Path process = Path.of("/proc", Long.toString(pid));
        String status = Files.readString(process.resolve("status"));
        add(name + " memory, MiB", Long.parseLong(status.replaceFirst("(?s).*VmRSS:\\s*(\\d+).*", "$1")) >> 10);
        add(name + " threads", Long.parseLong(status.replaceFirst("(?s).*Threads:\\s*(\\d+).*", "$1")));
        add(name + " open files", process.resolve("fd").toFile().list().length);
    }

    void sampleDisk(String name, Path root) {
        add(name + " disk, MiB", size(root.toFile()) >> 20);
    }

    /** Files come and go meanwhile, and one that has gone counts for nothing. */
    private static long size(File file) {
        File[] inside = file.listFiles();
        return inside == null
                ? file.length()
                : Stream.of(inside).mapToLong(Footprints::size).sum();
    }

    private void add(String name, long value) {
        series.computeIfAbsent(name, unused -> new ArrayList<>()).add(value);
    }

    /** The first third warms up. Steady growth from nothing would put the last third two thirds above the second. */
    void assertFlat() {
        series.forEach((name, values) ->
                assertThat((double) median(values, 2)).as(name).isLessThanOrEqualTo(1.15 * median(values, 1)));
    }

    String latest() {
        var line = new StringJoiner("; ");
        series.forEach((name, values) -> line.add(name + " " + values.get(values.size() - 1)));
        return line.toString();
    }

    /** Logs and checkpoints rise and fall, so a peak would say more about chance than about growth. */
    private static long median(List<Long> values, int third) {
        List<Long> sorted = values.subList(third * values.size() / 3, (third + 1) * values.size() / 3).stream()
                .sorted()
                .toList();
        return sorted.get(sorted.size() / 2);
    }

    /** The median in each third, and the peak. */
    @Override
    public String toString() {
        var table = new StringJoiner("\n");
        series.forEach((name, values) -> table.add("| %s | %s | %s | %s | %s |"
                .formatted(name, median(values, 0), median(values, 1), median(values, 2), Collections.max(values))));
        return table.toString();
    }
}
