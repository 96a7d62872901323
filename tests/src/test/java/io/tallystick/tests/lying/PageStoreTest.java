package io.tallystick.tests.lying;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.tallystick.client.IntegrityViolationException;
import io.tallystick.client.Mode;
import io.tallystick.client.SimulatedNetwork;
import io.tallystick.client.Tallystick;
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
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The real shard on a page store that lies: the host stumbles, and the client hears the verifier's verdict. */
class PageStoreTest {
    private static final ShardOptions OPTIONS =
            new ShardOptions(Duration.ofSeconds(1), 0, TableShape.MAX_CACHED_NODES, Long.MAX_VALUE, 1);

    private final Scheduler scheduler = new Scheduler();
    private final TestCluster cluster = new TestCluster(1, 1, 1);
    private SimulatedShard node;

    @TempDir
    Path directory;

    @BeforeEach
    void start() throws IOException {
        node = new SimulatedShard(cluster, 0, directory.resolve("shard"), OPTIONS, scheduler);
    }

    @AfterEach
    void crash() throws IOException {
        node.crash();
    }

    @Test
    void scrubFindsADamagedPageThatNobodyReads() {
        scheduler.advance(Duration.ofSeconds(5));
        assertThat(node.failure).isNull();
        node.pages.pages.firstEntry().getValue()[0] ^= 1;
        scheduler.advance(Duration.ofSeconds(5));
        assertThat(node.failure).isInstanceOf(AlarmException.class);
    }

    @Test
    void damagedPageIsNotPublishedInACheckpointAndTheLogRebuildsIt() throws IOException {
        scheduler.await(connect().putAsync(bytes("a"), bytes("100")));
        byte[] page = node.pages.pages.firstEntry().getValue();
        page[page.length - 1] ^= 1;
        node.shard.drain();
        scheduler.runUntil(() -> node.failure != null);
        assertThat(node.failure).isInstanceOf(AlarmException.class);
        crash();

        start();
        assertThat(Stage.text(scheduler.await(connect().getAsync(bytes("a"))))).isEqualTo("100");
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
    void damagedPageGivesAViolationAndNeverOtherData(Damage damage) {
        Tallystick client = connect();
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

        for (Tallystick asking : List.of(client, connect())) {
            var read = asking.getAsync(bytes("k59"));
            var failure = assertThrows(IntegrityViolationException.class, () -> scheduler.await(read));
            assertThat(failure.code()).isEqualTo("PAGE_MISMATCH");
        }
        assertThat(node.failure).isInstanceOf(AlarmException.class);
    }

    /** A client of the shard that runs now. It does not follow a restart. */
    private Tallystick connect() {
        SimulatedShard to = node;
        SimulatedNetwork.Server server = (shard, wire) -> to.accept(wire);
        var config = cluster.config(cluster.admin);
        return SimulatedNetwork.client(config, Mode.ONLINE, scheduler, server, () -> 0, cluster.random);
    }
}
