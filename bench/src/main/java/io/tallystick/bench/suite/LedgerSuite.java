package io.tallystick.bench.suite;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.bench.load.Mix;
import io.tallystick.bench.load.Operations;
import io.tallystick.bench.load.Sample;
import io.tallystick.bench.load.Skew;
import io.tallystick.bench.load.Worker;
import io.tallystick.bench.network.Crowd;
import io.tallystick.bench.network.Line;
import io.tallystick.bench.network.OneKeyLine;
import io.tallystick.bench.network.ServerProcess;
import io.tallystick.bench.network.TallyLine;
import io.tallystick.bench.report.Report;
import io.tallystick.bench.report.Row;
import io.tallystick.bench.report.Target;
import io.tallystick.client.Mode;
import io.tallystick.client.Period;
import io.tallystick.client.Range;
import io.tallystick.client.Snapshot;
import io.tallystick.client.Tallystick;
import io.tallystick.client.Watch;
import io.tallystick.node.home.Home;
import io.tallystick.owner.Owner;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.Keep;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.HdrHistogram.Histogram;

/** What history, snapshots and watches cost. A server that keeps every key takes turns with one that keeps none. */
public record LedgerSuite(Plan plan, Report report) {
    private static final int WATCHED_WRITES = 1000;
    private static final Duration WATCH_WITHIN = Duration.ofMillis(10);

    public void run() throws IOException {
        Path keptHome = plan.scratch().resolve("kept");
        Path plainHome = plan.scratch().resolve("plain");
        String kept = keptHome.resolve("client.conf").toString();
        String plain = plainHome.resolve("client.conf").toString();
        int records = plan.ycsbRecords();
        try (var keeping = ServerProcess.tallystick(keptHome);
                var other = ServerProcess.tallystick(plainHome);
                var ours = new Worker<>(NetworkSuite.CLIENT_HEAP_MEGABYTES, () -> new Crowd(records));
                var baseline = new Worker<>(NetworkSuite.CLIENT_HEAP_MEGABYTES, () -> new Crowd(records))) {
            var pair = new Pair(ours, baseline, List.of(keeping, other));
            pair.dial(
                    NetworkSuite.PIPELINES,
                    () -> new TallyLine(kept, Mode.DEFERRED),
                    () -> new TallyLine(plain, Mode.DEFERRED));
            ours.call(Crowd::load);
            baseline.call(Crowd::load);
            keepAll(keptHome, kept);
            report.add(compare(pair.under(Skew.ZIPF, Operations.BATCH))
                    .microsForEach("kept vs plain put, pipelined", Target.atMost(3)));
            underSnapshots(pair, plain);
            pair.dial(
                    NetworkSuite.BLOCKING_CLIENTS,
                    () -> new TallyLine(kept, Mode.ONLINE),
                    () -> new TallyLine(plain, Mode.ONLINE));
            report.add(compare(pair.under(Skew.ZIPF, 1))
                    .microsForEach("kept vs plain put, 64 online clients", Target.atMost(3)));
            asOf(pair, kept, records);
            watch(kept);
        }
    }

    /** Two crowds, each of which waits for the servers to be quiet. */
    private record Pair(Worker<Crowd> ours, Worker<Crowd> baseline, List<ServerProcess> servers) {
        void dial(int count, Line.Dialler forOurs, Line.Dialler forBaseline) throws IOException {
            ours.call(crowd -> crowd.dial(count, forOurs));
            baseline.call(crowd -> crowd.dial(count, forBaseline));
        }

        static Turns.Contender puts(Worker<Crowd> worker, Skew skew, int batch) {
            return time -> worker.call(crowd -> crowd.run(Mix.PUTS, skew, batch, time));
        }

        List<Turns.Contender> under(Skew skew, int batch) {
            return List.of(
                    puts(ours, skew, batch).whenQuiet(servers),
                    puts(baseline, skew, batch).whenQuiet(servers));
        }
    }

    private Turns compare(List<Turns.Contender> contenders) throws IOException {
        return Turns.warmUpAndAlternate(plan.warmUp(), plan.turn(), contenders);
    }

    private static void keepAll(Path home, String config) throws IOException {
        ClusterFile current = new Home(home).readClusterFile();
        ClusterFile next =
                Owner.read(new Home(home)).revise(current, List.of(new Keep(new byte[0], false)), current.clients());
        try (Tallystick client = Tallystick.open(Path.of(config))) {
            client.updateClusterFile(next.bytes());
        }
    }

    /** Each turn has a new snapshot, so that it pays for the first write of each key. */
    private void underSnapshots(Pair pair, String config) throws IOException {
        try (Tallystick reader =
                Tallystick.builder(Path.of(config)).mode(Mode.DEFERRED).open()) {
            for (Skew skew : List.of(Skew.ZIPF, Skew.UNIFORM)) {
                // Opening a snapshot makes the shard act for two seconds as it does for an online client, so both wait
                // that out.
                Turns.Contender without = time -> {
                    LockSupport.parkNanos(Math.min(time.toNanos(), TimeUnit.SECONDS.toNanos(2)));
                    return Pair.puts(pair.baseline, skew, Operations.BATCH).run(time);
                };
                Turns.Contender with = time -> {
                    try (Snapshot open = reader.snapshot(Range.all())) {
                        Sample sample = without.run(time);
                        // This throws if the snapshot has ended meanwhile, and so stopped costing anything.
                        open.scan(Range.all(), 1);
                        return sample;
                    }
                };
                report.add(compare(List.of(with.whenQuiet(pair.servers), without.whenQuiet(pair.servers)))
                        .throughput(
                                "puts under a snapshot vs none, " + (skew == Skew.ZIPF ? "Zipfian" : "uniform"),
                                Target.atLeast(0.6)));
            }
        }
    }

    private void asOf(Pair pair, String config, int versions) throws IOException {
        byte[] key = "balance".getBytes(UTF_8);
        Instant from;
        Instant to;
        try (Tallystick client =
                Tallystick.builder(Path.of(config)).mode(Mode.DEFERRED).open()) {
            for (int version = 0; version < versions; version++) {
                var unused = client.putAsync(key, Operations.word(version));
            }
            from = client.ledger()
                    .history(key, Period.all(), 1)
                    .value()
                    .changes()
                    .get(0)
                    .time();
            to = client.ledger()
                    .reverseHistory(key, Period.all(), 1)
                    .value()
                    .changes()
                    .get(0)
                    .time();
        }
        String name = "as-of get among " + Plan.label(versions) + " versions vs get, ";
        pair.dial(
                NetworkSuite.PIPELINES,
                () -> new OneKeyLine(config, Mode.DEFERRED, key, from, to),
                () -> new OneKeyLine(config, Mode.DEFERRED, key, to, to));
        report.add(
                compare(pair.under(Skew.ZIPF, Operations.BATCH)).microsForEach(name + "pipelined", Target.atMost(3)));
        pair.dial(
                1,
                () -> new OneKeyLine(config, Mode.ONLINE, key, from, to),
                () -> new OneKeyLine(config, Mode.ONLINE, key, to, to));
        report.add(compare(pair.under(Skew.ZIPF, 1)).microsForEach(name + "one online client", Target.atMost(3)));
    }

    /** Times from the return of an online put, when it is final, until another client's watch has given the change. */
    private void watch(String config) throws IOException {
        var delays = new Histogram(3);
        ExecutorService watcher = Executors.newSingleThreadExecutor();
        try (Tallystick writer = Tallystick.open(Path.of(config));
                Tallystick reader = Tallystick.open(Path.of(config));
                Watch watch = reader.ledger().watch(Range.prefix("watched"))) {
            for (int write = -WATCHED_WRITES; write < WATCHED_WRITES; write++) {
                CompletableFuture<Long> heard = CompletableFuture.supplyAsync(() -> hear(watch), watcher);
                // The watch is idle by the time of the write, so it depends on the wake-up.
                LockSupport.parkNanos(plan.turn().toNanos() / 400);
                writer.put("watched", "now");
                long finalAt = System.nanoTime();
                long delay = Math.max(0, heard.join() - finalAt);
                if (write >= 0) {
                    delays.recordValue(delay);
                }
            }
        } finally {
            watcher.shutdown();
        }
        double allowed = (double) WATCH_WITHIN.toMillis();
        report.add(new Row(
                "a watch hears of a final change, median",
                delays.getValueAtPercentile(50) / 1e6,
                allowed,
                "ms",
                Target.atMost(1)));
        report.add(new Row(
                "the same, 99th percentile", delays.getValueAtPercentile(99) / 1e6, allowed, "ms", Target.atMost(1)));
    }

    private static long hear(Watch watch) {
        if (watch.poll(2, Duration.ofSeconds(30)).size() != 1) {
            throw new IllegalStateException("a watch did not give exactly one change");
        }
        return System.nanoTime();
    }
}
