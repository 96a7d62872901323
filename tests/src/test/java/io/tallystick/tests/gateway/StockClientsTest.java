package io.tallystick.tests.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.SetArgs;
import io.tallystick.client.Mode;
import io.tallystick.protocol.cluster.Address;
import io.tallystick.tests.support.Front;
import io.tallystick.tests.support.JavaProcess;
import io.tallystick.tests.support.Prerequisites;
import io.tallystick.tests.support.Programs;
import io.tallystick.tests.support.Proxy;
import io.tallystick.tests.support.Resp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import redis.clients.jedis.Jedis;

/** Unmodified clients with their default settings. */
@Tag("long")
class StockClientsTest {
    @TempDir
    Path directory;

    @AutoClose
    private Front front;

    private int port;

    private void start(Front.Secrecy secrecy) throws IOException {
        front = new Front(directory, 1, secrecy);
        port = front.gateway(Mode.ONLINE);
    }

    /** Runs one of Redis's own programs against the gateway, and returns what it printed. */
    private String run(String program, String... arguments) throws Exception {
        var command = Stream.concat(Stream.of(program, "-p", "" + port), Stream.of(arguments));
        return Programs.succeed(directory, command.toArray(String[]::new));
    }

    @ParameterizedTest
    @EnumSource
    void jedis(Front.Secrecy secrecy) throws IOException {
        start(secrecy);
        try (var jedis = new Jedis("127.0.0.1", port)) {
            jedis.set("a", "1");
            jedis.watch("a");
            redis.clients.jedis.Transaction transaction = jedis.multi();
            transaction.incr("a");
            transaction.hset("h", Map.of("f", "v"));
            assertThat(transaction.exec()).containsExactly(2L, 1L);
            assertThat(jedis.scan("0").getResult()).containsExactlyInAnyOrder("a", "h");
        }
        try (var pooled = redis.clients.jedis.RedisClient.create("127.0.0.1", port)) {
            assertThat(pooled.hgetAll("h")).containsExactly(Map.entry("f", "v"));
        }
    }

    @ParameterizedTest
    @EnumSource
    void lettuce(Front.Secrecy secrecy) throws IOException {
        start(secrecy);
        try (var client = io.lettuce.core.RedisClient.create("redis://127.0.0.1:" + port);
                var connection = client.connect()) {
            var commands = connection.sync();
            commands.multi();
            commands.set("a", "1", SetArgs.Builder.ex(1000));
            commands.hset("h", "f", "v");
            assertThat(commands.exec().wasDiscarded()).isFalse();
            assertThat(commands.incrbyfloat("a", 0.5)).isEqualTo(1.5);
            assertThat(commands.hgetall("h")).containsExactly(Map.entry("f", "v"));
            assertThat(commands.get("absent")).isNull();
        }
    }

    /** The gateway's manual warns that Lettuce resends writes, and recommends turning off autoReconnect. */
    @ParameterizedTest
    @CsvSource({"true, $2", "false, $1"})
    void lettuceResendsAWriteUnlessToldNotTo(boolean reconnects, String count) throws IOException {
        start(Front.Secrecy.PLAIN);
        Proxy network = front.own(new Proxy(new Address("127.0.0.1", port)));
        try (var client = io.lettuce.core.RedisClient.create("redis://" + network.address())) {
            if (!reconnects) {
                client.setOptions(ClientOptions.builder().autoReconnect(false).build());
            }
            var commands = client.connect().sync();
            network.forgeOpenings(reconnection -> network.dropReplies(false));
            network.dropReplies(true);
            assertThat(catchThrowable(() -> commands.incr("n")) == null).isEqualTo(reconnects);
        }
        assertThat(front.connect(port).call("GET", "n")).isEqualTo(count);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"{} | $2", "{'retry': Retry(NoBackoff(), 0)} | $1"})
    void redisPyResendsAWriteUnlessToldNotTo(String options, String count) throws Exception {
        start(Front.Secrecy.PLAIN);
        Proxy network = front.own(new Proxy(new Address("127.0.0.1", port)));
        var sent = new AtomicInteger();
        network.record(
                bytes -> network.dropReplies(new String(bytes, UTF_8).contains("INCR") && sent.incrementAndGet() == 1));
        String script = """
                import redis
                from redis.backoff import NoBackoff
                from redis.retry import Retry
                redis.Redis('127.0.0.1', %d, **%s).incr('n')
                """.formatted(network.address().port(), options);
        try (var python = JavaProcess.of(directory, List.of(Prerequisites.redisPy(), "-c", script))) {
            python.awaitExit();
            assertThat(front.connect(port).call("GET", "n")).as(python.output()).isEqualTo(count);
        }
    }

    @ParameterizedTest
    @EnumSource
    void redisPy(Front.Secrecy secrecy) throws Exception {
        start(secrecy);
        String script = """
                import redis, sys
                r = redis.Redis('127.0.0.1', int(sys.argv[1]))
                p = r.pipeline(transaction=False)
                for i in range(3000): p.set(i, 'x' * 100)
                assert all(p.execute())
                print(r.pipeline().incr('n').hset('h', mapping={'f': 1}).hgetall('h').execute(), len(set(r.scan_iter(count=500))),
                      r.transaction(lambda t: (t.multi(), t.incr('n')), 'n'), r.get('no'), r.info()['redis_mode'], 'get' in r.command())
                """;
        try (var python = JavaProcess.of(directory, List.of(Prerequisites.redisPy(), "-c", script, "" + port))) {
            python.awaitExit();
            assertThat(python.output()).isEqualTo("[1, 1, {b'f': b'1'}] 3002 [2] None standalone True\n");
        }
    }

    @ParameterizedTest
    @EnumSource
    void redisCliAndRedisBenchmark(Front.Secrecy secrecy) throws Exception {
        start(secrecy);
        Prerequisites.program("redis-cli");
        String increments = Resp.encode(List.of("INCR", "n")).repeat(5000);
        Path commands = Files.writeString(directory.resolve("commands"), increments);
        String pipe = "redis-cli -p $0 --pipe <\"$1\"";
        assertThat(Programs.succeed(directory, "sh", "-c", pipe, "" + port, commands.toString()))
                .contains("errors: 0, replies: 5000");
        assertThat(run("redis-cli", "get", "n")).isEqualTo("5000\n");
        assertThat(run("redis-benchmark", "-t", "ping,set,get,incr,hset,mset", "-n", "2000", "--csv"))
                .contains("PING_INLINE", "\"SET", "\"GET", "INCR", "HSET", "MSET")
                .doesNotContainIgnoringCase("error")
                .doesNotContainIgnoringCase("warning");
        assertThat(front.connect(port).call("GET", "counter:__rand_int__")).isEqualTo("$2000");
    }
}
