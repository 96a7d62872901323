package io.tallystick.tests.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Mode;
import io.tallystick.client.Tallystick;
import io.tallystick.redis.data.RecordKeys;
import io.tallystick.tests.support.Eventually;
import io.tallystick.tests.support.Front;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.JavaProcess;
import io.tallystick.tests.support.Nodes;
import io.tallystick.tests.support.Ports;
import io.tallystick.tests.support.Programs;
import io.tallystick.tests.support.Resp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractStringAssert;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a gateway does that Redis does not. */
class GatewayTest extends HomeFixture {
    @AutoClose
    private Front front;

    private Resp start(int shards, Front.Secrecy secrecy, Mode mode) throws IOException {
        front = new Front(directory, shards, secrecy);
        return front.connect(front.gateway(mode));
    }

    private static List<String> command(String name, Stream<String> arguments) {
        return Stream.concat(Stream.of(name), arguments).toList();
    }

    private static Object call(Resp client, String name, Stream<String> arguments) throws IOException {
        return client.call(command(name, arguments).toArray(String[]::new));
    }

    private static AbstractStringAssert<?> assertText(Object reply) {
        return assertThat(reply).asString();
    }

    /** The numbers below {@code count}, each repeated {@code times} times. */
    private static Stream<String> numbers(int count, int times) {
        return IntStream.range(0, count * times).mapToObj(i -> "" + i / times);
    }

    /** Sends one command for each number below {@code count}. */
    private static void pipeline(Resp client, int count, Function<String, List<String>> command) throws IOException {
        client.pipeline(numbers(count, 1).map(command).toList());
    }

    private String storedRecords() {
        return tally.succeed("count", "--prefix", "redis:").strip();
    }

    @Test
    void commandsWorkAcrossShards() throws IOException {
        Resp client = start(4, Front.Secrecy.PLAIN, Mode.ONLINE);
        assertThat(call(client, "MSET", numbers(10, 2))).isEqualTo("+OK");
        assertThat(call(client, "MSETNX", numbers(20, 2))).isEqualTo(":0");
        assertThat(client.call("DBSIZE")).isEqualTo(":10");
        var transaction = new ArrayList<>(List.of(List.of("MULTI")));
        numbers(20, 1).forEach(key -> transaction.add(List.of("SET", key, key)));
        transaction.add(List.of("EXEC"));
        assertThat(client.pipeline(transaction).get(21)).isEqualTo(Collections.nCopies(20, "+OK"));
        assertThat(client.call("DBSIZE")).isEqualTo(":20");

        pipeline(client, 6000, key -> List.of("SET", key, key));
        assertThat(call(client, "MGET", numbers(6000, 1)))
                .isEqualTo(numbers(6000, 1).map(key -> "$" + key).toList());
        assertThat(scan(client, "SCAN")).hasSize(6000).doesNotHaveDuplicates();
        assertThat(call(client, "DEL", numbers(30_000, 1))).isEqualTo(":6000");
    }

    @ParameterizedTest
    @EnumSource
    void mgetNeverSeesHalfOfAnotherGatewaysMsetOrDel(Mode mode) throws Exception {
        Resp reader = start(4, Front.Secrecy.PLAIN, mode);
        Resp writer = front.connect(front.gateway(mode));
        List<List<String>> writes = numbers(150, 1)
                .map(value -> value.endsWith("5")
                        ? command("DEL", numbers(8, 1))
                        : command("MSET", numbers(8, 1).flatMap(key -> Stream.of(key, value))))
                .toList();
        var seen = new HashSet<Object>();
        for (List<String> write : writes) {
            writer.send(Resp.encode(write));
            do {
                List<?> values = (List<?>) call(reader, "MGET", numbers(8, 1));
                assertThat(new HashSet<>(values)).hasSize(1);
                seen.add(values.get(0));
            } while (writer.socket.getInputStream().available() == 0);
            assertText(writer.read()).doesNotStartWith("-");
        }
        assertThat(seen).hasSizeGreaterThan(10);
    }

    private static List<Object> scan(Resp client, String... command) throws IOException {
        var found = new ArrayList<>();
        String cursor = "0";
        do {
            var reply = (List<?>) client.call(Stream.concat(Stream.of(command), Stream.of(cursor, "COUNT", "333"))
                    .toArray(String[]::new));
            cursor = reply.get(0).toString().substring(1);
            assertThat(Long.parseLong(cursor)).isBetween(0L, 1L << 53);
            found.addAll((List<?>) reply.get(1));
        } while (!cursor.equals("0"));
        return found;
    }

    @Test
    void largeHashSurvivesARenameAndIsReclaimedOnceOverwritten() throws Exception {
        Resp client = start(2, Front.Secrecy.PLAIN, Mode.ONLINE);
        String renamed = nameOnAnotherShardThan("old");
        tally.succeed("put", "plain", "1");
        pipeline(client, 3000, field -> List.of("HSET", "old", field, field + "x".repeat(1000)));
        assertThat(client.call("RENAME", "old", renamed)).isEqualTo("+OK");
        client.call("HSET", "dropped", "f", "x".repeat(100_000));
        client.call("DEL", "dropped");
        Eventually.holds("only the dropped hash is gone", () -> storedRecords().equals("3002"));
        assertThat(scan(client, "HSCAN", renamed)).hasSize(6000).doesNotHaveDuplicates();

        client.call("SET", renamed, "small");
        Eventually.holds("the fields are gone", () -> storedRecords().equals("1"));
        assertThat(client.call("FLUSHDB")).isEqualTo("+OK");
        assertThat(tally.succeed("scan")).isEqualTo("plain\t1\n");
    }

    @ParameterizedTest
    @EnumSource
    void expiryGoesByTheGatewaysClockAndFreesTheRecords(Front.Secrecy secrecy) throws Exception {
        Resp client = start(2, secrecy, Mode.ONLINE);
        pipeline(client, 1500, key -> List.of("SETEX", key, "1000", "v"));
        client.send("SET 0 kept\nPERSIST 1\nEXPIRE 2 100000\n").read(3);
        Resp later = front.connect(
                front.gateway(Mode.ONLINE, Optional.empty(), Clock.offset(Clock.systemUTC(), Duration.ofHours(1))));
        assertThat(later.call("GET", "7")).isEqualTo("$-1");
        assertThat(later.call("DBSIZE")).isEqualTo(":3");
        Eventually.holds("three keys and a note are left", () -> storedRecords().equals("4"));
        assertThat(later.call("MGET", "0", "1", "2")).isEqualTo(List.of("$kept", "$v", "$v"));
    }

    @Test
    void markerReachesNoFileOfTheHost() throws Exception {
        Resp client = start(1, Front.Secrecy.ENCRYPTED, Mode.DEFERRED);
        String marker = "marker-5d1c";
        assertThat(client.pipeline(List.of(
                        List.of("SET", "visible-key", marker),
                        List.of("APPEND", "visible-key", marker),
                        List.of("HSET", "small", "f", marker),
                        List.of("HSET", "large", "f", marker.repeat(3000)),
                        List.of("WAIT", "1", "0"))))
                .containsExactly("+OK", ":22", ":1", ":1", ":1");
        assertThat(front.hostsFiles()).contains("visible-key").doesNotContain(marker);
    }

    @Test
    void mistakesAreRefusedAtTheStart() throws Exception {
        int taken = start(1, Front.Secrecy.PLAIN, Mode.ONLINE).socket.getPort();
        tally.assertFails(2, "choose another with --port", "gateway", "--port", "" + taken);
        String absent = pathOf("none");
        tally.assertFails(2, "needs a password", "gateway", "--bind", "0.0.0.0", "--port", "-0", "--config", absent);
        tally.assertFails(2, "give a PEM certificate", "gateway", "--tls-cert", "none", "--tls-key", "none");
        tally.succeed("data-key", "create", "--hide-keys", pathOf("key"));
        tally.assertFails(2, "without --hide-keys", "gateway", "--port", "0");
    }

    @Test
    @Tag("long")
    void commandServesTlsBehindAPassword() throws Exception {
        front = new Front(directory, 1, Front.Secrecy.PLAIN);
        String certificate = pathOf("cert.pem");
        String key = pathOf("key.pem");
        Programs.selfSign(directory, certificate, key);
        Programs.selfSign(directory, pathOf("other.pem"), pathOf("other.key"));
        for (String command : List.of("gateway", "http")) {
            tally.assertFails(
                    2, "is not the key of", command, "--tls-cert", certificate, "--tls-key", pathOf("other.key"));
        }
        String password = pathOf("password");
        Files.writeString(Path.of(password), "\uFEFFsesame\r\n");
        String port = "" + Ports.free();
        String[] arguments = {
            "gateway", "--port", port, "--password-file", password, "--tls-cert", certificate, "--tls-key", key
        };
        try (var gateway = JavaProcess.tally(home, arguments).awaitOutput("ready")) {
            assertThat(incrOverTls(port, certificate, "sesam")).contains("WRONGPASS", "NOAUTH");
            assertThat(incrOverTls(port, certificate, "sesame")).endsWith("\n1\n");
            assertThat(gateway.terminate()).isZero();
            assertThat(gateway.output().lines()).hasSize(1);
        }
    }

    private String incrOverTls(String port, String certificate, String password) throws Exception {
        return Programs.succeed(
                directory, "redis-cli", "-p", port, "--tls", "--cacert", certificate, "-a", password, "incr", "n");
    }

    @Test
    @Tag("long")
    void clientThatNeverReadsCannotExhaustMemory() throws Exception {
        front = new Front(directory, 1, Front.Secrecy.PLAIN);
        int port = Ports.free();
        try (var gateway =
                JavaProcess.tallyForLoad(home, "gateway", "--port", "" + port).awaitOutput("ready")) {
            Resp client = front.connect(port);
            client.call("SET", "large", "x".repeat(1_000_000));
            assertText(call(client, "MGET", Collections.nCopies(1000, "large").stream()))
                    .startsWith("-ERR the reply");
            client.send("MULTI\n" + "SETRANGE wide 1000000 x\nGET wide\n".repeat(1000) + "EXEC\n");
            assertText(client.read(2002).get(2001)).contains("split it");
            for (int i = 0; i < 3; i++) {
                front.connect(port).send("GET large\n".repeat(1000));
            }
            gateway.awaitOutput("memory is short");
            assertThat(client.send("GET large\n".repeat(30)).read(30))
                    .allMatch(reply -> reply.toString().length() == 1_000_001);
        }
    }

    @Test
    void badInputIsRefusedAndStaysText() throws IOException {
        Resp client = start(1, Front.Secrecy.PLAIN, Mode.ONLINE);
        int port = client.socket.getPort();
        assertText(client.call("LPUSH\r\n+OK", "\r\n:1"))
                .startsWith("-ERR unknown command")
                .contains("+OK", ":1");
        assertText(client.call("CONFIG", "SET", "dir", "/")).startsWith("-ERR unknown command");
        assertText(client.call("GET", "k".repeat(5000))).startsWith("-ERR a key or field");
        // An oversized value is refused on its length alone, before its bytes are sent.
        assertText(client.send("*4\r\n$3\r\nSET\r\n$1\r\na\r\n$3000000\r\n").read())
                .startsWith("-ERR an argument");
        client.send("x".repeat(3_000_000) + "\r\n$2\r\nNX\r\n");
        assertThat(client.send("set a \"x\\x41\\n\" \r\n\r\nget 'a'\n").read(2)).containsExactly("+OK", "$xA\n");

        for (String garbage : List.of(
                "*1\r\n".repeat(100),
                "*2147483647\r\n",
                "*1\r\n$9999999999\r\n",
                "*1\r\n$-1\r\n",
                "*\n",
                "get \"a\n",
                "x".repeat(1 << 16))) {
            Resp other = front.connect(port).send("PING\r\n" + garbage);
            assertText(other.read(3)).startsWith("[+PONG, -ERR Protocol error").endsWith("closed]");
        }
        Resp browser = front.connect(port).send("POST / HTTP/1.1\r\nHost: x\r\n\r\nDEL a\r\n");
        assertThat(browser.read(2)).endsWith("closed");
        client.send("EXISTS a\r\n").socket.shutdownOutput();
        assertThat(client.read(2)).containsExactly(":1", "closed");
    }

    @Test
    void beforeALoginOnlySmallRequestsAreRead() throws IOException {
        front = new Front(directory, 1, Front.Secrecy.PLAIN);
        int port = front.gateway(Mode.ONLINE, Optional.of("sesame"), Clock.systemUTC());
        assertText(front.connect(port).send("*1\r\n$20000\r\n").read()).contains("unauthenticated");
        assertThat(front.connect(port).pipeline(List.of(List.of("AUTH", "sesame"), command("MSET", numbers(20, 2)))))
                .containsOnly("+OK");
    }

    @Test
    void gatewayOutlivesARestartOfTheStore() throws Exception {
        Resp client = start(1, Front.Secrecy.PLAIN, Mode.ONLINE);
        client.call("SET", "n", "1");
        front.restartNode();
        assertThat(client.call("INCR", "n")).isEqualTo(":2");
    }

    private String nameOnAnotherShardThan(String name) throws IOException {
        try (Tallystick direct = Nodes.client(front.home, Mode.ONLINE)) {
            ToIntFunction<String> shard = key -> direct.shardOf(RecordKeys.KEYS.keyBytes(key));
            return numbers(100, 1)
                    .filter(key -> shard.applyAsInt(key) != shard.applyAsInt(name))
                    .findFirst()
                    .orElseThrow();
        }
    }
}
