package io.tallystick.tests.gateway;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.tallystick.client.Entry;
import io.tallystick.client.Mode;
import io.tallystick.client.Range;
import io.tallystick.client.Tallystick;
import io.tallystick.client.Version;
import io.tallystick.tests.support.Eventually;
import io.tallystick.tests.support.Front;
import io.tallystick.tests.support.JavaProcess;
import io.tallystick.tests.support.Nodes;
import io.tallystick.tests.support.Ports;
import io.tallystick.tests.support.Prerequisites;
import io.tallystick.tests.support.Resp;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How lists, sets and sorted sets are stored. */
@Tag("long")
@Tag("parallel")
class ContainersTest {
    @TempDir
    Path directory;

    @AutoClose
    private Front front;

    private Resp start(int shards, Front.Secrecy secrecy) throws IOException {
        front = new Front(directory, shards, secrecy);
        return front.connect(front.gateway(Mode.ONLINE));
    }

    /** Sends a command with the arguments that a pattern gives for each number of a range. */
    private static Object fill(Resp client, String command, String each, int from, int to) throws IOException {
        String line = command
                + IntStream.range(from, to)
                        .mapToObj(n -> " " + each.replace("#", "" + n))
                        .collect(joining());
        return client.call(line.split(" ", -1));
    }

    private String storedRecords() {
        return front.tally.succeed("count", "--prefix", "redis:").strip();
    }

    private Map<String, Version> versions() throws IOException {
        try (Tallystick direct = Nodes.client(front.home, Mode.ONLINE)) {
            return direct.scan(Range.prefix("redis:"), 100_000).value().entries().stream()
                    .collect(Collectors.toMap(entry -> new String(entry.key(), ISO_8859_1), Entry::version));
        }
    }

    @Test
    void changeToAListOfAMillionWritesOnePath() throws IOException {
        Resp client = start(1, Front.Secrecy.PLAIN);
        for (int from = 0; from < 1_000_000; from += 50_000) {
            fill(client, "RPUSH list", "#", from, from + 50_000);
        }
        assertThat(client.call("LINDEX", "list", "765432")).isEqualTo("$765432");
        for (String command : List.of("LPOP list", "RPUSH list x", "LSET list 500000 y")) {
            Map<String, Version> before = versions();
            assertThat(client.send(command + "\n").read()).isIn("$0", ":1000000", "+OK");
            var written = new HashMap<>(versions());
            written.entrySet().removeAll(before.entrySet());
            // The key, a branch and a leaf, each of which may have split.
            assertThat(written).as(command).hasSizeBetween(3, 5);
        }
    }

    @Test
    void oneCommandMayAddVeryManyMembers() throws IOException {
        Resp client = start(1, Front.Secrecy.PLAIN);
        fill(client, "ZADD ranking", "# m#", 0, 1000);
        assertThat(fill(client, "ZADD ranking", "# m#", 0, 60_000)).isEqualTo(":59000");
        assertThat(client.send("ZRANK ranking m54321\nZUNIONSTORE copy 1 ranking\nZDIFF 2 ranking copy\n")
                        .read(3))
                .containsExactly(":54321", ":60000", List.of());
    }

    @Test
    void partsFollowTheirKeyAndAreReclaimedOnceItIsGone() throws Exception {
        Resp client = start(2, Front.Secrecy.PLAIN);
        fill(client, "RPUSH list", "#", 0, 3000);
        fill(client, "SADD set", "#", 0, 3000);
        fill(client, "ZADD ranking", "# m#", 0, 3000);
        fill(client, "HSET hash", "# v", 0, 200);
        String moves =
                "MOVE hash 3\nCOPY ranking kept DB 3\nDEL ranking\nSET set x\nDEL set\nLTRIM list 0 0\nSELECT 3\n";
        assertThat(client.send(moves + "ZREMRANGEBYRANK kept 1 -1\n").read(8)).endsWith(":2999");
        // Three keys, their notes and the fields of the hash.
        Eventually.holds("only what the keys own is left", () -> storedRecords().equals("206"));
        assertThat(client.send("HGET hash 199\nZRANGE kept 0 -1\nRANDOMKEY\n").read(3))
                .startsWith("$v", List.of("$m0"))
                .last()
                .isIn("$hash", "$kept");
        client.send("PEXPIRE hash 1\nPEXPIRE kept 1\nSELECT 0\nFLUSHDB\n").read(4);
        Eventually.holds("nothing is left", () -> storedRecords().equals("0"));
        assertThat(client.call("RANDOMKEY")).isEqualTo("$-1");
    }

    @Test
    void scansAndDrawsCoverALargeContainer() throws IOException {
        Resp client = start(1, Front.Secrecy.PLAIN);
        fill(client, "SADD set", "#", 0, 2000);
        fill(client, "HSET hash", "# v", 0, 2000);
        var scanned = new ArrayList<>();
        String cursor = "0";
        do {
            var page = (List<?>) client.call("SSCAN", "set", cursor, "COUNT", "300");
            cursor = page.get(0).toString().substring(1);
            scanned.addAll((List<?>) page.get(1));
        } while (!cursor.equals("0"));
        assertThat(scanned).hasSize(2000).doesNotHaveDuplicates();
        assertThat(items(client.call("HRANDFIELD", "hash", "50")))
                .hasSize(50)
                .doesNotHaveDuplicates()
                .isSubsetOf(scanned);
        assertThat(items(client.call("SRANDMEMBER", "set", "-3000")))
                .hasSize(3000)
                .isSubsetOf(scanned);
        assertThat(client.call("SRANDMEMBER", "set", "-9999999999")).asString().contains("give a smaller count");
        var popped = new ArrayList<>(items(client.call("SPOP", "set", "1500")));
        popped.addAll(client.send("SPOP set\n".repeat(500)).read(500));
        assertThat(popped).containsExactlyInAnyOrderElementsOf(scanned);
        assertThat(client.call("EXISTS", "set")).isEqualTo(":0");
    }

    private static List<Object> items(Object reply) {
        return List.copyOf((List<?>) reply);
    }

    @Test
    void dataKeyHidesElementsMembersAndScores() throws IOException {
        Resp client = start(1, Front.Secrecy.ENCRYPTED);
        fill(client, "RPUSH visible-list", "marker-#", 0, 1000);
        fill(client, "SADD set", "marker-#", 0, 1000);
        fill(client, "ZADD ranking", "# marker-#", 0, 1000);
        assertThat(client.call("ZSCORE", "ranking", "marker-7")).isEqualTo("$7");
        assertThat(front.hostsFiles()).contains("visible-list").doesNotContain("marker-");
    }

    @Test
    void elementMayBeAsLongAsAString() throws IOException {
        Resp client = start(1, Front.Secrecy.ENCRYPTED);
        String longest = "x".repeat(1_048_560);
        assertThat(client.call("RPUSH", "list", "a", longest, longest, "b")).isEqualTo(":4");
        assertThat(client.call("LINDEX", "list", "2")).isEqualTo("$" + longest);
        assertThat(client.call("SADD", "set", longest)).asString().startsWith("-ERR a member may take at most");
    }

    @Test
    void releasedGatewaySharesHashesAndLeavesTheRestAlone() throws Exception {
        String tally = Prerequisites.release().resolve("bin/tally").toString();
        Resp client = start(1, Front.Secrecy.PLAIN);
        int port = Ports.free();
        List<String> command =
                List.of(tally, "gateway", "--config", "" + front.home.clientConfig(), "--port", "" + port);
        try (var released = JavaProcess.of(directory, command)) {
            released.awaitOutput("ready");
            Resp old = front.connect(port);
            fill(old, "HSET hash", "# old", 0, 200);
            assertThat(client.send("HSET hash 7 new\nCOPY hash copy\nCOPY hash hash DB 1\nRENAME copy dropped\n")
                            .read(4))
                    .containsExactly(":0", ":1", ":1", "+OK");
            fill(client, "RPUSH list", "#", 0, 3000);
            assertThat(old.send("HGET dropped 7\nHGET dropped 8\n").read(2)).containsExactly("$new", "$old");
            assertThat(old.send("GET list\nHLEN list\nRENAME list other\n").read(3))
                    .allMatch(reply -> reply.toString().contains("written by a newer gateway"));
            // Two rounds of both sweepers.
            Thread.sleep(2500);
            assertThat(client.send("LINDEX list 1500\nSELECT 1\nHGET hash 199\n")
                            .read(3))
                    .containsExactly("$1500", "+OK", "$old");
        }
    }

    @Test
    void membersWithALongCommonStartLeaveTheTreeLow() throws IOException {
        Resp client = start(1, Front.Secrecy.PLAIN);
        String start = "x".repeat(4200);
        for (int n = 1300; n > 1000; n--) {
            assertThat(client.call("ZADD", "z", "0", start + n)).isEqualTo(":1");
        }
        assertThat(client.call("ZRANK", "z", start + 1200)).isEqualTo(":199");
        assertThat(Integer.parseInt(storedRecords())).isLessThan(4 * 300);
    }

    @Test
    void copyThatFailsKeepsItsDestination() throws IOException {
        Resp client = start(1, Front.Secrecy.PLAIN);
        for (int field = 0; field < 40; field++) {
            client.call("HSET", "big", "f" + field, "v".repeat(1_000_000));
        }
        client.call("SET", "destination", "kept");
        assertThat(client.call("COPY", "big", "destination", "REPLACE"))
                .asString()
                .contains("more than 32 MiB");
        assertThat(client.call("GET", "destination")).isEqualTo("$kept");
    }

    @Test
    void renameOntoAKeyOfAnUnknownTypeKeepsItsSource() throws IOException {
        Resp client = start(1, Front.Secrecy.PLAIN);
        client.call("SET", "later", "v");
        try (Tallystick direct = Nodes.client(front.home, Mode.ONLINE)) {
            direct.put(Iterables.getOnlyElement(versions().keySet()), "?x");
        }
        client.call("SET", "source", "kept");
        assertThat(client.call("RENAME", "source", "later")).asString().startsWith("-");
        assertThat(client.call("GET", "source")).isEqualTo("$kept");
    }

    @Test
    void scriptCannotHoldAnyNumberOfValuesByReadingThemOneByOne() throws IOException {
        Resp client = start(1, Front.Secrecy.PLAIN);
        for (int n = 1; n <= 110; n++) {
            client.call("SETRANGE", "big" + n, "999999", "v");
        }
        String script = "for i = 1, tonumber(ARGV[1]) do redis.call('strlen', 'big' .. i) end return 1";
        assertThat(client.call("EVAL", script, "0", "10")).isEqualTo(":1");
        assertThat(client.call("EVAL", script, "0", "110")).asString().contains("too much");
    }

    @Test
    void millionsOfEmptyElementsAreNotReadAtOnce() throws IOException {
        Resp client = start(1, Front.Secrecy.PLAIN);
        String[] push = ("RPUSH list" + " ".repeat(100_000)).split(" ", -1);
        for (int n = 0; n < 32; n++) {
            client.call(push);
        }
        assertThat(client.call("LLEN", "list")).isEqualTo(":3200000");
        assertThat(client.call("LRANGE", "list", "0", "-1").toString().startsWith("-ERR the command reads"))
                .isTrue();
        assertThat((List<?>) client.call("LRANGE", "list", "0", "99999")).hasSize(100_000);
    }

    @Test
    void scriptMayNameAKeyAfterTheTime() throws IOException {
        front = new Front(directory, 1, Front.Secrecy.PLAIN);
        var millis = new AtomicLong(System.currentTimeMillis());
        InstantSource ticking = () -> Instant.ofEpochMilli(millis.incrementAndGet());
        Resp client = front.connect(front.gateway(Mode.ONLINE, Optional.empty(), ticking.withZone(ZoneOffset.UTC)));
        String script =
                "local id = redis.call('xadd', KEYS[1], '*', 'a', 1) return redis.call('hset', id .. redis.call('time')[2], 's', 1)";
        assertThat(client.call("EVAL", script, "1", "stream")).isEqualTo(":1");
    }
}
