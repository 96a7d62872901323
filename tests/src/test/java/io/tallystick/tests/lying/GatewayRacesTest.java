package io.tallystick.tests.lying;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Mode;
import io.tallystick.client.Range;
import io.tallystick.client.Tallystick;
import io.tallystick.redis.Gateway;
import io.tallystick.redis.data.Sweeper;
import io.tallystick.tests.support.Front;
import io.tallystick.tests.support.Resp;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An honest host runs another gateway's commands between two requests of one command. No reply is wrong, and none is an alarm. */
@Tag("long")
@Tag("parallel")
class GatewayRacesTest {
    private static final String PARTS = "redis:f";

    @TempDir
    Path directory;

    private final ArrayDeque<Closeable> opened = new ArrayDeque<>();
    private SocketHost host;
    private Resp client;
    private Resp other;

    private void start(Mode mode) throws IOException {
        host = new SocketHost(directory, Front.Secrecy.PLAIN);
        opened.push(host);
        client = connect(mode);
        other = connect(mode);
        assertThat(client.send("RPUSH list" + numbers("") + "\n").read()).isEqualTo(":1000");
    }

    private Resp connect(Mode mode) throws IOException {
        Gateway gateway = Front.start(host.config, mode, Optional.empty(), Clock.systemUTC());
        opened.push(gateway);
        var connection = new Resp(gateway.address().getPort());
        opened.push(connection);
        return connection;
    }

    private static String numbers(String afterEach) {
        return IntStream.range(1000, 2000).mapToObj(n -> " " + n + afterEach).collect(joining());
    }

    @AfterEach
    void stop() throws IOException {
        for (Closeable thing : opened) {
            thing.close();
        }
    }

    /** Returns how many parts are left. */
    private long sweep() throws IOException {
        try (Tallystick own =
                Tallystick.builder(host.config).mode(Mode.DEFERRED).open()) {
            new Sweeper(own, Clock.systemUTC()).run();
            return own.count(Range.prefix(PARTS)).value();
        }
    }

    @ParameterizedTest
    @EnumSource
    void nodeThatWasRewrittenUnderAnotherKeyIsNotShown(Mode mode) throws Exception {
        start(mode);
        Future<List<Object>> meanwhile = host.before(
                PARTS,
                () -> other.send("RENAME list renamed\nLSET renamed 0 9999\n").read(2));
        assertThat(client.call("LINDEX", "list", "0")).isEqualTo("$-1");
        assertThat(meanwhile.get()).containsExactly("+OK", "+OK");
    }

    @ParameterizedTest
    @EnumSource
    void nodesThatWereSweptAreNotTakenForATamperedList(Mode mode) throws Exception {
        start(mode);
        Future<Long> partsLeft = host.before(PARTS, () -> {
            other.send("DEL list\nRPUSH list new\n").read(2);
            return sweep();
        });
        assertThat(client.call("LRANGE", "list", "0", "-1")).isEqualTo(List.of("$new"));
        assertThat(partsLeft.get()).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void fieldsOfAHashAreOfTheSameInstantAsItsKey(Mode mode) throws Exception {
        start(mode);
        client.send("HSET hash" + numbers(" v") + "\n").read();
        Future<Object> meanwhile = host.before(PARTS, () -> other.call("HSET", "hash", "new", "v"));
        assertThat(client.send("MULTI\nHLEN hash\nHGET hash new\nEXEC\n").read(4))
                .endsWith(List.of(":1001", "$v"));
        assertThat(meanwhile.get()).isEqualTo(":1");
    }

    @ParameterizedTest
    @EnumSource
    void elementThatAnotherGatewayTakesBeforeTheCommitIsNotPoppedAgain(Mode mode) throws Exception {
        start(mode);
        client.call("RPUSH", "queue", "first", "second");
        // Only the commit, which writes what is left of the list, has the second element.
        Future<Object> meanwhile = host.before("second", () -> other.call("LPOP", "queue"));
        assertThat(client.call("BLPOP", "queue", "0")).isEqualTo(List.of("$queue", "$second"));
        assertThat(meanwhile.get()).isEqualTo("$first");
    }

    @ParameterizedTest
    @EnumSource
    void keysThatAScriptListedAreStillAllOfThemWhenItCommits(Mode mode) throws Exception {
        start(mode);
        Future<Object> meanwhile = host.before("counted=", () -> other.call("SET", "new", "1"));
        String script = "return redis.call('set', 'count', 'counted=' .. #redis.call('keys', '*'))";
        assertThat(client.call("EVAL", script, "0")).isEqualTo("+OK");
        assertThat(meanwhile.get()).isEqualTo("+OK");
        assertThat(client.call("GET", "count")).isEqualTo("$counted=2");
    }

    @ParameterizedTest
    @EnumSource
    void keysThatAScriptOnlyListsAreOfOneInstant(Mode mode) throws Exception {
        start(mode);
        String value = "x".repeat(300_000);
        client.call("MSET", "wide1", value, "wide2", value, "wide3", value);
        // Each value fills a reply, and only the scan's later requests name a key.
        Future<Object> meanwhile = host.before("wide", () -> other.call("DEL", "wide1", "wide2", "wide3"));
        assertThat(client.call("EVAL", "return redis.call('keys', 'wide*')", "0"))
                .isEqualTo(List.of());
        assertThat(meanwhile.get()).isEqualTo(":3");
    }

    @Test
    void subscriberGetsNoMessageFromBeforeItSubscribedThoughTheLogIsReadLate() throws Exception {
        start(Mode.ONLINE);
        try (var late = new Resp(client.socket.getPort())) {
            client.call("SUBSCRIBE", "news");
            other.call("PUBLISH", "news", "first");
            // This host sends no wake-ups, so the gateway reads the log again only after a second.
            client.read();
            other.call("PUBLISH", "news", "before");
            late.call("SUBSCRIBE", "news");
            other.call("PUBLISH", "news", "after");
            assertThat(late.read()).isEqualTo(List.of("$message", "$news", "$after"));
        }
    }

    @Test
    void sweeperKeepsTheNodesOfAListThatIsRenamedAfterItsNoteWasRead() throws Exception {
        start(Mode.ONLINE);
        Future<Object> meanwhile = host.before("redis:k", () -> other.call("RENAME", "list", "renamed"));
        assertThat(sweep()).isPositive();
        assertThat(meanwhile.get()).isEqualTo("+OK");
        assertThat((List<?>) client.call("LRANGE", "renamed", "0", "-1")).hasSize(1000);
    }
}
