package io.tallystick.pagestore.rocksdb;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.verifier.TableShape;
import io.tallystick.shard.DurableFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.rocksdb.AbstractNativeReference;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.Cache;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.CompressionType;
import org.rocksdb.DBOptions;
import org.rocksdb.IndexType;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.LRUCache;
import org.rocksdb.NativeLibraryLoader;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;

/** One open RocksDB database in the layout of a page store, and the native objects that go with it. */
final class Rocks implements AutoCloseable {
    private static final List<String> FAMILIES = List.of("default", "nodes", "catalogue");

    /** Left to itself RocksDB cuts a cache into parts of 512 KiB, and what is larger than a part is never kept. */
    private static final long MIN_CACHE_PART_BYTES = 8 << 20;

    private static final int MAX_CACHE_PARTS = 16;

    static {
        loadLibrary();
    }

    private final ArrayDeque<AbstractNativeReference> opened = new ArrayDeque<>();
    private final List<ColumnFamilyHandle> families = new ArrayList<>();
    final RocksDB db;

    /** A database that is not {@code writable} changes no file. It holds all its files open, so they may be deleted meanwhile. */
    Rocks(Path directory, RocksOptions options, boolean writable) throws RocksDBException {
        try {
            Cache cache = own(new LRUCache(options.cacheBytes(), cachePartBits(options.cacheBytes()), false, 0.9));
            // The pages get most of the write buffers, and each family has two.
            List<ColumnFamilyDescriptor> descriptors = FAMILIES.stream()
                    .map(name -> new ColumnFamilyDescriptor(
                            name.getBytes(US_ASCII),
                            family(cache, options.bufferBytes() / (name.equals("default") ? 3 : 12))))
                    .toList();
            DBOptions settings = own(new DBOptions())
                    .setCreateIfMissing(writable && !Files.exists(directory))
                    .setCreateMissingColumnFamilies(writable && !Files.exists(directory))
                    .setUseDirectReads(options.directIo())
                    .setUseDirectIoForFlushAndCompaction(options.directIo())
                    .setAvoidFlushDuringShutdown(true)
                    .setMaxBackgroundJobs(Math.max(2, Runtime.getRuntime().availableProcessors() / 2))
                    .setBytesPerSync(1 << 20)
                    .setMaxManifestFileSize(4 << 20)
                    .setInfoLogLevel(InfoLogLevel.WARN_LEVEL)
                    .setStatsDumpPeriodSec(0);
            db = own(
                    writable
                            ? RocksDB.open(settings, directory.toString(), descriptors, families)
                            : RocksDB.openReadOnly(settings, directory.toString(), descriptors, families));
            families.forEach(this::own);
        } catch (RocksDBException | RuntimeException e) {
            close();
            throw e;
        }
    }

    private static int cachePartBits(long cacheBytes) {
        long parts = Math.max(1, Math.min(MAX_CACHE_PARTS, cacheBytes / MIN_CACHE_PART_BYTES));
        return Long.numberOfTrailingZeros(Long.highestOneBit(parts));
    }

    private ColumnFamilyOptions family(Cache cache, long bufferBytes) {
        // A block is cut once it is this long, so a read of one full page reads no other.
        BlockBasedTableConfig table = new BlockBasedTableConfig()
                .setBlockSize(2048)
                .setBlockCache(cache)
                .setFilterPolicy(own(new BloomFilter(10)))
                // In partitions, a miss in the cache costs a few kilobytes and not a table's whole index or filter.
                .setIndexType(IndexType.kTwoLevelIndexSearch)
                .setPartitionFilters(true)
                .setPinTopLevelIndexAndFilter(true)
                .setCacheIndexAndFilterBlocks(true)
                .setCacheIndexAndFilterBlocksWithHighPriority(true)
                .setPinL0FilterAndIndexBlocksInCache(true);
        return own(new ColumnFamilyOptions())
                .setTableFormatConfig(table)
                .setCompressionType(CompressionType.LZ4_COMPRESSION)
                .setWriteBufferSize(Math.max(bufferBytes, 1 << 20))
                .setMaxWriteBufferNumber(2)
                // Only pages that exist are asked for, so the last level needs no filter.
                .setOptimizeFiltersForHits(true)
                .setLevelCompactionDynamicLevelBytes(true);
    }

    /** Has a native object closed with the database. */
    <T extends AbstractNativeReference> T own(T object) {
        opened.push(object);
        return object;
    }

    ColumnFamilyHandle pages() {
        return families.get(0);
    }

    ColumnFamilyHandle nodes() {
        return families.get(1);
    }

    /** For each page number, {@code page's length:i32 | cells:u16 | first key}. */
    ColumnFamilyHandle catalogue() {
        return families.get(2);
    }

    /** The size of the files that hold pages. */
    long pageBytes() {
        return db.getColumnFamilyMetaData(pages()).size();
    }

    /** Receives a page number and a column family's value for it. */
    interface Visitor {
        void visit(int pageNumber, byte[] value) throws IOException;
    }

    /** Goes through the pages or the catalogue, in the order of the page numbers. */
    void forEach(ColumnFamilyHandle family, Visitor visitor) throws RocksDBException, IOException {
        try (var once = new ReadOptions();
                RocksIterator entries =
                        db.newIterator(family, once.setFillCache(false).setReadaheadSize(1 << 20))) {
            for (entries.seekToFirst(); entries.isValid(); entries.next()) {
                byte[] key = entries.key();
                if (key.length == Integer.BYTES
                        && Integer.compareUnsigned(Bytes.i32(key, 0), TableShape.MAX_PAGES) < 0) {
                    visitor.visit(Bytes.i32(key, 0), entries.value());
                }
            }
            entries.status();
        }
    }

    /** Whether the files are not what was written, rather than the disk or the machine failing. */
    static boolean isDamage(RocksDBException failure) {
        org.rocksdb.Status status = failure.getStatus();
        return status != null
                && switch (status.getCode()) {
                    case Corruption, NotFound, InvalidArgument -> true;
                    default -> String.valueOf(failure.getMessage()).contains("No such file");
                };
    }

    @Override
    public void close() {
        while (!opened.isEmpty()) {
            opened.pop().close();
        }
    }

    /** Left to itself, RocksDB leaves a copy of its library in the temporary directory whenever the server is killed. */
    private static void loadLibrary() {
        try {
            Path directory = Files.createTempDirectory("tallystick-rocksdb");
            try {
                NativeLibraryLoader.getInstance().loadLibrary(directory.toString());
                RocksDB.loadLibrary();
            } finally {
                DurableFiles.deleteTree(directory);
            }
        } catch (IOException e) {
            throw new UncheckedIOException("RocksDB cannot unpack its library; make room in java.io.tmpdir", e);
        }
    }
}
