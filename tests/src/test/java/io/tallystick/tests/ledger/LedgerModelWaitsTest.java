package io.tallystick.tests.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.client.Change;
import io.tallystick.client.Fields;
import io.tallystick.client.Range;
import io.tallystick.client.SimulatedNetwork;
import io.tallystick.client.Snapshot;
import io.tallystick.client.SnapshotEndedException;
import io.tallystick.client.Tallystick;
import io.tallystick.client.Transaction;
import io.tallystick.client.Version;
import io.tallystick.client.View;
import io.tallystick.client.Watch;
import io.tallystick.protocol.Limits;
import io.tallystick.shard.engine.ShardMetrics;
import io.tallystick.shard.engine.ShardOptions;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What becomes of snapshots and watches as simulated time passes. */
class LedgerModelWaitsTest {
    private static final int SHARDS = 2;
    private static final byte[] KEY = ModelRange.bytes("key");

    private final ModelStore store =
            new ModelStore(SHARDS, new ShardOptions(Duration.ofSeconds(1), 0, 20, 1L << 40, 1));
    private final Tallystick client = store.client;

    LedgerModelWaitsTest() throws IOException {}

    private void put(String value) {
        store.await(client.putAsync(KEY, ModelRange.bytes(value)));
    }

    private String read(View view) {
        return store.await(view.getAsync(KEY)).value().orElseThrow().text();
    }

    private void advance(int seconds) {
        store.scheduler.advance(Duration.ofSeconds(seconds));
    }

    @Test
    void snapshotLastsWhileItsClientLivesAndEndsAfterItDies() throws IOException {
        put("old");
        Tallystick mortal = store.connect();
        Snapshot snapshot = store.await(mortal.snapshotAsync(Range.all()));
        put("new");
        advance(60);
        store.restart(client.shardOf(KEY));
        advance(60);
        assertThat(read(snapshot)).isEqualTo("old");

        SimulatedNetwork.abandon(mortal);
        advance(14);
        assertThat(store.total(ShardMetrics.Gauges::snapshots)).isEqualTo(SHARDS);
        assertThat(store.total(ShardMetrics.Gauges::pastCells)).isOne();
        advance(9);
        assertThat(store.total(ShardMetrics.Gauges::snapshots)).isZero();
        assertThat(store.total(ShardMetrics.Gauges::pastCells)).isZero();
    }

    @Test
    void snapshotThatRetainsTooMuchEndsWhileWritersAndYoungerSnapshotsGoOn() {
        int size = Limits.VALUE_BYTES - 1000;
        List<byte[]> keys = IntStream.range(0, 8)
                .mapToObj(n -> ModelRange.bytes("{one shard}" + n))
                .toList();
        keys.forEach(key -> store.await(client.putAsync(key, Fields.encode(Map.of("padding", new byte[size])))));
        var snapshots = new ArrayList<Snapshot>();
        var versions = new ArrayList<Version>();
        for (int write = 0; write <= Limits.RETAINED_BYTES / size; write++) {
            // Only a key's first write after a snapshot leaves a past cell. Setting a field keeps the log small.
            if (write % keys.size() == 0) {
                snapshots.add(store.await(client.snapshotAsync(Range.prefix("{one shard}"))));
                versions.add(store.await(client.getAsync(keys.get(0)))
                        .value()
                        .orElseThrow()
                        .version());
                assertThat(versionIn(snapshots.get(0), keys.get(0))).isEqualTo(versions.get(0));
            }
            assertThat(store.await(client.setFieldAsync(keys.get(write % keys.size()), "field", new byte[1]))
                            .value())
                    .isPresent();
        }
        assertThatThrownBy(() -> versionIn(snapshots.get(0), keys.get(0))).isInstanceOf(SnapshotEndedException.class);
        assertThat(versionIn(snapshots.get(1), keys.get(0))).isEqualTo(versions.get(1));

        snapshots.forEach(Snapshot::close);
        advance(2);
        assertThat(store.total(ShardMetrics.Gauges::pastCells)).isZero();
    }

    private Version versionIn(View view, byte[] key) {
        return store.await(view.getAsync(key)).value().orElseThrow().version();
    }

    private CompletableFuture<List<Change>> pollForAMinute() {
        store.keep("k");
        var poll = store.await(client.ledger().watchAsync(Range.prefix("k"))).pollAsync(10, Duration.ofMinutes(1));
        advance(1);
        return poll;
    }

    @Test
    void idleWatchSendsOneRequestToEachShardEveryFiveSeconds() {
        var poll = pollForAMinute();
        long before = store.total(ShardMetrics.Gauges::requests);
        assertThat(store.await(poll)).isEmpty();
        assertThat(store.total(ShardMetrics.Gauges::requests) - before).isBetween(11L * SHARDS, 13L * SHARDS);
    }

    @Test
    void pollIsNotEmptyWhileAPartOfAFinalCommitIsUnapplied() {
        store.keep("k");
        List<String> keys = IntStream.range(0, 20).mapToObj(n -> "k" + n).toList();
        String prepared = keys.stream()
                .filter(key -> client.shardOf(ModelRange.bytes(key)) == 0)
                .findFirst()
                .orElseThrow();
        Watch watch = store.await(client.ledger().watchAsync(Range.of(ModelRange.bytes(prepared))));
        var transaction = new Transaction();
        keys.forEach(key -> transaction.put(key, "news"));
        Tallystick mortal = store.connect();
        store.await(mortal.commitAsync(transaction).thenRun(() -> SimulatedNetwork.abandon(mortal)));
        advance(1);
        assertThat(store.gauges(0).preparedParts()).isOne();
        assertThat(store.await(watch.pollAsync(10, Duration.ZERO))).hasSize(1);
    }

    @Test
    void wakeUpBringsAChangeAtOnce() {
        assertThat(delayOfAChange()).isLessThan(Duration.ofMillis(50));
    }

    @Test
    void withheldWakeUpOnlyDelaysAChange() {
        store.withholdsWakeUps = true;
        assertThat(delayOfAChange()).isBetween(Duration.ofSeconds(1), Duration.ofSeconds(5));
    }

    private Duration delayOfAChange() {
        var poll = pollForAMinute();
        long began = store.scheduler.now();
        put("news");
        assertThat(store.await(poll))
                .extracting(change -> ModelEntry.of(change).value())
                .containsExactly("news");
        assertThat(store.wakeUps).isOne();
        return Duration.ofNanos(store.scheduler.now() - began);
    }
}
