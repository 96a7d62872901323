package io.tallystick.pagestore.rocksdb;

/** One shard's share of memory for RocksDB. With {@code directIo}, the operating system caches none of its files. */
public record RocksOptions(long cacheBytes, long bufferBytes, boolean directIo) {
    static final RocksOptions FOR_ONE_PASS = new RocksOptions(8 << 20, 0, false);
}
