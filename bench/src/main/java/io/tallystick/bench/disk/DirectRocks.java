package io.tallystick.bench.disk;

import io.tallystick.bench.load.Sample;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.PrimitiveIterator;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.CompressionType;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/** Plain RocksDB in this process, with direct I/O, its log on and unsynced, and all its memory for write buffers and cache. */
public final class DirectRocks implements DiskStore {
    /** As many threads as our server reads with. Each waits for the disk in turn. */
    private static final int THREADS = 16;

    private static final long BUFFER_BYTES = 64 << 20;

    private final RocksDB database;
    private final WriteOptions logged;
    private final ExecutorService threads = Executors.newFixedThreadPool(THREADS);

    public DirectRocks(Path directory, long memoryBytes) throws IOException {
        RocksDB.loadLibrary();
        var table = new BlockBasedTableConfig()
                .setBlockCache(new LRUCache(memoryBytes - 2 * BUFFER_BYTES, -1, false, 0.5))
                .setFilterPolicy(new BloomFilter(10))
                .setCacheIndexAndFilterBlocks(true)
                .setPinL0FilterAndIndexBlocksInCache(true);
        var options = new Options()
                .setCreateIfMissing(true)
                .setUseDirectReads(true)
                .setUseDirectIoForFlushAndCompaction(true)
                .setWriteBufferSize(BUFFER_BYTES)
                .setCompressionType(CompressionType.NO_COMPRESSION)
                .setTableFormatConfig(table);
        try {
            database = RocksDB.open(options, directory.toString());
        } catch (RocksDBException e) {
            throw new IOException("RocksDB cannot use " + directory + " with direct I/O; choose another --dir", e);
        }
        logged = new WriteOptions();
    }

    @Override
    public void write(PrimitiveIterator.OfInt numbers) {
        var random = new SplittableRandom();
        while (numbers.hasNext()) {
            try (var batch = new WriteBatch()) {
                for (int i = 0; i < BATCH && numbers.hasNext(); i++) {
                    int number = numbers.nextInt();
                    batch.put(Records.key(number), Records.value(number, random));
                }
                database.write(logged, batch);
            } catch (RocksDBException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    @Override
    public Sample run(int records, int readPercent, Duration time) {
        long start = System.nanoTime();
        long deadline = start + time.toNanos();
        var counts = new ArrayList<CompletableFuture<Long>>();
        for (int i = 0; i < THREADS; i++) {
            counts.add(CompletableFuture.supplyAsync(() -> work(records, readPercent, deadline), threads));
        }
        long done = counts.stream().mapToLong(CompletableFuture::join).sum();
        return new Sample(done, System.nanoTime() - start, 0, 0);
    }

    private long work(int records, int readPercent, long deadline) {
        var random = new SplittableRandom();
        long done = 0;
        try {
            for (; System.nanoTime() - deadline < 0; done++) {
                int number = random.nextInt(records);
                if (random.nextInt(100) < readPercent) {
                    Records.check(number, database.get(Records.key(number)));
                } else {
                    database.put(logged, Records.key(number), Records.value(number, random));
                }
            }
        } catch (RocksDBException e) {
            throw new IllegalStateException(e);
        }
        return done;
    }

    @Override
    public void settle() {
        try {
            while (database.getLongProperty("rocksdb.num-running-compactions")
                            + database.getLongProperty("rocksdb.num-running-flushes")
                    > 0) {
                LockSupport.parkNanos(100_000_000);
            }
        } catch (RocksDBException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        threads.shutdown();
        database.close();
    }
}
