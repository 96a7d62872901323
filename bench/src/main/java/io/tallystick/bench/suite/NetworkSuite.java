package io.tallystick.bench.suite;

import io.tallystick.bench.load.Mix;
import io.tallystick.bench.load.Operations;
import io.tallystick.bench.load.Worker;
import io.tallystick.bench.network.Crowd;
import io.tallystick.bench.network.RedisHashes;
import io.tallystick.bench.network.RedisLine;
import io.tallystick.bench.network.ServerProcess;
import io.tallystick.bench.network.StockYcsb;
import io.tallystick.bench.network.TallyLine;
import io.tallystick.bench.report.Report;
import io.tallystick.bench.report.Row;
import io.tallystick.bench.report.Target;
import io.tallystick.client.Mode;
import io.tallystick.ycsb.TallystickBinding;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A real server against Redis, both syncing each write before its reply. Clients and servers share the machine. */
public record NetworkSuite(Plan plan, Report report) {
    static final int PIPELINES = 8;
    static final int CLIENT_HEAP_MEGABYTES = 1 << 10;
    static final int BLOCKING_CLIENTS = 64;

    /** Our server and Redis, each on an empty directory. */
    private static final class Servers implements Closeable {
        final int port = ServerProcess.freePort();
        final String config;
        final ServerProcess ours;
        final ServerProcess redis;

        Servers(Path directory) throws IOException {
            config = directory.resolve("home/client.conf").toString();
            ours = ServerProcess.tallystick(directory.resolve("home"));
            redis = ServerProcess.redis(directory.resolve("redis"), port);
        }

        Turns.Contender quietly(Turns.Contender contender) {
            return contender.whenQuiet(List.of(ours, redis));
        }

        @Override
        public void close() {
            ours.close();
            redis.close();
        }
    }

    /** The same number of connections to each server. */
    private record Crowds(Servers servers, Worker<Crowd> ours, Worker<Crowd> redis) {
        void dial(int count, Mode mode) throws IOException {
            String config = servers.config;
            int port = servers.port;
            ours.call(crowd -> crowd.dial(count, () -> new TallyLine(config, mode)));
            redis.call(crowd -> crowd.dial(count, () -> new RedisLine(port)));
        }

        List<Turns.Contender> under(Mix mix, int batch) {
            return Stream.of(ours, redis)
                    .map(worker -> servers.quietly(time -> worker.call(crowd -> crowd.run(mix, batch, time))))
                    .toList();
        }
    }

    public void smallRecords() throws IOException {
        int records = plan.records();
        try (var servers = new Servers(plan.scratch().resolve("network"));
                var ours = new Worker<>(CLIENT_HEAP_MEGABYTES, () -> new Crowd(records));
                var redis = new Worker<>(CLIENT_HEAP_MEGABYTES, () -> new Crowd(records))) {
            var crowds = new Crowds(servers, ours, redis);
            crowds.dial(PIPELINES, Mode.DEFERRED);
            ours.call(Crowd::load);
            redis.call(Crowd::load);
            for (Mix mix : plan.mixes()) {
                Turns turns = compare(mix, crowds.under(mix, Operations.BATCH));
                report.add(turns.throughput("pipelined " + mix + " vs Redis", Target.atLeast(2)));
                if (mix == plan.mixes().get(0)) {
                    double ourBytes = (double) servers.ours.residentBytes() / records;
                    double redisBytes = (double) servers.redis.residentBytes() / records;
                    String name = "memory for a record vs Redis";
                    report.add(new Row(name, ourBytes, redisBytes, "bytes", Target.atMost(0.8)));
                }
            }

            besideAnOnlineClient(servers, ours);
            online(crowds);
        }
    }

    private void besideAnOnlineClient(Servers servers, Worker<Crowd> pipelines) throws IOException {
        String config = servers.config;
        int records = plan.records();
        try (var online = new Worker<>(CLIENT_HEAP_MEGABYTES, () -> new Crowd(records))) {
            online.call(crowd -> crowd.dial(1, () -> new TallyLine(config, Mode.ONLINE)));
            for (Mix mix : plan.mixes()) {
                Turns.Contender alone = time -> pipelines.call(crowd -> crowd.run(mix, Operations.BATCH, time));
                Turns.Contender beside = time -> {
                    online.call(crowd -> crowd.start(mix));
                    try {
                        return alone.run(time);
                    } finally {
                        online.call(Crowd::stop);
                    }
                };
                // The deferred set shrinks for an online client and grows again after it, so each turn has a run-up.
                List<Turns.Contender> contenders = List.of(
                        beside.after(plan.turn().dividedBy(2)),
                        alone.after(plan.turn().multipliedBy(2)));
                plan.warm(beside, plan.turn());
                String name = "pipelined " + mix + " beside one online client vs without";
                report.add(Turns.alternate(plan.turn(), contenders).throughput(name, Target.atLeast(0.7)));
            }
        }
    }

    private void online(Crowds crowds) throws IOException {
        // One client goes first, which leaves the compilers a core to do their work on.
        crowds.dial(1, Mode.ONLINE);
        Turns puts = Turns.warmUpAndAlternate(plan, plan.turn(), crowds.under(Mix.PUTS, 1));
        report.add(puts.latency("median latency of an online put vs Redis", Target.atMost(1.7)));
        crowds.dial(BLOCKING_CLIENTS, Mode.ONLINE);
        for (Mix mix : plan.mixes()) {
            Turns turns = Turns.warmUpAndAlternate(plan, plan.turn(), crowds.under(mix, 1));
            report.add(turns.calls("online " + mix + ", 64 clients vs Redis", Target.atLeast(0.7)));
        }
        // A Jedis connection cannot be shared, so Redis keeps its 64.
        String config = crowds.servers.config;
        crowds.ours.call(crowd -> crowd.share(BLOCKING_CLIENTS, () -> new TallyLine(config, Mode.ONLINE)));
        for (Mix mix : plan.mixes()) {
            Turns turns = Turns.warmUpAndAlternate(plan, plan.turn(), crowds.under(mix, 1));
            report.add(turns.calls("online " + mix + ", 64 threads on one client vs Redis", Target.atLeast(1)));
        }
    }

    public void ycsb() throws IOException {
        try (var servers = new Servers(plan.scratch().resolve("ycsb"));
                var ours = ycsbWorker(TallystickBinding.class.getName(), "tallystick.config", servers.config);
                var redis = ycsbWorker(RedisHashes.class.getName(), "redis.port", Integer.toString(servers.port))) {
            ours.call(StockYcsb::load);
            redis.call(StockYcsb::load);
            for (Mix mix : List.of(Mix.A, Mix.C)) {
                List<Turns.Contender> contenders = Stream.of(ours, redis)
                        .map(worker -> servers.quietly(time -> worker.call(ycsb -> ycsb.run(mix, time))))
                        .toList();
                Target target = Target.atLeast(mix == Mix.A ? 1 : 1.2);
                report.add(compare(mix, contenders).throughput("stock YCSB " + mix + " vs Redis hashes", target));
            }
        }
    }

    private Worker<StockYcsb> ycsbWorker(String binding, String setting, String value) throws IOException {
        int records = plan.ycsbRecords();
        return new Worker<>(CLIENT_HEAP_MEGABYTES, () -> new StockYcsb(binding, records, setting, value));
    }

    private Turns compare(Mix mix, List<Turns.Contender> contenders) throws IOException {
        return Turns.warmUpAndAlternate(plan, plan.warmUp(mix), contenders);
    }
}
