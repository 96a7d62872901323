package io.tallystick.tests.gateway;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Mode;
import io.tallystick.tests.support.Front;
import io.tallystick.tests.support.RedisServer;
import io.tallystick.tests.support.Resp;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The same commands get the same replies from a gateway and from a real Redis. */
@Tag("long")
@Tag("parallel")
class SameAsRedisTest {
    private static final int SEEDS = Integer.getInteger("tallystick.redisSeeds", 20);
    private static final int PIPELINES = 40;

    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({"ONLINE,1,PLAIN", "ONLINE,4,ENCRYPTED", "DEFERRED,4,PLAIN", "DEFERRED,1,ENCRYPTED"})
    void seededCommandsGetTheSameReplies(Mode mode, int shards, Front.Secrecy secrecy) throws Exception {
        try (var redis = new RedisServer(directory);
                var front = new Front(directory, shards, secrecy)) {
            int port = front.gateway(mode, Optional.of(RedisServer.PASSWORD), Clock.systemUTC());
            // Redis times a blocked command out only at its next tick.
            front.connect(redis.port())
                    .send("AUTH " + RedisServer.PASSWORD + "\nCONFIG SET hz 500\n")
                    .read(2);
            long first = 1000L * (shards + (mode == Mode.ONLINE ? 0 : 10));
            System.out.println("Seeds " + first + " to " + (first + SEEDS - 1));
            for (long seed = first; seed < first + SEEDS; seed++) {
                compare(front.connect(port), front.connect(redis.port()), seed, shards > 1 && seed % 4 == 0);
            }
        }
    }

    static void compare(Resp ours, Resp theirs, long seed, boolean tagged) throws IOException {
        var commands = new RandomCommands(seed, tagged);
        var random = new Random(seed);
        for (Resp each : List.of(ours, theirs)) {
            assertThat(each.call("GET", "a")).asString().startsWith("-NOAUTH");
            assertThat(each.call("HELLO", "" + (2 + seed % 2), "AUTH", "default", RedisServer.PASSWORD))
                    .isInstanceOf(List.class);
            assertThat(each.call("FLUSHALL")).isEqualTo("+OK");
        }
        for (int round = 0; round < PIPELINES; round++) {
            List<List<String>> pipeline = Stream.generate(commands::next)
                    .limit(1 + random.nextInt(30))
                    .flatMap(List::stream)
                    .toList();
            List<Object> got = new Replies(ours).pipeline(pipeline);
            List<Object> wanted = new Replies(theirs).pipeline(pipeline);
            var queued = new ArrayList<String>();
            for (int i = 0; i < pipeline.size(); i++) {
                String name = pipeline.get(i).get(0);
                List<List<String>> recent = pipeline.subList(Math.max(0, i - 6), i + 1).stream()
                        .map(words -> words.size() > 20 ? words.subList(0, 2) : words)
                        .toList();
                assertThat(comparable(name, got.get(i), queued))
                        .as("seed %d, round %d, the last of %s", seed, round, recent)
                        .isEqualTo(comparable(name, wanted.get(i), queued));
                if (wanted.get(i).equals("+QUEUED")) {
                    queued.add(name);
                } else if (name.equals("EXEC") || name.equals("DISCARD")) {
                    queued.clear();
                }
            }
        }
    }

    /** Leaves out what Redis does not promise: the order of a set, the time that has passed, and an unknown command's echo. */
    private static Object comparable(String command, Object reply, List<String> queued) {
        if (reply instanceof List<?> items) {
            return switch (command) {
                case "EXEC" ->
                    IntStream.range(0, items.size())
                            .mapToObj(i -> comparable(queued.get(i), items.get(i), queued))
                            .toList();
                case "KEYS",
                        "HKEYS",
                        "HVALS",
                        "HRANDFIELD",
                        "SMEMBERS",
                        "SPOP",
                        "SRANDMEMBER",
                        "SINTER",
                        "SUNION",
                        "SDIFF",
                        "ZRANDMEMBER" ->
                    items.stream().map(String::valueOf).sorted().toList();
                case "HGETALL" ->
                    items.size() % 2 == 0 ? pairs(items) : List.of(items.get(0), pairs(items.subList(1, items.size())));
                case "SCAN", "SSCAN" -> List.of(items.get(0), comparable("KEYS", items.get(1), queued));
                case "HSCAN", "ZSCAN" -> List.of(items.get(0), pairs((List<?>) items.get(1)));
                default -> items;
            };
        }
        String line = reply.toString();
        if (command.endsWith("TTL") && line.matches(":\\d+")) {
            return new TimeLeft(Long.parseLong(line.substring(1)), command.equals("TTL") ? 30 : 30_000);
        }
        return line.startsWith("-ERR unknown command") ? "unknown" : line;
    }

    private static List<String> pairs(List<?> items) {
        return IntStream.range(0, items.size() / 2)
                .mapToObj(i -> items.get(2 * i) + "=" + items.get(2 * i + 1))
                .sorted()
                .toList();
    }

    private record TimeLeft(long value, long slack) {
        @Override
        public boolean equals(Object other) {
            return other instanceof TimeLeft that && Math.abs(value - that.value) <= slack;
        }

        @Override
        public int hashCode() {
            return 0;
        }
    }

    /** Long members make trees of several levels, which grow for half of the rounds and then shrink. */
    @ParameterizedTest
    @EnumSource
    void deepContainersGetTheSameReplies(Mode mode) throws Exception {
        try (var redis = new RedisServer(directory);
                var front = new Front(directory, 1, Front.Secrecy.PLAIN)) {
            Resp ours = front.connect(front.gateway(mode));
            Resp theirs = front.connect(redis.port());
            theirs.call("AUTH", RedisServer.PASSWORD);
            var random = new Random(mode.name().length());
            for (int round = 0; round < 40; round++) {
                List<List<String>> pipeline = deepCommands(random, round < 20);
                List<Object> got = ours.pipeline(pipeline);
                List<Object> wanted = theirs.pipeline(pipeline);
                for (int i = 0; i < pipeline.size(); i++) {
                    String name = pipeline.get(i).get(0);
                    assertThat(comparable(name, got.get(i), List.of()))
                            .as("round %d, %s", round, name)
                            .isEqualTo(comparable(name, wanted.get(i), List.of()));
                }
            }
        }
    }

    private static List<List<String>> deepCommands(Random random, boolean growing) {
        Supplier<String> member = () -> "-".repeat(900) + random.nextInt(1500);
        Function<String, String> many =
                before -> Stream.generate(() -> before + member.get()).limit(80).collect(joining());
        int at = random.nextInt(600);
        String span = " " + at + " " + (at + random.nextInt(90));
        Stream<String> changes = growing
                ? Stream.of(
                        (at % 2 == 0 ? "LPUSH l" : "RPUSH l") + many.apply(" "),
                        "LINSERT l BEFORE " + member.get() + " " + member.get(),
                        "SADD s" + many.apply(" "),
                        "ZADD z" + many.apply(" " + at % 7 + " "))
                : Stream.of(
                        "LTRIM l " + at / 8 + " -" + (1 + at / 9),
                        "LREM l 0 " + member.get(),
                        "SREM s" + many.apply(" ") + many.apply(" ") + many.apply(" "),
                        "ZREM z" + many.apply(" "),
                        "ZREMRANGEBYRANK z" + span,
                        "ZPOPMAX z 20");
        Stream<String> reads = Stream.of(
                "LRANGE l" + span,
                "LPOS l " + member.get() + " RANK -1 COUNT 0",
                "SMISMEMBER s" + many.apply(" "),
                "ZMSCORE z" + many.apply(" "),
                "ZRANK z " + member.get(),
                "ZRANGE z" + span,
                "ZREVRANGEBYSCORE z 5 (" + at % 5 + " LIMIT " + at / 3 + " 9",
                "ZINTERCARD 2 z s");
        return Stream.concat(changes, reads)
                .map(line -> List.of(line.split(" ", -1)))
                .toList();
    }

    /** One pipeline on four shards, so each SORT must see the writes that were sent before it to keys that it does not name. */
    @Test
    void sortingByOtherKeysGivesTheSameReplies() throws Exception {
        var lines = new ArrayList<>(List.of("AUTH " + RedisServer.PASSWORD));
        for (int id = 0; id < 300; id++) {
            int weight = id * 77 % 300;
            lines.add("RPUSH ids " + id);
            lines.add("ZADD ranked " + weight + " " + id);
            lines.add(id % 9 == 0 ? "SADD weight:" + id + " x" : "INCRBY weight:" + id + " " + (weight - 150));
            lines.add("HSET user:" + id + " name n" + weight);
        }
        lines.addAll(List.of(
                "SORT ids BY weight:* GET # GET weight:* GET user:*->name GET user:*->age GET user:*-> GET none",
                "SORT ids DESC LIMIT 290 20",
                "SORT ranked ALPHA LIMIT -3 7",
                "SORT_RO ranked BY user:*->name ALPHA DESC LIMIT 5 -1",
                "SORT ids BY user:*->name",
                "SORT ids BY weight:* GET weight:* STORE ids",
                "LRANGE ids 0 -1",
                "SORT absent STORE ids",
                "EXISTS ids",
                "EVAL return(redis.call('sort','ranked','by','weight:*','limit',0,3)) 0",
                "MULTI",
                "SET weight:5 -1e9",
                "SORT ranked BY weight:* LIMIT 0 2",
                "EXEC"));
        List<List<String>> pipeline =
                lines.stream().map(line -> List.of(line.split(" ", -1))).toList();
        try (var redis = new RedisServer(directory);
                var front = new Front(directory, 4, Front.Secrecy.PLAIN)) {
            Resp ours = front.connect(front.gateway(Mode.ONLINE, Optional.of(RedisServer.PASSWORD), Clock.systemUTC()));
            assertThat(ours.pipeline(pipeline))
                    .isEqualTo(front.connect(redis.port()).pipeline(pipeline));

            String[] push = ("RPUSH many" + " 1".repeat(5001)).split(" ", -1);
            assertThat(ours.call(push)).isEqualTo(":5001");
            assertThat(ours.call("SORT", "many", "BY", "weight:*")).asString().contains("more than 5000 values");
            assertThat(ours.call("SORT", "many", "STORE", "copy")).isEqualTo(":5001");
        }
    }

    @Test
    void keysExpireAlike() throws Exception {
        try (var redis = new RedisServer(directory);
                var front = new Front(directory, 1, Front.Secrecy.PLAIN)) {
            var replies = new ArrayList<List<Object>>();
            int gateway = front.gateway(Mode.ONLINE, Optional.of(RedisServer.PASSWORD), Clock.systemUTC());
            for (int port : List.of(redis.port(), gateway)) {
                Resp client = front.connect(port);
                String writes = "SET a 5 PX 50\r\nHSET h f v\r\nPEXPIRE h 50\r\nPSETEX b 50 x\r\nSET c 1 PXAT 1\r\n";
                client.send("AUTH " + RedisServer.PASSWORD + "\r\n" + writes).read(6);
                Thread.sleep(100);
                String probes =
                        "GET a\nTTL a\nHLEN h\nTYPE h\nRENAME b z\nEXISTS c\nKEYS *\nDBSIZE\nINCR a\nTTL a\nSET h 1 NX\nDEL b\n";
                replies.add(client.send(probes).read(12));
            }
            assertThat(replies.get(1)).isEqualTo(replies.get(0));
        }
    }
}
