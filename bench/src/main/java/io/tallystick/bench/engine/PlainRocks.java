package io.tallystick.bench.engine;

import io.tallystick.bench.load.Operations;
import java.util.ArrayList;
import java.util.Objects;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.CompressionType;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/** RocksDB with its log off, a cache that holds all the data, and one write and one read call for each batch. */
public final class PlainRocks implements Store {
    private final RocksDB database;
    private final WriteOptions unlogged;

    public PlainRocks(String directory) throws RocksDBException {
        RocksDB.loadLibrary();
        var table = new BlockBasedTableConfig()
                .setBlockCache(new LRUCache(1L << 30))
                .setFilterPolicy(new BloomFilter(10));
        var options = new Options()
                .setCreateIfMissing(true)
                .setCompressionType(CompressionType.NO_COMPRESSION)
                .setMemtablePrefixBloomSizeRatio(0.02)
                .setMemtableWholeKeyFiltering(true)
                .setTableFormatConfig(table);
        database = RocksDB.open(options, directory);
        unlogged = new WriteOptions().setDisableWAL(true);
    }

    @Override
    public void submit(Operations batch) {
        var wanted = new ArrayList<byte[]>();
        try (var writes = new WriteBatch()) {
            for (int i = 0; i < batch.size(); i++) {
                if (batch.kind(i) == Operations.GET) {
                    wanted.add(Operations.word(batch.key(i)));
                } else {
                    writes.put(Operations.word(batch.key(i)), Operations.word(batch.value()));
                }
            }
            database.write(unlogged, writes);
            if (!wanted.isEmpty()) {
                database.multiGetAsList(wanted).forEach(Objects::requireNonNull);
            }
        } catch (RocksDBException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        database.close();
    }
}
