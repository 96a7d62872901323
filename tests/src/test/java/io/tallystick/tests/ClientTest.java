package io.tallystick.tests;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.client.Entry;
import io.tallystick.client.Fields;
import io.tallystick.client.LimitExceededException;
import io.tallystick.client.Mode;
import io.tallystick.client.Range;
import io.tallystick.client.Result;
import io.tallystick.client.Scan;
import io.tallystick.client.Tallystick;
import io.tallystick.client.Transaction;
import io.tallystick.client.Version;
import io.tallystick.node.Node;
import io.tallystick.protocol.Limits;
import io.tallystick.recovery.file.ShardFiles;
import io.tallystick.tests.support.Eventually;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.Nodes;
import io.tallystick.tests.support.Randomness;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The public API against a real server of three shards. */
class ClientTest extends HomeFixture {
    @AutoClose
    private Node node;

    @BeforeEach
    void serve() throws IOException {
        node = Nodes.start(home, 3, Duration.ofHours(1));
    }

    @Test
    void onlineResultsAreFinalAndDeferredOnesAfterVerify() throws IOException {
        try (Tallystick online = Tallystick.open(home.clientConfig());
                Tallystick deferred = Nodes.client(home, Mode.DEFERRED)) {
            assertThat(online.put("alice", "100").isFinal()).isTrue();
            assertThat(online.count(Range.all()).isFinal()).isTrue();

            var read = deferred.get("alice");
            var scan = deferred.scan(Range.all(), 10);
            assertThat(List.of(read, scan)).noneMatch(Result::isFinal);
            deferred.verify();
            assertThat(List.of(read, scan)).allMatch(Result::isFinal);
            assertThat(read.whenFinal().join().orElseThrow().text()).isEqualTo("100");
        }
    }

    @Test
    void closeWaitsForCallsThatNobodyWaitedFor() throws IOException {
        CompletableFuture<Result<Version>> write;
        Tallystick client = Nodes.client(home, Mode.DEFERRED);
        try (client) {
            write = client.putAsync(bytes("alice"), bytes("100"));
        }
        assertThat(write).isCompletedWithValueMatching(Result::isFinal);
        assertThatThrownBy(() -> client.get("alice"))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("closed");
    }

    @Test
    void shutdownMakesProvisionalResultsFinalAndTheClientFindsTheNewPort() throws IOException {
        try (Tallystick client = Nodes.client(home, Mode.DEFERRED)) {
            client.put("alice", "100");
            var read = client.get("alice");
            node.close();
            assertThat(read.whenFinal()).succeedsWithin(Duration.ofMinutes(1));

            var afterwards = client.getAsync(bytes("alice"));
            node = Nodes.start(home, 3);
            assertThat(afterwards.join().value().orElseThrow().text()).isEqualTo("100");
        }
    }

    @Test
    void largestKeysValuesAndTransactionsSurviveARestart() throws IOException {
        byte[] key = new byte[Limits.KEY_BYTES];
        byte[] value = new byte[Limits.VALUE_BYTES];
        Randomness.seeded(1).nextBytes(value);
        var large = new Transaction();
        var readLarge = new Transaction();
        for (int i = 0; i < 15; i++) {
            large.put(bytes("{large}" + i), value);
            readLarge.get(bytes("{large}" + i));
        }
        var many = new Transaction();
        for (int i = 0; i < Limits.TRANSACTION_OPERATIONS; i++) {
            many.put(bytes("{many}" + i), new byte[0]);
        }
        try (Tallystick client = Nodes.client(home, Mode.ONLINE)) {
            client.put(key, value);
            client.commit(large);
            client.commit(many);
        }
        node.close();
        node = Nodes.start(home, 3);
        try (Tallystick client = Nodes.client(home, Mode.ONLINE)) {
            assertThat(client.get(key).value().orElseThrow().value()).isEqualTo(value);
            assertThat(client.commit(readLarge).value().reads())
                    .hasSize(15)
                    .allMatch(read -> Arrays.equals(read.orElseThrow().value(), value));
            assertThat(client.count(Range.prefix("{many}")).value()).isEqualTo(Limits.TRANSACTION_OPERATIONS);

            readLarge.get(bytes("{large}0")).delete(bytes("{large}0"));
            assertThatThrownBy(() -> client.commit(readLarge)).isInstanceOf(LimitExceededException.class);
            assertThat(client.count(Range.prefix("{large}")).value()).isEqualTo(15);
            assertThatThrownBy(() -> large.put(bytes("{large}"), value)).hasMessageContaining("16 MiB");
            assertThatThrownBy(() -> many.delete(bytes("{many}"))).hasMessageContaining("10000");
        }
    }

    @Test
    void smallChangesOfALargeValueBringACheckpointThatBoundsTheReplay() throws IOException {
        node.close();
        node = serveCheckpointingAfter(1 << 20);
        byte[] key = bytes("large");
        try (Tallystick client = Nodes.client(home, Mode.ONLINE)) {
            var files = new ShardFiles(home.shard(client.shardOf(key)));
            long before =
                    files.checkpoints().isEmpty() ? 0 : files.checkpoints().lastKey();
            client.put(key, Fields.encode(Map.of("photo", new byte[200_000])));
            for (int i = 0; i < 10; i++) {
                assertThat(client.setField(key, "visits", bytes("" + i)).value())
                        .isPresent();
            }
            Eventually.holds(
                    "there is a newer checkpoint", () -> files.checkpoints().higherKey(before) != null);
        }
    }

    @Test
    void badArgumentsAreRefusedWithTheRemedy() throws IOException {
        try (Tallystick client = Nodes.client(home, Mode.ONLINE)) {
            assertThatThrownBy(() -> client.get(new byte[Limits.KEY_BYTES + 1]))
                    .isInstanceOf(LimitExceededException.class)
                    .hasMessageContaining("4096");
            assertThatThrownBy(() -> client.put(bytes("a"), new byte[Limits.VALUE_BYTES + 1]))
                    .isInstanceOf(LimitExceededException.class);
            assertThatThrownBy(() -> client.get("")).hasMessageContaining("empty");
            assertThatThrownBy(() -> client.commit(new Transaction())).hasMessageContaining("empty");
            var twoShards = new Transaction().put("foo", "1").put("bar", "1");
            assertThatThrownBy(() -> client.commit(twoShards.put("", "1"))).hasMessageContaining("empty");
            assertThat(client.count(Range.all()).value()).isZero();
        }
    }

    @Test
    void comparedRangeIsOnlyWhatTheScanCovered() throws IOException {
        try (Tallystick client = Nodes.client(home, Mode.ONLINE)) {
            List.of("{t}1", "{t}3", "{t}5").forEach(key -> client.put(key, "v"));
            Scan firstTwo = client.scan(Range.prefix("{t}"), 2).value();
            var unchanged = new Transaction().ifUnchanged(firstTwo);
            client.put("{t}6", "beyond the scan");
            assertThat(client.commit(unchanged).value().succeeded()).isTrue();
            client.put("{t}2", "a phantom");
            assertThat(client.commit(unchanged).value().succeeded()).isFalse();
        }
    }

    @Test
    void reverseScanFindsTheKeysAtEachEdgeOfABound() throws IOException {
        byte[] greatest = new byte[Limits.KEY_BYTES];
        Arrays.fill(greatest, (byte) 0xff);
        byte[] longestBelowB = greatest.clone();
        longestBelowB[0] = 'a';
        var keys = List.of(greatest, bytes("b\0"), bytes("b"), longestBelowB, new byte[2], new byte[1]);
        try (Tallystick client = Nodes.client(home, Mode.ONLINE)) {
            keys.forEach(key -> client.put(key, key));
            Range rest = Range.all();
            for (byte[] key : keys) {
                assertThat(lastOf(client, rest)).containsExactly(key);
                assertThat(lastOf(client, rest.to(Arrays.copyOf(key, key.length + 1))))
                        .containsExactly(key);
                rest = rest.to(key);
            }
            assertThat(lastOf(client, rest)).isEmpty();
        }
    }

    private static List<byte[]> lastOf(Tallystick client, Range range) {
        return client.reverseScan(range, 1).value().entries().stream()
                .map(Entry::key)
                .toList();
    }

    @Test
    void blockingInACallbackFailsRatherThanHangs() throws IOException {
        try (Tallystick client = Nodes.client(home, Mode.DEFERRED)) {
            var nested = client.get("a").whenFinal().thenApply(unused -> client.get("b"));
            client.verify();
            assertThatThrownBy(nested::join).hasCauseInstanceOf(IllegalStateException.class);
        }
    }

    @ParameterizedTest
    @EnumSource
    void manyThreadsOnOneClientRaiseNoAlarmAndLoseNoUpdate(Mode mode) throws Exception {
        int threads = 16;
        int increments = 60;
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        try (Tallystick client = Nodes.client(home, mode)) {
            List.of("n0", "n1", "n2").forEach(key -> client.put(key, "0"));
            Callable<Void> worker = () -> {
                for (int i = 0; i < increments; i++) {
                    increment(client, bytes("n" + i % 3));
                    byte[] own = bytes(Thread.currentThread().getName() + "/" + i);
                    var unused = client.putAsync(own, own);
                    assertThat(client.get(own).value()).isPresent();
                    assertThat(client.scan(Range.prefix("n"), 10).value().entries())
                            .hasSize(3);
                    if (i % 20 == 0) {
                        client.verify();
                    }
                }
                return null;
            };
            for (Future<Void> done : pool.invokeAll(Collections.nCopies(threads, worker))) {
                done.get();
            }
            assertThat(client.scan(Range.prefix("n"), 10).value().entries())
                    .extracting(Entry::text)
                    .containsOnly(Integer.toString(threads * increments / 3));
        } finally {
            pool.shutdown();
        }
    }

    private static void increment(Tallystick client, byte[] key) {
        Transaction next;
        do {
            Entry now = client.get(key).value().orElseThrow();
            next = new Transaction()
                    .ifVersion(key, now.version())
                    .put(key, bytes(Integer.toString(Integer.parseInt(now.text()) + 1)));
        } while (!client.commit(next).value().succeeded());
    }
}
