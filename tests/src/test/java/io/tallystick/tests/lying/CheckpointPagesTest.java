package io.tallystick.tests.lying;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.client.Entry;
import io.tallystick.client.Mode;
import io.tallystick.client.Range;
import io.tallystick.client.Scan;
import io.tallystick.client.SimulatedNetwork;
import io.tallystick.client.Tallystick;
import io.tallystick.protocol.Limits;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.verifier.CheckpointSeal;
import io.tallystick.protocol.verifier.TableShape;
import io.tallystick.recovery.checkpoint.FileCheckpoints;
import io.tallystick.shard.Disk;
import io.tallystick.shard.checkpoint.CheckpointImage;
import io.tallystick.shard.checkpoint.CheckpointStore;
import io.tallystick.shard.checkpoint.CheckpointWriter;
import io.tallystick.shard.engine.ShardOptions;
import io.tallystick.shard.link.AlarmException;
import io.tallystick.shard.store.CheckpointContents;
import io.tallystick.tests.support.Scheduler;
import io.tallystick.tests.support.SimulatedShard;
import io.tallystick.tests.support.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The real shard, and the pages of its checkpoints. */
class CheckpointPagesTest {
    private final Scheduler scheduler = new Scheduler();
    private final TestCluster cluster = new TestCluster(1, 1, 1);
    private ShardOptions options =
            new ShardOptions(Duration.ofSeconds(1), 0, ShardOptions.FEWEST_CACHED_NODES, Long.MAX_VALUE, 1);
    private SimulatedShard node;

    @TempDir
    Path directory;

    @AfterEach
    void crash() throws IOException {
        node.crash();
    }

    enum Addition {
        EMPTY_PAGE,
        GARBAGE,
        COPY_UNDER_ANOTHER_NUMBER,
        COPY_UNDER_THE_SAME_NUMBER
    }

    @ParameterizedTest
    @EnumSource
    void pageAddedToTheFileGivesAnAlarm(Addition addition) throws IOException {
        List<byte[]> blocks = checkpointOfOnePage();
        byte[] pages =
                blocks.stream().filter(CheckpointImage::holdsPages).findFirst().orElseThrow();
        byte[] page = Arrays.copyOfRange(pages, 1 + 2 * Integer.BYTES, pages.length);
        Buffer added = new Buffer().u8(pages[0]);
        switch (addition) {
            case EMPTY_PAGE -> added.i32(5).sized(new byte[0]);
            case GARBAGE -> added.i32(5).sized(new byte[] {9});
            case COPY_UNDER_ANOTHER_NUMBER -> added.i32(TableShape.FANOUT).sized(page);
            case COPY_UNDER_THE_SAME_NUMBER -> added.i32(0).sized(page);
        }
        blocks.add(blocks.size() - 1, added.toArray());
        try (CheckpointStore.Draft draft = checkpoints().create()) {
            for (byte[] block : blocks) {
                draft.append(block);
            }
            draft.publish(new CheckpointSeal(sealIn(blocks)).lineage().end().lsn());
        }
        assertThatThrownBy(this::start).isInstanceOf(AlarmException.class);
    }

    @Test
    void checkpointThatLacksAPageIsNotPublished() throws IOException {
        List<byte[]> blocks = checkpointOfOnePage();
        var writer = new CheckpointWriter(
                new FileCheckpoints(Files.createDirectory(directory.resolve("other"))),
                Disk.UNLIMITED,
                1 << 20,
                cluster.file,
                Runnable::run,
                () -> {});
        CheckpointContents cellsOnly = new CheckpointContents() {
            @Override
            public void page(int pageNumber, byte[] bytes, int at, int length) {
                writer.expect(length);
            }

            @Override
            public void cell(byte[] bytes, int cell) {
                writer.cell(bytes, cell);
            }
        };
        blocks.forEach(block -> CheckpointImage.unpack(block, cellsOnly));
        writer.publish(sealIn(blocks));
        assertThat(writer.outcome()).isCompletedExceptionally();
    }

    /** The smallest cache, frequent checkpoints, and keys and values on both sides of each limit of a page and a tag. */
    @ParameterizedTest
    @ValueSource(ints = {0, 64 << 10})
    void honestShardRaisesNoAlarm(int deferredBytes) throws IOException {
        options = new ShardOptions(Duration.ofSeconds(1), deferredBytes, ShardOptions.FEWEST_CACHED_NODES, 1 << 18, 1);
        var random = new Random(deferredBytes);
        int[] keyLengths = {2, 2, 9, 200, 1000, Limits.KEY_BYTES};
        int[] valueLengths = {0, 1, 30, 30, 500, 4000, 8150, 70_000};
        var model = new TreeMap<byte[], byte[]>(Arrays::compareUnsigned);
        for (int life = 0; life < 3; life++) {
            start();
            Tallystick client = connect();
            for (int i = 0; i < 1000; i++) {
                int number = random.nextInt(700);
                byte[] key = Arrays.copyOf(new Buffer().u16(number).toArray(), keyLengths[number % keyLengths.length]);
                if (random.nextInt(3) == 0) {
                    scheduler.await(client.deleteAsync(key));
                    model.remove(key);
                } else {
                    byte[] value = new byte[valueLengths[random.nextInt(valueLengths.length)] + random.nextInt(40)];
                    Arrays.fill(value, (byte) (i % 100));
                    scheduler.await(client.putAsync(key, value));
                    model.put(key, value);
                }
            }
            assertHolds(scheduler.await(client.scanAsync(Range.all(), 1000)).value(), model, false);
            assertHolds(
                    scheduler.await(client.reverseScanAsync(Range.all(), 1000)).value(), model, true);
            assertThat(node.failure).isNull();
            crash();
        }
        assertThat(checkpoints().exists()).isTrue();
    }

    private static void assertHolds(Scan scan, NavigableMap<byte[], byte[]> model, boolean inReverse) {
        assertThat(scan.entries().stream().map(Entry::key).map(Bytes::hex).toList())
                .isEqualTo((inReverse ? model.descendingKeySet() : model.keySet())
                        .stream().map(Bytes::hex).toList());
        assertThat(scan.entries()).allMatch(entry -> Arrays.equals(entry.value(), model.get(entry.key())));
    }

    private List<byte[]> checkpointOfOnePage() throws IOException {
        start();
        scheduler.await(connect().putAsync(bytes("a"), bytes("100")));
        node.shard.drain();
        scheduler.advance(Duration.ofSeconds(5));
        crash();
        var blocks = new ArrayList<byte[]>();
        checkpoints().read(blocks::add);
        return blocks;
    }

    private static byte[] sealIn(List<byte[]> blocks) {
        var image = new CheckpointImage();
        blocks.forEach(image::add);
        return image.seal();
    }

    private FileCheckpoints checkpoints() {
        return new FileCheckpoints(directory.resolve("shard"));
    }

    private void start() throws IOException {
        node = new SimulatedShard(cluster, 0, directory.resolve("shard"), options, scheduler);
    }

    private Tallystick connect() {
        SimulatedShard to = node;
        SimulatedNetwork.Server server = (shard, wire) -> to.accept(wire);
        var config = cluster.config(cluster.admin);
        return SimulatedNetwork.client(config, Mode.DEFERRED, scheduler, server, () -> 0, cluster.random);
    }
}
