package io.tallystick.tests.lying;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.client.Mode;
import io.tallystick.client.Range;
import io.tallystick.client.Result;
import io.tallystick.client.Scan;
import io.tallystick.client.Tallystick;
import io.tallystick.client.Transaction;
import io.tallystick.client.UnconfirmedException;
import io.tallystick.client.secrecy.DataKeys;
import io.tallystick.protocol.Limits;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.channel.Frame;
import io.tallystick.tests.support.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * R5 for a call that takes several replies. The host has all of them certified but one, and crashes so that this one,
 * which may be a lie, is never checked. Whichever it picks, the result is never final.
 */
class PartsTest extends Stage {
    private static final int NO_REPLY = -1;

    private final List<ScriptedHost> hosts = new ArrayList<>();
    private int replies;

    @TempDir
    Path directory;

    @BeforeEach
    void createTwoShards() {
        cluster = new TestCluster(2, 1, 1);
        hosts.add(new ScriptedHost(cluster, 0).create());
        hosts.add(new ScriptedHost(cluster, 1).create());
        client = connect(cluster.admin, Mode.DEFERRED);
    }

    @Override
    ScriptedHost hostOf(int shard) {
        return hosts.get(shard);
    }

    @Test
    void scanOfTwoShardsWithOneInThreeRequests() {
        store(Limits.SCAN_BYTES, "{bar}1", "{bar}2", "{bar}3");

        assertNeedsEveryReply(4, () -> client.scanAsync(Range.all(), 10));
        assertNeedsEveryReply(4, () -> client.reverseScanAsync(Range.all(), 10));
    }

    @Test
    void reverseScanTakesTheGreatestKeyOfAllShards() {
        store(1, "{bar}1", "{foo}1");
        assertThat(hosts).allMatch(shard -> shard.cells.size() == 2);

        Scan last = finish(client.reverseScanAsync(Range.all(), 1), NO_REPLY).value();
        assertThat(last.entries().get(0).key()).isEqualTo(bytes("{foo}1"));
    }

    @Test
    void countOfTwoShardsWithOneInThreeRequests() {
        store(Limits.COUNT_BYTES, "{bar}1", "{bar}2", "{bar}3");

        assertNeedsEveryReply(4, () -> client.countAsync(Range.all()));
    }

    @Test
    void scanOfTwoShardsStopsAtItsLimit() {
        store(1, "{bar}1", "{bar}2", "{foo}1", "{foo}2");
        Scan scan = finish(client.scanAsync(Range.all(), 3), NO_REPLY).value();
        assertThat(scan.entries()).hasSize(3);
        var rest = client.scanAsync(scan.rest().orElseThrow(), 3);
        assertThat(finish(rest, NO_REPLY).value().entries()).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void silentShardDoesNotHideAnotherThatLies(int liar) {
        var status = client.statusAsync();
        scheduler.runDue();
        turnTo(lines.get(liar));
        byte[] reply = runFrame();
        reply[reply.length - 1] ^= 1;
        deliver(reply);
        assertViolation(status, Violation.FORGED_REPLY);
    }

    @Test
    void statusOfTwoShards() {
        assertNeedsEveryReply(2, client::statusAsync);
    }

    /** The shard only says that a guard failed. That the value differs rests on the reads before and after. */
    @Test
    void failedCompareOfAnEncryptedValue() throws IOException {
        client = connectWith(DataKeys.generate(false, cluster.random));
        store(1, "a");

        var guarded = new Transaction().ifValue(bytes("a"), bytes("other")).delete(bytes("a"));
        assertNeedsEveryReply(3, () -> client.commitAsync(guarded));
    }

    /** Re-encryption takes 1,000 keys at a time, so there are two scans, each with its write. */
    @Test
    void reencryptionInTwoRounds() throws IOException {
        DataKeys older = DataKeys.generate(false, cluster.random);
        Tallystick withOlderKey = connectWith(older);
        client = connectWith(older.rotated(cluster.random));
        var current = new Transaction();
        IntStream.range(0, 999).forEach(i -> current.put(bytes("{bar}m" + i), new byte[1]));
        finish(client.commitAsync(current), NO_REPLY);

        assertNeedsEveryReply(4, () -> {
            Tallystick withNewerKey = client;
            client = withOlderKey;
            store(1, "{bar}a", "{bar}z");
            client = withNewerKey;
            return client.reencryptAsync(Range.prefix("{bar}"));
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void verifyNeedsEveryShard(int unchecked) {
        finish(client.statusAsync(), unchecked);

        assertThatThrownBy(() -> finish(client.verifyAsync(), NO_REPLY)).isInstanceOf(UnconfirmedException.class);
    }

    private void assertNeedsEveryReply(int count, Supplier<CompletableFuture<? extends Result<?>>> call) {
        assertThat(finish(call.get(), NO_REPLY).isFinal())
                .as("with an honest host")
                .isTrue();
        assertThat(replies).isEqualTo(count);

        for (int unchecked = 0; unchecked < count; unchecked++) {
            int without = unchecked;
            assertThatThrownBy(
                            () -> scheduler.await(finish(call.get(), without).whenFinal()), "without reply %d", without)
                    .isInstanceOf(UnconfirmedException.class);
        }
    }

    private void store(int valueBytes, String... keys) {
        for (String key : keys) {
            finish(client.putAsync(bytes(key), new byte[valueBytes]), NO_REPLY);
        }
    }

    /** Answers frames until the call ends, and certifies each reply but number {@code unchecked}. */
    private <T> T finish(CompletableFuture<T> call, int unchecked) {
        for (replies = 0; awaitFrame(call); ) {
            int shard = hosts.indexOf(host);
            List<byte[]> before = List.copyOf(host.log);
            // A frame with no request only asks for finality.
            boolean counts = Frame.requests(line().frames.element()).hasMore();
            deliver(runFrame());
            replies += counts ? 1 : 0;
            if (counts && replies - 1 == unchecked) {
                crash(shard, before);
            } else {
                certify();
            }
        }
        return scheduler.await(call);
    }

    /** The farewell has the client send again whatever it has sent since, even a write. */
    private void crash(int shard, List<byte[]> records) {
        byte[] farewell = dismiss();
        line().frames.clear();
        hosts.set(shard, new ScriptedHost(cluster, shard).recover(records));
        hosts.get(shard).certify();
        ScriptedHost crashed = host;
        deliver(farewell);
        lines.stream().filter(line -> line.at == crashed).forEach(line -> line.toClient.close());
    }

    /** Makes a line that has a frame the newest, which the stage then serves. Returns false once the call has ended. */
    private boolean awaitFrame(CompletableFuture<?> call) {
        scheduler.runDue();
        scheduler.runUntil(() -> call.isDone() || lineWithAFrame().isPresent());
        Optional<Line> next = lineWithAFrame();
        next.ifPresent(this::turnTo);
        return next.isPresent();
    }

    private Tallystick connectWith(DataKeys keys) throws IOException {
        Path file = Files.writeString(Files.createTempFile(directory, "data", ".key"), keys.revealText());
        return connectWithDataKey(file);
    }
}
