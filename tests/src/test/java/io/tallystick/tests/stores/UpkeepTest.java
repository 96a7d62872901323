package io.tallystick.tests.stores;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Mode;
import io.tallystick.client.SimulatedNetwork;
import io.tallystick.client.Tallystick;
import io.tallystick.protocol.Limits;
import io.tallystick.protocol.verifier.TableShape;
import io.tallystick.shard.engine.MemoryBudget;
import io.tallystick.shard.engine.ShardOptions;
import io.tallystick.shard.link.AlarmException;
import io.tallystick.tests.support.Scheduler;
import io.tallystick.tests.support.SimulatedShard;
import io.tallystick.tests.support.TestCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How a shard scrubs its pages and packs its deferred cells, in simulated time. */
class UpkeepTest {
    private static final int VALUES = 12;

    private final Scheduler scheduler = new Scheduler();

    @AutoClose("crash")
    private SimulatedShard node;

    private Tallystick load(Path directory, int deferredBytes, int valueBytes) throws IOException {
        var cluster = new TestCluster(1, 1, 1);
        var options =
                new ShardOptions(Duration.ofSeconds(1), deferredBytes, TableShape.MAX_CACHED_NODES, Long.MAX_VALUE, 1);
        node = new SimulatedShard(cluster, 0, directory.resolve("shard"), options, scheduler);
        Tallystick client = SimulatedNetwork.client(
                cluster.config(cluster.admin),
                Mode.ONLINE,
                scheduler,
                (shard, wire) -> node.accept(wire),
                () -> 0,
                cluster.random);
        for (int i = 0; i < VALUES; i++) {
            scheduler.await(client.putAsync(("key" + i).getBytes(UTF_8), new byte[valueBytes]));
        }
        return client;
    }

    @Test
    void largePagesAreReadAtHalfAMegabyteASecondAndNoneIsPassedOver(@TempDir Path directory) throws IOException {
        load(directory, 0, Limits.VALUE_BYTES);
        var read = new AtomicLong();
        node.pages.onRead = read::addAndGet;
        scheduler.advance(Duration.ofSeconds(20));
        assertThat(read.get()).isBetween(8L << 20, 11L << 20);

        byte[] page = node.pages.pages.lastEntry().getValue();
        page[page.length - 1] ^= 1;
        scheduler.advance(Duration.ofSeconds(3 * VALUES));
        assertThat(node.failure).isInstanceOf(AlarmException.class);
    }

    @Test
    void slowPagesTakeAboutAHundredthOfTheShardsTime(@TempDir Path directory) throws IOException {
        load(directory, 0, 4000);
        var reads = new AtomicLong();
        node.pages.onRead = bytes -> {
            reads.incrementAndGet();
            scheduler.spend(Duration.ofMillis(50));
        };
        scheduler.advance(Duration.ofSeconds(100));
        assertThat(reads.get()).isBetween(18L, 22L);
    }

    @Test
    void deferredCellThatOutgrowsItsBudgetDoesNotFillTheNode(@TempDir Path directory) throws IOException {
        Tallystick client = load(directory, 20_000, 1);
        node.memory.setLimits(new MemoryBudget.Limits(Long.MAX_VALUE, 50_000, 1));
        var large = client.putAsync("key0".getBytes(UTF_8), new byte[100_000]);
        var next = client.putAsync("key1".getBytes(UTF_8), new byte[1]);
        scheduler.advance(Duration.ofSeconds(1));
        assertThat(large.thenCompose(stored -> next)).isCompleted();
    }
}
