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
    private static final int BLOCKING_CLIENTS = 64;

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
                compare("pipelined " + mix + " vs Redis", mix, crowds.under(mix, Operations.BATCH), 1.0);
                if (mix == plan.mixes().get(0)) {
                    double ourBytes = (double) servers.ours.residentBytes() / records;
                    double redisBytes = (double) servers.redis.residentBytes() / records;
                    String name = "memory for a record vs Redis";
                    report.add(new Row(name, ourBytes, redisBytes, "bytes", Target.atMost(0.8)));
                }
            }

            // One client goes first, which leaves the compilers a core to do their work on.
            crowds.dial(1, Mode.ONLINE);
            Turns turns = Turns.warmUpAndAlternate(plan.warmUp(), plan.turn(), crowds.under(Mix.PUTS, 1));
            report.add(turns.latency("median latency of an online put vs Redis", Target.atMost(3)));

            crowds.dial(BLOCKING_CLIENTS, Mode.ONLINE);
            for (Mix mix : plan.mixes()) {
                compare("online " + mix + ", 64 clients vs Redis", mix, crowds.under(mix, 1), 0.5);
            }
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
                compare("stock YCSB " + mix + " vs Redis hashes", Mix.A, contenders, 0.8);
            }
        }
    }

    private Worker<StockYcsb> ycsbWorker(String binding, String setting, String value) throws IOException {
        int records = plan.ycsbRecords();
        return new Worker<>(CLIENT_HEAP_MEGABYTES, () -> new StockYcsb(binding, records, setting, value));
    }

    private void compare(String name, Mix warmingLike, List<Turns.Contender> contenders, double target)
            throws IOException {
        Turns turns = Turns.warmUpAndAlternate(
                plan.warmUp(warmingLike).multipliedBy(3).dividedBy(2), plan.turn(), contenders);
        report.add(turns.throughput(name, Target.atLeast(target)));
    }
}
