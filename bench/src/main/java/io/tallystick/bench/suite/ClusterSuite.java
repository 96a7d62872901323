package io.tallystick.bench.suite;

import io.tallystick.bench.load.Mix;
import io.tallystick.bench.load.Operations;
import io.tallystick.bench.network.ServerProcess;
import io.tallystick.bench.report.Report;
import io.tallystick.bench.report.Row;
import io.tallystick.bench.report.Target;
import io.tallystick.client.Mode;
import io.tallystick.client.OutcomeUnknownException;
import io.tallystick.client.Tallystick;
import io.tallystick.node.home.Home;
import io.tallystick.owner.cluster.Admin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** One shard on three replicas against one shard on one node. All the servers and their clients share the machine. */
public record ClusterSuite(Plan plan, Report report) {
    private static final double FAILOVER_SECONDS = 10;

    public void run() throws IOException {
        int records = plan.ycsbRecords();
        Path three = plan.scratch().resolve("three");
        Path one = plan.scratch().resolve("one");
        try (var ours = new Side(ServerProcess.cluster(three, 1), 3, three, records);
                var baseline = new Side(ServerProcess.tallystick(one), 1, one, records)) {
            for (Mix mix : plan.mixes()) {
                Turns turns = Side.alternate(plan, ours, baseline, mix, Operations.BATCH);
                String name = "pipelined " + mix + ", three replicas vs one node";
                report.add(turns.throughput(name, Target.atLeast(0.25)));
                if (mix == Mix.A) {
                    report.add(ours.cpuAgainst(baseline, "the servers' processor time for each of those"));
                }
            }
            ours.dial(1, Mode.ONLINE);
            baseline.dial(1, Mode.ONLINE);
            Turns turns = Side.alternate(plan, ours, baseline, Mix.PUTS, 1);
            report.add(turns.latency("median latency of an online put, three replicas vs one node", Target.NONE));
            report.add(ours.cpuAgainst(baseline, "the servers' processor time for each of those puts"));
            report.add(new Row(
                    "first final write after SIGKILL of the leader vs 10 s, once",
                    failover(new Home(three)),
                    FAILOVER_SECONDS,
                    "s",
                    Target.atMost(1)));
        }
    }

    /** Returns the seconds that it took. */
    private static double failover(Home home) throws IOException {
        try (var admin = new Admin(home);
                Tallystick client = Tallystick.open(home.clientConfig())) {
            client.put("failover", "before");
            int leader = admin.view().leader(0).orElseThrow(() -> new IOException("the cluster has no leader"));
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
