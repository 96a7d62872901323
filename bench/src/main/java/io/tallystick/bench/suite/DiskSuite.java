package io.tallystick.bench.suite;

import io.tallystick.bench.disk.DirectRocks;
import io.tallystick.bench.disk.DiskStore;
import io.tallystick.bench.disk.EncryptedNode;
import io.tallystick.bench.load.Sample;
import io.tallystick.bench.report.Report;
import io.tallystick.bench.report.Row;
import io.tallystick.bench.report.Target;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** Far more data than memory, encrypted and verified, against plain RocksDB. */
public record DiskSuite(Plan plan, Report report) {
    private static final long MEMORY_BYTES = 2L << 30;
    private static final int OVERWRITES = 5;
    private static final long CAPACITY_MEMORY_BYTES = 1L << 30;

    /** The node looks for dead pages every five seconds. */
    private static final Duration SETTLING = Duration.ofSeconds(12);

    /** 16 GB, unless the plan has other than ten million records. */
    private int records() {
        return plan.records() / 10 * 16;
    }

    public void reads() throws IOException {
        Path home = plan.scratch().resolve("ours");
        Path plain = plan.scratch().resolve("plain");
        int tenth = records() / 10;
        String size = size(records());
        try (var ours = new EncryptedNode(home, MEMORY_BYTES);
                var baseline = new DirectRocks(plain, MEMORY_BYTES)) {
            double loadSeconds = load(ours, 0, tenth);
            ours.run(tenth, 80, plan.warmUp());
            memory(ours, tenth, MEMORY_BYTES);
            loadSeconds += load(ours, tenth, records());
            String loading = "loading " + size + " in key order vs plain RocksDB";
            report.add(new Row(loading, loadSeconds, load(baseline, 0, records()), "s", Target.atMost(3)));
            for (DiskStore store : List.of(ours, baseline)) {
                store.run(records(), 100, plan.warmUp().multipliedBy(3));
            }
            for (int percent : List.of(100, 90, 80)) {
                Turns turns = Turns.alternate(
                        plan.turn().multipliedBy(4), List.of(reading(ours, percent), reading(baseline, percent)));
                String name = percent + "% uniform reads of " + size + " vs plain RocksDB";
                report.add(turns.throughput(name, Target.atLeast(0.6)));
            }
            double ourDisk = settledBytes(ours, home) / 1e9;
            double plainDisk = DiskStore.bytesOnDisk(plain) / 1e9;
            report.add(new Row("disk for " + size + " vs plain RocksDB", ourDisk, plainDisk, "GB", Target.atMost(1.5)));
            memory(ours, records(), MEMORY_BYTES);
            double restart = ours.restart().toMillis() / 1e3;
            report.add(new Row("restart on " + size + " vs loading, once", restart, loadSeconds, "s", Target.NONE));
            ours.run(records(), 80, plan.turn());
        }
    }

    /** Returns the seconds that it took. */
    private static double load(DiskStore store, int from, int to) {
        long start = System.nanoTime();
        store.write(IntStream.range(from, to).iterator());
        store.settle();
        return (System.nanoTime() - start) / 1e9;
    }

    private Turns.Contender reading(DiskStore store, int percent) {
        return time -> {
            Sample sample = store.run(records(), percent, time);
            store.settle();
            return sample;
        };
    }

    private void memory(EncryptedNode ours, int records, long settingBytes) throws IOException {
        String name = "peak memory with " + size(records) + " vs the setting";
        double peak = (double) (ours.peakResidentBytes() >> 20);
        report.add(new Row(name, peak, (double) (settingBytes >> 20), "MiB", Target.atMost(1)));
    }

    /** Fills a server in steps until it refuses a write, or has taken more than the target. */
    public void capacity() throws IOException {
        int step = plan.records() / 10;
        try (var ours = new EncryptedNode(plan.scratch().resolve("ours"), CAPACITY_MEMORY_BYTES)) {
            int stored = 0;
            while (stored < 22 * step
                    && ours.accepts(IntStream.range(stored, stored + step).iterator())) {
                stored += step;
            }
            ours.run(stored, 100, plan.warmUp());
            double memory = CAPACITY_MEMORY_BYTES / 1e9;
            report.add(new Row("data on RocksDB vs --memory 1g", stored / 1e6, memory, "GB", Target.atLeast(20)));
            memory(ours, stored, CAPACITY_MEMORY_BYTES);
        }
    }

    public void overwrites() throws IOException {
        Path home = plan.scratch().resolve("ours");
        int records = records() / 10;
        try (var ours = new EncryptedNode(home, MEMORY_BYTES)) {
            ours.write(IntStream.range(0, records).iterator());
            for (int pass = 0; pass < OVERWRITES; pass++) {
                // Writes every record once, a few neighbours at a time, scattered over all the store's files.
                int runs = records / 16;
                ours.write(IntStream.range(0, records)
                        .map(i -> i / 16 < runs ? (int) (i / 16 * 2_147_483_647L % runs) * 16 + i % 16 : i)
                        .iterator());
            }
            String name = "disk after overwriting " + size(records) + " five times vs the data";
            report.add(new Row(name, settledBytes(ours, home) / 1e9, records / 1e6, "GB", Target.atMost(2)));
            memory(ours, records, MEMORY_BYTES);
        }
    }

    private static long settledBytes(DiskStore store, Path home) {
        long bytes = DiskStore.bytesOnDisk(home);
        for (long before = 0; Math.abs(bytes - before) > before / 100; ) {
            before = bytes;
            LockSupport.parkNanos(SETTLING.toNanos());
            store.settle();
            bytes = DiskStore.bytesOnDisk(home);
        }
        return bytes;
    }

    private static String size(int records) {
        return BigDecimal.valueOf(records, 6).stripTrailingZeros().toPlainString() + " GB";
    }
}
