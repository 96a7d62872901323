package io.tallystick.bench.suite;

import io.tallystick.bench.load.Sample;
import io.tallystick.bench.network.ServerProcess;
import io.tallystick.bench.report.Report;
import io.tallystick.bench.report.Target;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.params.ZRangeParams;

/** One client's commands on the gateway's collections of a million members, against the same commands on collections of a thousand. */
public record CollectionSuite(Plan plan, Report report) {
    private static final int FEW = 1000;

    /** A cost that grows with the logarithm of the size doubles from a thousand to a million. */
    private static final Target LOGARITHMIC = Target.atMost(2);

    /** A list, a set and a sorted set of the numbers below {@code size}. Each number is its own score. */
    private record Filled(Jedis redis, int size) {
        Filled fill() {
            for (int first = 0; first < size; first += FEW) {
                List<String> members = IntStream.range(first, first + FEW)
                        .mapToObj(Integer::toString)
                        .toList();
                redis.rpush(key("list"), members.toArray(String[]::new));
                redis.sadd(key("set"), members.toArray(String[]::new));
                redis.zadd(key("zset"), members.stream().collect(Collectors.toMap(name -> name, Double::valueOf)));
            }
            return this;
        }

        String key(String type) {
            return type + size;
        }

        boolean pushAndPop(int member) {
            return redis.rpush(key("list"), Integer.toString(member)) == size + 1 && redis.lpop(key("list")) != null;
        }

        boolean isMember(int member) {
            return redis.sismember(key("set"), Integer.toString(member));
        }

        boolean rangeByScore(int member) {
            ZRangeParams scores = ZRangeParams.zrangeByScoreParams(member - 9.0, member);
            return redis.zrange(key("zset"), scores).size() == Math.min(10, member + 1);
        }

        /** The command is given a random member, and returns whether its reply was right. */
        Turns.Contender running(BiPredicate<Filled, Integer> command) {
            var random = new SplittableRandom(size);
            return time -> {
                long began = System.nanoTime();
                long operations = 0;
                while (System.nanoTime() - began < time.toNanos()) {
                    if (!command.test(this, random.nextInt(size))) {
                        throw new IOException("the gateway gave a wrong reply");
                    }
                    operations++;
                }
                return new Sample(operations, System.nanoTime() - began, 0, 0);
            };
        }
    }

    public void run() throws IOException {
        Path home = plan.scratch().resolve("home");
        int port = ServerProcess.freePort();
        try (var node = ServerProcess.tallystick(home);
                var gateway = ServerProcess.gateway(home, port);
                var redis = new Jedis("127.0.0.1", port, 60_000)) {
            List<Filled> both = List.of(new Filled(redis, plan.ycsbRecords()).fill(), new Filled(redis, FEW).fill());
            List<ServerProcess> servers = List.of(node, gateway);
            measure("RPUSH and LPOP", Filled::pushAndPop, both, servers);
            measure("SISMEMBER", Filled::isMember, both, servers);
            measure("ZRANGEBYSCORE of ten", Filled::rangeByScore, both, servers);
        }
    }

    private void measure(
            String name, BiPredicate<Filled, Integer> command, List<Filled> both, List<ServerProcess> servers)
            throws IOException {
        List<Turns.Contender> contenders = both.stream()
                .map(collections -> collections.running(command).whenQuiet(servers))
                .toList();
        Turns turns = Turns.warmUpAndAlternate(plan, plan.warmUp().dividedBy(3), contenders);
        String sizes = Plan.label(plan.ycsbRecords()) + " members vs " + Plan.label(FEW);
        report.add(turns.microsForEach(name + ", " + sizes, LOGARITHMIC));
    }
}
