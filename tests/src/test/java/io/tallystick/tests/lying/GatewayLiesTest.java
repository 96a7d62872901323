package io.tallystick.tests.lying;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.client.IntegrityViolationException;
import io.tallystick.client.Mode;
import io.tallystick.client.Range;
import io.tallystick.client.Scan;
import io.tallystick.client.Tallystick;
import io.tallystick.client.UnconfirmedException;
import io.tallystick.client.Version;
import io.tallystick.redis.Gateway;
import io.tallystick.redis.data.RecordKeys;
import io.tallystick.redis.data.Sweeper;
import io.tallystick.tests.support.Front;
import io.tallystick.tests.support.Resp;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What a Redis client sees when the host serves a stale value or hides a member. */
class GatewayLiesTest {
    @TempDir
    Path directory;

    private SocketHost host;
    private Gateway gateway;
    private Resp client;

    private void start(Mode mode, Front.Secrecy secrecy) throws IOException {
        host = new SocketHost(directory, secrecy);
        gateway = Front.start(host.config, mode, Optional.empty(), Clock.systemUTC());
        client = new Resp(gateway.address().getPort());
        client.call("SET", "balance", "900");
        host.remember();
        client.call("SET", "balance", "100");
        assertThat(client.call("WAIT", "1", "0")).isEqualTo(":1");
    }

    private void lie() {
        host.tell(SocketHost.Lie.OLD_VALUE, key -> key.endsWith("balance"));
    }

    @AfterEach
    void stop() throws IOException {
        client.close();
        gateway.close();
        host.close();
    }

    @ParameterizedTest
    @CsvSource({"GET,PLAIN", "GET,ENCRYPTED", "INCR,PLAIN", "MGET,ENCRYPTED", "GETDEL,PLAIN"})
    void staleValueIsAnErrorAndTheShardStaysRefused(String command, Front.Secrecy secrecy) throws IOException {
        start(Mode.ONLINE, secrecy);
        lie();
        assertThat(client.call(command, "balance"))
                .asString()
                .startsWith("-INTEGRITY")
                .doesNotContain("900");
        assertThat(client.send("GET other\nSET other 1\nDBSIZE\n").read(3))
                .allMatch(reply -> reply.toString().startsWith("-INTEGRITY"));
        assertThat(client.call("PING")).isEqualTo("+PONG");
    }

    /** Makes a container of several nodes, and has the host remember them as they were before the last command. */
    private void withContainer(Mode mode, String fill, String each, String last) throws IOException {
        start(mode, Front.Secrecy.PLAIN);
        client.send(fill + IntStream.range(1000, 2000).mapToObj(n -> each + n).collect(joining()) + "\n")
                .read();
        host.remember();
        assertThat(client.send(last + "\nWAIT 1 0\n").read(2))
                .noneMatch(reply -> reply.toString().startsWith("-"));
    }

    @ParameterizedTest
    @CsvSource({
        "SADD c, ' ', SADD c new, SISMEMBER c new, OLD_CELL",
        "SADD c, ' ', SADD c new, SISMEMBER c new, PREVIOUS_CELL",
        "RPUSH c, ' ', LPUSH c new, LPOP c, OLD_CELL",
        "RPUSH c, ' ', LPUSH c new, BLPOP c 0, OLD_CELL",
        "ZADD c, ' 5 ', ZADD c 1 new, ZRANGEBYSCORE c 0 2, OLD_CELL"
    })
    void hiddenMemberIsAnError(String fill, String each, String last, String read, SocketHost.Lie lie)
            throws IOException {
        withContainer(Mode.ONLINE, fill, each, last);
        host.tell(lie, key -> key.startsWith("redis:f"));
        assertThat(client.send(read + "\n").read()).asString().startsWith("-INTEGRITY");
    }

    /** This host sends no wake-ups. */
    @Test
    void blockedPopGetsItsElementThoughNothingWakesIt() throws IOException {
        start(Mode.ONLINE, Front.Secrecy.PLAIN);
        try (var blocked = new Resp(gateway.address().getPort())) {
            blocked.send("BLPOP queue 0\n");
            assertThat(client.send("BLPOP queue 0.2\nRPUSH queue job\n").read(2))
                    .containsExactly("*-1", ":1");
            assertThat(blocked.read()).isEqualTo(List.of("$queue", "$job"));
        }
    }

    @Test
    void subscriberGetsNoMessageThatIsNotFinal() throws IOException {
        start(Mode.DEFERRED, Front.Secrecy.PLAIN);
        try (var subscriber = new Resp(gateway.address().getPort())) {
            subscriber.call("SUBSCRIBE", "news");
            host.stall();
            assertThat(client.send("PUBLISH news one\nPUBLISH news two\nBLPOP pause 1.5\n")
                            .read(3))
                    .startsWith(":1", ":1");
            assertThat(subscriber.call("PING")).isEqualTo(List.of("$pong", "$"));
            host.crash();
            assertThat(subscriber.read(2))
                    .containsExactly(List.of("$message", "$news", "$one"), List.of("$message", "$news", "$two"));
        }
    }

    @Test
    void subscriberIsToldOfAViolation() throws IOException {
        start(Mode.ONLINE, Front.Secrecy.PLAIN);
        try (var subscriber = new Resp(gateway.address().getPort())) {
            subscriber.call("SUBSCRIBE", "news");
            lie();
            client.call("GET", "balance");
            assertThat(subscriber.read(2)).asString().startsWith("[-INTEGRITY").endsWith("closed]");
        }
    }

    @Test
    void hiddenEntryOfAStreamIsAnError() throws IOException {
        start(Mode.ONLINE, Front.Secrecy.PLAIN);
        client.call("XADD", "log", "1", "f", "x".repeat(5000));
        host.remember();
        client.call("XADD", "log", "2", "f", "v");
        // The first node is the only one that the host remembers.
        host.tell(SocketHost.Lie.OLD_CELL, key -> key.startsWith("redis:f") && key.endsWith("0001"));
        assertThat(client.call("XRANGE", "log", "-", "+")).asString().startsWith("-INTEGRITY");
    }

    @Test
    void hiddenContainerIsAnError() throws IOException {
        withContainer(Mode.ONLINE, "SADD members", " ", "SADD members new");
        host.tell(SocketHost.Lie.OLD_CELL, key -> key.endsWith("members"));
        assertThat(client.call("SISMEMBER", "members", "new")).asString().startsWith("-INTEGRITY");
    }

    @Test
    void crashDoesNotMakeAMoveOfAFalseElementLast() throws IOException {
        withContainer(Mode.DEFERRED, "RPUSH c", " ", "LSET c 0 true");
        host.stall();
        host.tell(SocketHost.Lie.OLD_VALUE, key -> key.startsWith("redis:f"));
        client.call("LMOVE", "c", "taken", "LEFT", "LEFT");
        host.crash();
        assertThat(client.call("WAIT", "1", "0")).asString().startsWith("-UNCONFIRMED");
        assertThat(client.call("LRANGE", "taken", "0", "-1")).isEqualTo(List.of("$true"));
    }

    /** Unlike an old node, this one has the stamp that its parent expects. */
    @Test
    void crashDoesNotMakeAMoveFromAnAlteredNodeLast() throws IOException {
        withContainer(Mode.DEFERRED, "RPUSH c", " ", "LSET c 0 true");
        host.alter("true", "fake");
        client.call("LMOVE", "c", "taken", "LEFT", "LEFT");
        host.crash();
        assertThat(client.call("WAIT", "1", "0")).asString().startsWith("-UNCONFIRMED");
        assertThat(client.call("LRANGE", "taken", "0", "-1")).isEqualTo(List.of("$true"));
    }

    @Test
    void nodeWithFewerItemsThanItsParentCountsIsNotUsed() throws IOException {
        withContainer(Mode.DEFERRED, "RPUSH c", " ", "LSET c 0 true");
        // The longer length makes the first item swallow the second.
        host.alter("\4true", "\14true");
        assertThat(client.call("LINDEX", "c", "1")).isEqualTo("$1001");
        host.crash();
        assertThat(client.call("WAIT", "1", "0")).asString().startsWith("-UNCONFIRMED");
    }

    @Test
    void nodeThatNamesItselfAsItsChildIsNotFollowed() throws IOException {
        withContainer(Mode.DEFERRED, "RPUSH c", " ", "LSET c 0 true");
        host.alter("true", GatewayLiesTest::branchOverItself);
        assertThat(client.call("LINDEX", "c", "1")).isEqualTo("$1001");
        host.crash();
        assertThat(client.call("WAIT", "1", "0")).asString().startsWith("-UNCONFIRMED");
    }

    /** Makes a list's first leaf, whose items have four bytes each, into a branch with the same stamp, count and length. */
    private static String branchOverItself(String leaf) {
        ByteBuffer node = ByteBuffer.wrap(leaf.getBytes(ISO_8859_1));
        long stamp = node.getLong();
        int length = node.remaining();
        long firstNumber = 1;
        node.put((byte) 1).putLong(firstNumber).putLong(stamp);
        node.putLong((length - 1) / (Integer.BYTES + 4)).putInt(length);
        node.putInt(node.remaining() - Integer.BYTES);
        return Forger.text(node.array());
    }

    @Test
    void deferredWaitReportsIt() throws IOException {
        start(Mode.DEFERRED, Front.Secrecy.PLAIN);
        lie();
        assertThat(client.call("GET", "balance")).isEqualTo("$900");
        assertThat(client.call("WAIT", "1", "0")).asString().startsWith("-INTEGRITY");
    }

    @ParameterizedTest
    @EnumSource
    void crashDoesNotMakeAWriteFromAStaleValueLast(Front.Secrecy secrecy) throws IOException {
        start(Mode.DEFERRED, secrecy);
        host.stall();
        lie();
        client.call("DECRBY", "balance", "10");
        assertThat(client.call("WAIT", "1", "50")).asString().startsWith("-UNCONFIRMED");
        host.crash();
        assertThat(client.call("WAIT", "1", "0")).asString().startsWith("-UNCONFIRMED");
        assertThat(client.call("GET", "balance")).isEqualTo("$90");
        assertThat(client.call("WAIT", "1", "0")).isEqualTo(":1");
    }

    @Test
    void execWaitsUntilWhatWasWatchedIsFinal() throws IOException {
        start(Mode.DEFERRED, Front.Secrecy.PLAIN);
        client.call("WATCH", "balance");
        host.stall();
        lie();
        assertThat(client.call("GET", "balance")).isEqualTo("$900");
        host.crash();
        assertThat(client.send("MULTI\nSET balance 890\nEXEC\nGET balance\n").read(4))
                .endsWith("*-1", "$100");
    }

    @Test
    void sweeperDoesNotDeleteAKeyThatIsFalselyShownAsExpired() throws IOException {
        start(Mode.DEFERRED, Front.Secrecy.PLAIN);
        client.call("SETEX", "balance", "1000", "9");
        host.remember();
        // The new value takes as many bytes as the old one with its expiry. The note of that expiry stays behind.
        client.call("SET", "balance", "123456789");
        assertThat(client.call("WAIT", "1", "0")).isEqualTo(":1");
        host.stall();
        lie();
        Tallystick own = Tallystick.builder(host.config).mode(Mode.DEFERRED).open();
        new Sweeper(own, Clock.offset(Clock.systemUTC(), Duration.ofHours(1))).run();
        host.crash();
        assertThatThrownBy(own::close).isInstanceOf(UnconfirmedException.class);
        assertThat(client.call("GET", "balance")).isEqualTo("$123456789");
    }

    @Test
    void sweeperKeepsTheFieldsOfAHashWhoseKeyIsHidden() throws IOException {
        try (Tallystick checker = withLargeHash()) {
            sweepWhileHiding("redis:k");
            assertThat(checker.count(Range.prefix("redis:f")).value()).isEqualTo(200);
        }
    }

    @Test
    void sweeperKeepsTheNoteOfFieldsThatAreHidden() throws IOException {
        try (Tallystick checker = withLargeHash()) {
            checker.delete(RecordKeys.KEYS.keyBytes("large"));
            sweepWhileHiding("redis:f");
            assertThat(checker.count(Range.prefix("redis:h")).value()).isEqualTo(1);
        }
    }

    @Test
    void sweeperIsNotLedToTheKeyOfAnotherProgram() throws IOException {
        try (Tallystick checker = withLargeHash()) {
            checker.delete(RecordKeys.KEYS.keyBytes("large"));
            checker.put("ledger/alice", "100");
            host.mislead("redis:f", "ledger/alice");
            Tallystick own = sweepAndCrash();
            assertThatThrownBy(own::close).isInstanceOf(IntegrityViolationException.class);
            assertThat(checker.get("ledger/alice").value()).isPresent();
        }
    }

    @Test
    void sweeperWritesNothingOnTheWordOfAFalseScan() throws IOException {
        try (Tallystick checker = withLargeHash()) {
            checker.delete(RecordKeys.KEYS.keyBytes("large"));
            Scan fields = checker.scan(Range.prefix("redis:f"), 200).value();
            Version before = checker.put("mark", "").value();
            host.mislead("redis:f", Forger.text(fields.entries().get(199).key()));
            assertThatThrownBy(sweepAndCrash()::close).isInstanceOf(UnconfirmedException.class);
            // The one write that emptied the hash came from the second, true scan.
            assertThat(checker.count(Range.prefix("redis:f")).value()).isZero();
            assertThat(sequence(checker.put("mark", "").value())).isEqualTo(sequence(before) + 2);
        }
    }

    @Test
    void sweeperKeepsANewMessageThatIsShownAsOldUnderAnotherSpellingOfItsNumber() throws IOException {
        start(Mode.ONLINE, Front.Secrecy.PLAIN);
        client.call("PUBLISH", "news", "zero");
        client.call("PUBLISH", "news", "one");
        gateway.close();
        // Sixteen zeros are a message of 1970, with no channel and no body.
        host.disguise("redis:m{pub}", "redis:m{pub}0000000000000001", "redis:m{pub}1", "\0".repeat(16));
        assertThatThrownBy(sweepAndCrash()::close).isInstanceOf(UnconfirmedException.class);
        try (Tallystick checker = Tallystick.open(host.config)) {
            assertThat(checker.count(Range.prefix("redis:m")).value()).isEqualTo(2);
        }
    }

    @Test
    void crashDoesNotMakeACopyOfAFalseHashLast() throws IOException {
        start(Mode.DEFERRED, Front.Secrecy.PLAIN);
        fillLargeHash();
        try (Tallystick checker = Tallystick.open(host.config)) {
            Scan last = checker.reverseScan(Range.prefix("redis:f"), 1).value();
            host.mislead("redis:f", Forger.text(last.entries().get(0).key()));
        }
        assertThat(client.call("COPY", "large", "copy")).isEqualTo(":1");
        host.crash();
        assertThat(client.call("WAIT", "1", "0")).asString().startsWith("-UNCONFIRMED");
        assertThat(client.call("HLEN", "copy")).isEqualTo(":200");
    }

    @Test
    @Tag("long")
    void crashDoesNotMakeAScriptsCountOfKeysLastIfOneWasHidden() throws IOException {
        start(Mode.DEFERRED, Front.Secrecy.PLAIN);
        host.mislead("redis:k", "redis:l");
        client.call("EVAL", "return redis.call('set', 'count', #redis.call('keys', 'bal*'))", "0");
        host.crash();
        assertThat(client.call("WAIT", "1", "0")).asString().startsWith("-UNCONFIRMED");
        assertThat(client.call("GET", "count")).isEqualTo("$1");
    }

    @Test
    @Tag("long")
    void crashDoesNotMakeASortByAFalseWeightLast() throws IOException {
        start(Mode.DEFERRED, Front.Secrecy.PLAIN);
        client.send("SET limit 500\nRPUSH names limit balance\nWAIT 1 0\n").read(3);
        host.stall();
        lie();
        client.call("SORT", "names", "BY", "*", "STORE", "sorted");
        host.crash();
        assertThat(client.call("WAIT", "1", "0")).asString().startsWith("-UNCONFIRMED");
        assertThat(client.call("LRANGE", "sorted", "0", "-1")).isEqualTo(List.of("$balance", "$limit"));
    }

    @Test
    void subscriptionDoesNotStartFromAProvisionalNumber() throws IOException {
        start(Mode.DEFERRED, Front.Secrecy.PLAIN);
        host.stall();
        host.crashWhenAskedToVerify();
        assertThat(client.call("SUBSCRIBE", "news")).asString().startsWith("-UNCONFIRMED");
    }

    private static long sequence(Version version) {
        return Long.parseLong(version.toString().replaceAll(".*\\.", ""));
    }

    @Test
    void flushWritesNothingOnTheWordOfAProvisionalScan() throws IOException {
        start(Mode.DEFERRED, Front.Secrecy.PLAIN);
        host.stall();
        host.crashWhenAskedToVerify();
        assertThat(client.call("FLUSHDB")).asString().startsWith("-UNCONFIRMED");
        assertThat(client.call("GET", "balance")).isEqualTo("$100");
    }

    /** Stops the gateway too, since its own sweeper would get there first. */
    private Tallystick withLargeHash() throws IOException {
        start(Mode.ONLINE, Front.Secrecy.PLAIN);
        fillLargeHash();
        gateway.close();
        return Tallystick.open(host.config);
    }

    private void fillLargeHash() throws IOException {
        String fields = IntStream.range(0, 200).mapToObj(n -> " f" + n + " v").collect(joining());
        assertThat(client.send("HSET large" + fields + "\n").read(1)).containsExactly(":200");
    }

    private void sweepWhileHiding(String prefix) throws IOException {
        host.hide(prefix);
        assertThatThrownBy(sweepAndCrash()::close).isInstanceOf(UnconfirmedException.class);
    }

    /** Returns the sweeper's client. */
    private Tallystick sweepAndCrash() throws IOException {
        Tallystick own = Tallystick.builder(host.config)
                .mode(Mode.DEFERRED)
                .timeout(Duration.ofSeconds(2))
                .open();
        new Sweeper(own, Clock.systemUTC()).run();
        host.crash();
        return own;
    }
}
