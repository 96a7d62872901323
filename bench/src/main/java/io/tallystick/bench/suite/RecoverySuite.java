package io.tallystick.bench.suite;

import io.tallystick.bench.load.Mix;
import io.tallystick.bench.load.Operations;
import io.tallystick.bench.load.Sample;
import io.tallystick.bench.load.Worker;
import io.tallystick.bench.network.Crowd;
import io.tallystick.bench.network.ServerProcess;
import io.tallystick.bench.network.TallyLine;
import io.tallystick.bench.report.Report;
import io.tallystick.bench.report.Row;
import io.tallystick.bench.report.Target;
import io.tallystick.client.Mode;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** What checkpoints and restarts cost a real server. */
public record RecoverySuite(Plan plan, Report report) {
    private static final long SAMPLE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    /** Medians of the time from launch to {@code ready}, and of the most memory that took. */
    private record Restart(double seconds, double megabytes) {}

    /** The operations a second while a checkpoint was being written, and since the one before. */
    private record Cycle(double during, double before) implements Serializable {}

    public void run() throws IOException {
        Path small = plan.scratch().resolve("small");
        try (var server = ServerProcess.tallystick(small)) {
            load(small, plan.records() / 10);
            server.stop();
        }
        Path large = plan.scratch().resolve("large");
        double loadSeconds;
        double afterKill;
        try (var server = ServerProcess.tallystick(large)) {
            loadSeconds = load(large, plan.records());
        }
        long start = System.nanoTime();
        try (var server = ServerProcess.tallystick(large)) {
            afterKill = (System.nanoTime() - start) / 1e9;
            measureCheckpoints(large);
            server.stop();
        }

        Restart tenth = restart(small);
        Restart whole = restart(large);
        String size = Plan.label(plan.records());
        String scale = " of " + size + " records vs " + Plan.label(plan.records() / 10);
        report.add(new Row(
                "restart of " + size + " records vs loading them", whole.seconds, loadSeconds, "s", Target.atMost(1)));
        report.add(new Row("restart after SIGKILL vs loading, once", afterKill, loadSeconds, "s", Target.atMost(1)));
        report.add(new Row("restart time" + scale, whole.seconds, tenth.seconds, "s", Target.atMost(12)));
        report.add(new Row("restart memory" + scale, whole.megabytes, tenth.megabytes, "MB", Target.atMost(12)));
    }

    /** Returns the seconds that it took. */
    private static double load(Path home, int records) throws IOException {
        try (var crowd = crowd(home, records)) {
            return crowd.call(Crowd::load).nanos() / 1e9;
        }
    }

    private void measureCheckpoints(Path home) throws IOException {
        String draft = home.resolve("data/shard-0/checkpoint.new").toString();
        Duration warmUp = plan.warmUp();
        int count = plan.restarts();
        try (var crowd = crowd(home, plan.records())) {
            crowd.call(clients -> clients.run(Mix.A, Operations.BATCH, warmUp));
            List<Cycle> cycles = crowd.call(clients -> watchCheckpoints(clients, Path.of(draft), count));
            double during = Turns.median(cycles, Cycle::during);
            double before = Turns.median(cycles, Cycle::before);
            String name = "pipelined A during a checkpoint vs between them";
            report.add(new Row(name, during, before, "ops/s", Target.atLeast(0.7)));
        }
    }

    private static Worker<Crowd> crowd(Path home, int records) throws IOException {
        String config = home.resolve("client.conf").toString();
        var worker = new Worker<>(NetworkSuite.CLIENT_HEAP_MEGABYTES, () -> new Crowd(records));
        worker.call(crowd -> crowd.dial(NetworkSuite.PIPELINES, () -> new TallyLine(config, Mode.DEFERRED)));
        return worker;
    }

    private Restart restart(Path home) throws IOException {
        var restarts = new ArrayList<Restart>();
        for (int round = 0; round < plan.restarts(); round++) {
            long start = System.nanoTime();
            try (var server = ServerProcess.tallystick(home)) {
                restarts.add(new Restart((System.nanoTime() - start) / 1e9, server.peakResidentBytes() / 1e6));
            }
        }
        return new Restart(Turns.median(restarts, Restart::seconds), Turns.median(restarts, Restart::megabytes));
    }

    /** Keeps the load on until the server has taken some checkpoints by itself. The draft exists while it takes one. */
    @SuppressWarnings("NonApiType") // It must be serializable.
    private static ArrayList<Cycle> watchCheckpoints(Crowd crowd, Path draft, int count) {
        var running = new AtomicBoolean(true);
        CompletableFuture<Sample> load = CompletableFuture.supplyAsync(
                () -> crowd.runWhile(Mix.A, Operations.BATCH, running::get), task -> new Thread(task).start());
        var cycles = new ArrayList<Cycle>();
        rateWhile(crowd, load, () -> crowd.operations() == 0 || Files.exists(draft));
        while (cycles.size() < count) {
            double before = rateWhile(crowd, load, () -> !Files.exists(draft));
            cycles.add(new Cycle(rateWhile(crowd, load, () -> Files.exists(draft)), before));
        }
        running.set(false);
        load.join();
        return cycles;
    }

    private static double rateWhile(Crowd crowd, CompletableFuture<Sample> load, BooleanSupplier phase) {
        long start = System.nanoTime();
        long operations = crowd.operations();
        do {
            LockSupport.parkNanos(SAMPLE_NANOS);
        } while (phase.getAsBoolean() && !load.isDone());
        return (crowd.operations() - operations) * 1e9 / (System.nanoTime() - start);
    }
}
