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
import io.tallystick.client.OutcomeUnknownException;
import io.tallystick.client.Tallystick;
import io.tallystick.node.Home;
import io.tallystick.node.admin.Admin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** One shard on three replicas against one shard on one node. All the servers and their clients share the machine. */
public record ClusterSuite(Plan plan, Report report) {
    private static final double FAILOVER_SECONDS = 10;

    /** A server, its clients, and what its turns have cost it, including the work that went on after each. */
    private static final class Side {
        final ServerProcess server;
        final Worker<Crowd> crowd;
        final String config;
        long operations;
        Duration cpu = Duration.ZERO;

        Side(ServerProcess server, Worker<Crowd> crowd, Path home) {
            this.server = server;
            this.crowd = crowd;
            this.config = home.resolve("client.conf").toString();
        }

        void dial(int count, Mode mode) throws IOException {
            String file = config;
            crowd.call(clients -> clients.dial(count, () -> new TallyLine(file, mode)));
        }

        Turns.Contender under(Mix mix, int batch) {
            return time -> {
                Duration before = server.cpuTime();
                Sample sample = crowd.call(clients -> clients.run(mix, batch, time));
                server.awaitQuiet();
                cpu = cpu.plus(server.cpuTime().minus(before));
                operations += sample.operations();
                return sample;
            };
        }

        double cpuMicrosEach() {
            return cpu.toNanos() / 1e3 / operations;
        }
    }

    public void run() throws IOException {
        int records = plan.ycsbRecords();
        Path three = plan.scratch().resolve("three");
        Path one = plan.scratch().resolve("one");
        try (var cluster = ServerProcess.cluster(three, 1);
                var node = ServerProcess.tallystick(one);
                var clusters = new Worker<>(NetworkSuite.CLIENT_HEAP_MEGABYTES, () -> new Crowd(records));
                var nodes = new Worker<>(NetworkSuite.CLIENT_HEAP_MEGABYTES, () -> new Crowd(records))) {
            var ours = new Side(cluster, clusters, three);
            var baseline = new Side(node, nodes, one);
            for (Side side : List.of(ours, baseline)) {
                side.dial(NetworkSuite.PIPELINES, Mode.DEFERRED);
                side.crowd.call(Crowd::load);
            }
            for (Mix mix : plan.mixes()) {
                List<Turns> turns = alternate(ours, baseline, mix, Operations.BATCH);
                String name = "pipelined " + mix + ", three replicas vs one node";
                report.add(turns.get(0).against(turns.get(1), name, Target.atLeast(0.25)));
                if (mix == Mix.A) {
                    report.add(new Row(
                            "the servers' processor time for each of those",
                            ours.cpuMicrosEach(),
                            baseline.cpuMicrosEach(),
                            "us",
                            Target.NONE));
                }
            }
            for (Side side : List.of(ours, baseline)) {
                side.dial(1, Mode.ONLINE);
            }
            List<Turns> turns = alternate(ours, baseline, Mix.PUTS, 1);
            report.add(new Row(
                    "median latency of an online put, three replicas vs one node",
                    turns.get(0).median(Sample::medianNanos) / 1e3,
                    turns.get(1).median(Sample::medianNanos) / 1e3,
                    "us",
                    Target.NONE));
            report.add(new Row(
                    "the servers' processor time for each of those puts",
                    ours.cpuMicrosEach(),
                    baseline.cpuMicrosEach(),
                    "us",
                    Target.NONE));
            report.add(new Row(
                    "first final write after SIGKILL of the leader vs 10 s, once",
                    failover(new Home(three)),
                    FAILOVER_SECONDS,
                    "s",
                    Target.atMost(1)));
        }
    }

    private List<Turns> alternate(Side ours, Side baseline, Mix mix, int batch) throws IOException {
        for (Side side : List.of(ours, baseline)) {
            // Three servers compile their code on the cores that one has to itself.
            side.under(mix, batch).run(plan.warmUp(mix).multipliedBy(side == ours ? 3 : 1));
            side.operations = 0;
            side.cpu = Duration.ZERO;
        }
        return Turns.alternate(plan.turn(), List.of(ours.under(mix, batch), baseline.under(mix, batch)));
    }

    /** Returns the seconds that it took. */
    private static double failover(Home home) throws IOException {
        try (var admin = new Admin(home);
                Tallystick client = Tallystick.open(home.clientConfig())) {
            client.put("failover", "before");
            int leader = admin.census().leader(0).orElseThrow(() -> new IOException("the cluster has no leader"));
            ProcessHandle process = ProcessHandle.of(Long.parseLong(
                            Files.readString(home.node(leader).pidFile()).strip()))
                    .orElseThrow();
            long start = System.nanoTime();
            process.destroyForcibly();
            process.onExit().join();
            try {
                client.put("failover", "after");
            } catch (OutcomeUnknownException sentToTheDead) {
                client.put("failover", "after");
            }
            return (System.nanoTime() - start) / 1e9;
        }
    }
}
