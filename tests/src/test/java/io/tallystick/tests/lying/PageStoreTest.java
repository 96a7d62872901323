package io.tallystick.tests.lying;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.client.IntegrityViolationException;
import io.tallystick.client.Mode;
import io.tallystick.client.SimulatedNetwork;
import io.tallystick.client.Tallystick;
import io.tallystick.protocol.cell.Cell;
import io.tallystick.protocol.verifier.TableShape;
import io.tallystick.shard.engine.ShardOptions;
import io.tallystick.shard.link.AlarmException;
import io.tallystick.tests.support.Scheduler;
import io.tallystick.tests.support.SimulatedShard;
import io.tallystick.tests.support.TestCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The real shard on a page store that lies: the host stumbles, and the client hears the verifier's verdict. */
class PageStoreTest {
    @Test
    void scrubFindsADamagedPageThatNobodyReads(@TempDir Path directory) throws IOException {
        var scheduler = new Scheduler();
        var options = new ShardOptions(Duration.ofSeconds(1), 0, TableShape.MAX_CACHED_NODES, Long.MAX_VALUE, 1);
        var node = new SimulatedShard(new TestCluster(1, 1, 1), 0, directory.resolve("shard"), options, scheduler);
        scheduler.advance(Duration.ofSeconds(5));
        assertThat(node.failure).isNull();
        node.pages.pages.firstEntry().getValue()[Cell.VERSION_OFFSET] ^= 1;
        scheduler.advance(Duration.ofSeconds(5));
        assertThat(node.failure).isInstanceOf(AlarmException.class);
        node.crash();
    }

    @Test
    void damagedPageIsNotPublishedInACheckpointAndTheLogRebuildsIt(@TempDir Path directory) throws IOException {
        var scheduler = new Scheduler();
        var cluster = new TestCluster(1, 1, 1);
        var options = new ShardOptions(Duration.ofSeconds(1), 0, TableShape.MAX_CACHED_NODES, Long.MAX_VALUE, 1);
        var node = new SimulatedShard(cluster, 0, directory.resolve("shard"), options, scheduler);
        Function<SimulatedShard, Tallystick> connect = to -> SimulatedNetwork.client(
                cluster.config(cluster.admin),
                Mode.ONLINE,
                scheduler,
                (shard, wire) -> to.accept(wire),
                () -> 0,
                cluster.random);
        scheduler.await(connect.apply(node).putAsync(bytes("a"), bytes("100")));
        byte[] page = node.pages.pages.firstEntry().getValue();
        page[page.length - 1] ^= 1;
        node.shard.drain();
        scheduler.runUntil(() -> node.failure != null);
        assertThat(node.failure).hasMessageContaining("checkpoint was refused");
        node.crash();

        var restarted = new SimulatedShard(cluster, 0, directory.resolve("shard"), options, scheduler);
        assertThat(scheduler
                        .await(connect.apply(restarted).getAsync(bytes("a")))
                        .value()
                        .orElseThrow()
                        .text())
                .isEqualTo("100");
        restarted.crash();
    }

    enum Damage {
        CHANGED,
        GARBAGE,
        MISSING,
        STALE,
        SWAPPED
    }

    @ParameterizedTest
    @EnumSource
    void damagedPageGivesAViolationAndNeverOtherData(Damage damage, @TempDir Path directory) throws IOException {
        var scheduler = new Scheduler();
        var cluster = new TestCluster(1, 1, 1);
        var options = new ShardOptions(Duration.ofSeconds(1), 0, TableShape.MAX_CACHED_NODES, Long.MAX_VALUE, 1);
        var node = new SimulatedShard(cluster, 0, directory.resolve("shard"), options, scheduler);
        Supplier<Tallystick> connect = () -> SimulatedNetwork.client(
                cluster.config(cluster.admin),
                Mode.ONLINE,
                scheduler,
                (shard, wire) -> node.accept(wire),
                () -> 0,
                cluster.random);
        Tallystick client = connect.get();
        for (int i = 10; i < 60; i++) {
            scheduler.await(client.putAsync(bytes("k" + i), bytes("old")));
        }
        TreeMap<Long, byte[]> pages = node.pages.pages;
        byte[] stale = pages.lastEntry().getValue();
        scheduler.await(client.putAsync(bytes("k59"), bytes("new")));

        byte[] page = pages.lastEntry().getValue();
        switch (damage) {
            case CHANGED -> page[page.length - 1] ^= 1;
            case GARBAGE -> Arrays.fill(page, (byte) 0xff);
            case MISSING -> pages.pollLastEntry();
            case STALE -> pages.put(pages.lastKey(), stale);
            case SWAPPED -> pages.put(pages.lastKey(), pages.firstEntry().getValue());
        }

        for (Tallystick asking : List.of(client, connect.get())) {
            assertThatThrownBy(() -> scheduler.await(asking.getAsync(bytes("k59"))))
                    .isInstanceOfSatisfying(
                            IntegrityViolationException.class,
                            e -> assertThat(e.code()).isEqualTo("PAGE_MISMATCH"));
        }
        assertThat(node.failure).isInstanceOf(AlarmException.class);
        node.crash();
    }
}
