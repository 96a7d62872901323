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
import io.tallystick.node.home.Home;
import io.tallystick.owner.cluster.Admin;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Other ways to deploy a shard, against one node with its verifier embedded. Servers and clients share the machine. */
public record DeploymentSuite(Plan plan, Report report) {
    private static final double FAILOVER_SECONDS = 10;

    /** The verifier in a process of its own, with a 96 MiB heap. */
    public void process() throws IOException {
        Path apart = plan.scratch().resolve("process");
        Path embedded = plan.scratch().resolve("embedded");
        String[] options = {"--placement", "process", "--verifier-heap", "96m"};
        try (var ours = new Side(ServerProcess.tallystick(apart, options), apart, plan.records());
                var baseline = new Side(ServerProcess.tallystick(embedded), embedded, plan.records())) {
            for (Mix mix : plan.mixes()) {
                Turns turns = alternate(ours, baseline, mix, Operations.BATCH);
                report.add(
                        turns.throughput("pipelined " + mix + ", process placement vs embedded", Target.atLeast(0.7)));
            }
            ours.dial(NetworkSuite.BLOCKING_CLIENTS, Mode.ONLINE);
            baseline.dial(NetworkSuite.BLOCKING_CLIENTS, Mode.ONLINE);
            Turns turns = alternate(ours, baseline, plan.mixes().get(0), 1);
            String name = "online " + plan.mixes().get(0) + ", 64 clients, process placement vs embedded";
            report.add(turns.calls(name, Target.atLeast(0.6)));
        }
    }

    /** Three replicas. */
    public void cluster() throws IOException {
        int records = plan.ycsbRecords();
        Path three = plan.scratch().resolve("three");
        Path one = plan.scratch().resolve("one");
        try (var ours = new Side(ServerProcess.cluster(three, 1), three, records);
                var baseline = new Side(ServerProcess.tallystick(one), one, records)) {
            for (Mix mix : plan.mixes()) {
                Turns turns = alternate(ours, baseline, mix, Operations.BATCH);
                String name = "pipelined " + mix + ", three replicas vs one node";
                report.add(turns.throughput(name, Target.atLeast(mix == Mix.A ? 0.33 : 0.25)));
                if (mix == Mix.A) {
                    report.add(ours.cpuAgainst(baseline, "the servers' processor time for each of those"));
                }
            }
            ours.dial(1, Mode.ONLINE);
            baseline.dial(1, Mode.ONLINE);
            Turns turns = alternate(ours, baseline, Mix.PUTS, 1);
            report.add(turns.latency("median latency of an online put, three replicas vs one node", Target.NONE));
            report.add(ours.cpuAgainst(baseline, "the servers' processor time for each of those puts"));
            String name = "first final write after SIGKILL of the leader vs 10 s, once";
            report.add(new Row(name, failover(new Home(three)), FAILOVER_SECONDS, "s", Target.atMost(1)));
        }
    }

    /** Warms both up, and has them take turns. */
    private Turns alternate(Side ours, Side baseline, Mix mix, int batch) throws IOException {
        for (Side side : List.of(ours, baseline)) {
            plan.warm(side.under(mix, batch), plan.warmUp(mix));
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
            int leader = admin.view().leader(0).orElseThrow(() -> new IOException("the cluster has no leader"));
            String pid = Files.readString(home.node(leader).pidFile()).strip();
            ProcessHandle process = ProcessHandle.of(Long.parseLong(pid)).orElseThrow();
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

    /** One of our servers, its clients, and the processor time of its turns, including background work after each turn. */
    private static final class Side implements Closeable {
        private final ServerProcess server;
        private final Worker<Crowd> crowd;
        private final String config;

        private long operations;
        private Duration cpu = Duration.ZERO;

        /** Loads the server through pipelined clients, and closes it with itself. */
        Side(ServerProcess server, Path home, int records) throws IOException {
            this.server = server;

            this.config = home.resolve("client.conf").toString();
            this.crowd = new Worker<>(NetworkSuite.CLIENT_HEAP_MEGABYTES, () -> new Crowd(records));
            dial(NetworkSuite.PIPELINES, Mode.DEFERRED);
            crowd.call(Crowd::load);
            server.awaitQuiet();
        }

        void dial(int count, Mode mode) throws IOException {
            String file = config;
            crowd.call(clients -> clients.dial(count, () -> new TallyLine(file, mode)));
        }

        private Turns.Contender under(Mix mix, int batch) {
            return time -> {
                Duration before = server.cpuTime();
                Sample sample = crowd.call(clients -> clients.run(mix, batch, time));
                server.awaitQuiet();
                cpu = cpu.plus(server.cpuTime().minus(before));
                operations += sample.operations();
                return sample;
            };
        }

        Row cpuAgainst(Side baseline, String name) {
            return new Row(name, cpuMicrosEach(), baseline.cpuMicrosEach(), "us", Target.NONE);
        }

        private double cpuMicrosEach() {
            return cpu.toNanos() / 1e3 / operations;
        }

        @Override
        public void close() throws IOException {
            try (server) {
                crowd.close();
            }
        }
    }
}
