package io.tallystick.bench.suite;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.bench.load.Mix;
import io.tallystick.bench.load.Sample;
import io.tallystick.bench.load.Worker;
import io.tallystick.bench.network.Crowd;
import io.tallystick.bench.network.ServerProcess;
import io.tallystick.bench.network.TransferLine;
import io.tallystick.bench.network.TransferLine.Accounts;
import io.tallystick.bench.report.Report;
import io.tallystick.bench.report.Row;
import io.tallystick.bench.report.Target;
import io.tallystick.client.Tallystick;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** Transfers across two shards against transfers on one, on a single server of four shards. */
public record TransferSuite(Plan plan, Report report) {
    private static final int SHARDS = 4;
    private static final int HOT_ACCOUNTS = 10;
    private static final int FEW_CLIENTS = 4;

    public void run() throws IOException {
        Path home = plan.scratch().resolve("home");
        String config = home.resolve("client.conf").toString();
        try (var server = ServerProcess.tallystick(home, "--shards", Integer.toString(SHARDS));
                Tallystick client = Tallystick.open(Path.of(config));
                var ours = new Worker<>(NetworkSuite.CLIENT_HEAP_MEGABYTES, () -> new Crowd(HOT_ACCOUNTS));
                var baseline = new Worker<>(NetworkSuite.CLIENT_HEAP_MEGABYTES, () -> new Crowd(HOT_ACCOUNTS))) {
            List<Turns.Contender> both = List.of(
                    turnOf(ours).whenQuiet(List.of(server)), turnOf(baseline).whenQuiet(List.of(server)));
            int clients = NetworkSuite.BLOCKING_CLIENTS;

            var across = new Accounts(tags(client, "cold", SHARDS), plan.ycsbRecords() / 10 / SHARDS, true);
            TransferLine.open(client, across);
            dial(ours, clients, config, across);
            dial(baseline, clients, config, new Accounts(across.tags(), across.inEachGroup(), false));
            Turns turns = Turns.warmUpAndAlternate(plan, plan.warmUp(), both);
            report.add(turns.calls("transfers across two shards vs on one", Target.atLeast(0.4)));
            report.add(turns.latency("median latency of those", Target.atMost(2.5)));

            var hot = new Accounts(tags(client, "hot", HOT_ACCOUNTS), 1, true);
            var hotOnOne = new Accounts(List.of("hot"), HOT_ACCOUNTS, false);
            TransferLine.open(client, hot);
            TransferLine.open(client, hotOnOne);
            dial(ours, clients, config, hot);
            dial(baseline, clients, config, hotOnOne);
            report.add(Turns.warmUpAndAlternate(plan, plan.turn(), both)
                    .calls("ten hot accounts on four shards vs on one", Target.NONE));
            report.add(new Row(
                    "commits for each of those transfers", attempts(ours), attempts(baseline), "commits", Target.NONE));

            dial(baseline, FEW_CLIENTS, config, hot);
            report.add(Turns.warmUpAndAlternate(plan, plan.turn(), both)
                    .calls("ten hot accounts on four shards, 64 clients vs 4", Target.atLeast(0.5)));
        }
    }

    /** Tags that go round the shards. */
    private static List<String> tags(Tallystick client, String prefix, int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> IntStream.iterate(0, n -> n + 1)
                        .mapToObj(n -> prefix + i + "." + n)
                        .filter(tag -> client.shardOf(tag.getBytes(UTF_8)) == i % SHARDS)
                        .findFirst()
                        .orElseThrow())
                .toList();
    }

    private static void dial(Worker<Crowd> worker, int clients, String config, Accounts accounts) throws IOException {
        worker.call(crowd -> crowd.dial(clients, () -> new TransferLine(config, accounts)));
    }

    private static Turns.Contender turnOf(Worker<Crowd> worker) {
        return time -> worker.call(crowd -> crowd.run(Mix.PUTS, 1, time));
    }

    private double attempts(Worker<Crowd> worker) throws IOException {
        worker.call(crowd -> TransferLine.takeAttempts());
        Sample turn = turnOf(worker).run(plan.turn());
        return worker.call(crowd -> (double) TransferLine.takeAttempts()) / turn.operations();
    }
}
