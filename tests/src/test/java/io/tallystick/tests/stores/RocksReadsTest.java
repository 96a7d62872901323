package io.tallystick.tests.stores;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.node.home.Home;
import io.tallystick.node.pages.PageStoreFactory;
import io.tallystick.node.pages.StoreChoice;
import io.tallystick.node.pages.StoreFile;
import io.tallystick.node.pages.StoreOptions;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.cell.Cell;
import io.tallystick.shard.store.ExternalPages;
import io.tallystick.shard.store.FreezablePageStore;
import io.tallystick.tests.support.PageBytes;
import io.tallystick.tests.support.Randomness;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.rocksdb.PerfContext;
import org.rocksdb.PerfLevel;
import org.rocksdb.RocksDB;

/** What a cold read of a page costs, by RocksDB's own counters. */
class RocksReadsTest {
    private static final int PAGES = 50_000;
    private static final int READS = 2000;

    /** With a gigabyte, the index stays in the cache. In the smallest share, a read takes only a part of it. */
    @ParameterizedTest
    @CsvSource({"1024, 1, 1.2, 4000", "512, 16, 3, 12000"})
    @Tag("long")
    void coldReadTakesAboutOneBlock(
            long megabytes, int shards, double maxBlocks, long maxBytes, @TempDir Path directory) throws Exception {
        var options = new StoreOptions(Optional.empty(), megabytes << 20, false);
        var pageStores = new PageStoreFactory(new Home(directory), StoreFile.fresh(StoreChoice.ROCKSDB), options);
        var pages = (ExternalPages) pageStores.pages(0, directory, shards, Runnable::run);
        var random = Randomness.seeded(1);
        // The counters belong to the thread, so any database can show them.
        try (pages;
                RocksDB meter = RocksDB.open(directory.resolve("meter").toString())) {
            pages.open();
            FreezablePageStore backing = pages.freezable();
            for (long slot = 0; slot < PAGES; slot++) {
                backing.write(Map.of(slot, page(random)));
            }
            backing.freeze();
            // Told that no page is live, the store merges its pages into tables of full size.
            backing.reclaim(0, 0).join();

            meter.setPerfLevel(PerfLevel.ENABLE_COUNT);
            PerfContext counters = meter.getPerfContext();
            counters.reset();
            for (byte[] page : backing.read(random.longs(READS, 0, PAGES).toArray())) {
                assertThat(page).isNotEmpty();
            }
            double blocks = (double) counters.getBlockReadCount() / READS;
            long bytes = counters.getBlockReadByte() / READS;
            assertThat(blocks).as("blocks for each read").isBetween(0.8, maxBlocks);
            assertThat(bytes).as("bytes for each read").isLessThan(maxBytes);
        }
    }

    /** One cell that fills a block, and does not compress. */
    private static byte[] page(Random random) {
        byte[] value = new byte[2100];
        random.nextBytes(value);
        Buffer cell = Cell.appendHeader(new Buffer(), 0, 0, 0, value.length);
        return PageBytes.pageOf(
                List.of(cell.raw(new byte[Cell.VERSION_BYTES]).raw(value).toArray()));
    }
}
