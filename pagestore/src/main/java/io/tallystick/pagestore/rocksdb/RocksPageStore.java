package io.tallystick.pagestore.rocksdb;

import static java.util.Objects.requireNonNull;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.cell.Page;
import io.tallystick.shard.DurableFiles;
import io.tallystick.shard.ShardUnavailableException;
import io.tallystick.shard.store.CellKey;
import io.tallystick.shard.store.ExternalPageStore;
import io.tallystick.shard.store.FreezablePageStore;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.rocksdb.Checkpoint;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.CompactRangeOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Pages in an embedded RocksDB. The working database has no log of its own and is never opened again.
 * Each start makes a new one from the last frozen state, and replaying the shard's log brings that up to date.
 */
public final class RocksPageStore implements FreezablePageStore {
    private static final Logger LOG = LoggerFactory.getLogger(RocksPageStore.class);

    /** Enough to keep a solid-state disk busy. */
    private static final int PARALLEL_READS = 16;

    /** Less waste than this is not worth a checkpoint. */
    private static final long SLACK_BYTES = 8 << 20;

    private final Path shard;
    private final Path working;
    private final RocksOptions options;
    private final Executor threads;
    private volatile @Nullable Rocks rocks;
    private volatile @Nullable Path frozen;
    private CompletableFuture<?> compaction = CompletableFuture.allOf();
    private @Nullable CompactRangeOptions compactionOptions;

    /** {@code shard} is the shard's directory. */
    public RocksPageStore(Path shard, RocksOptions options, Executor threads) {
        this.shard = shard;
        this.working = shard.resolve("rocksdb");
        this.options = options;
        this.threads = threads;
    }

    /** Whether RocksDB can bypass the operating system's cache in this directory. */
    public static boolean hasDirectIo(Path directory) throws IOException {
        Path probe = directory.resolve("direct-io");
        DurableFiles.deleteTree(probe);
        try (var rocks = new Rocks(probe, new RocksOptions(0, 0, true), true)) {
            return true;
        } catch (RocksDBException e) {
            return false;
        } finally {
            DurableFiles.deleteTree(probe);
        }
    }

    @Override
    public void open() {
        try {
            DurableFiles.deleteTree(working);
            rocks = new Rocks(working, options, true);
        } catch (IOException | RocksDBException e) {
            throw failed(e);
        }
    }

    @Override
    public boolean thaw(String name) {
        try {
            Path source = FrozenRocks.path(shard, name);
            DurableFiles.deleteTree(working);
            FrozenRocks.copy(source, working);
            rocks = new Rocks(working, options, true);
            frozen = source;
            return true;
        } catch (NoSuchFileException e) {
            LOG.warn("{} is missing", e.getFile());
        } catch (RocksDBException e) {
            requireDamage(e);
        } catch (IOException e) {
            throw failed(e);
        }
        return false;
    }

    @Override
    public void list(Catalogue catalogue) {
        Rocks open = requireNonNull(rocks);
        try {
            open.forEach(open.catalogue(), (pageNumber, entry) -> {
                int keyAt = Integer.BYTES + Short.BYTES;
                // If a damaged entry is skipped, the verifier raises the alarm when a key of that page is asked for.
                if (entry.length >= keyAt && entry.length <= keyAt + CellKey.MAX_SORT_KEY_BYTES) {
                    byte[] firstKey = Arrays.copyOfRange(entry, keyAt, entry.length);
                    catalogue.page(pageNumber, firstKey, Bytes.i32(entry, 0), Bytes.u16(entry, Integer.BYTES));
                }
            });
        } catch (RocksDBException e) {
            requireDamage(e);
        } catch (IOException e) {
            throw failed(e);
        }
    }

    @Override
    public int parallelReads() {
        return PARALLEL_READS;
    }

    @Override
    public byte[][] read(long[] ids) {
        Rocks open = requireNonNull(rocks);
        byte[][] found = new byte[ids.length][];
        // The Java binding's multiGet would wait for the disk once for each key too.
        for (int i = 0; i < ids.length; i++) {
            try {
                ColumnFamilyHandle family = ExternalPageStore.isNode(ids[i]) ? open.nodes() : open.pages();
                found[i] = Objects.requireNonNullElse(open.db.get(family, key(ids[i])), NOTHING);
            } catch (RocksDBException e) {
                requireDamage(e);
                found[i] = NOTHING;
            }
        }
        return found;
    }

    @Override
    public void write(Map<Long, byte[]> changes) {
        Rocks open = requireNonNull(rocks);
        try (var batch = new WriteBatch();
                var unlogged = new WriteOptions()) {
            for (Map.Entry<Long, byte[]> change : new TreeMap<>(changes).entrySet()) {
                byte[] key = key(change.getKey());
                if (ExternalPageStore.isNode(change.getKey())) {
                    add(batch, open.nodes(), key, change.getValue());
                } else {
                    add(batch, open.pages(), key, change.getValue());
                    add(batch, open.catalogue(), key, catalogueEntry(change.getValue()));
                }
            }
            open.db.write(unlogged.setDisableWAL(true), batch);
        } catch (RocksDBException e) {
            throw failed(e);
        }
    }

    private static void add(WriteBatch batch, ColumnFamilyHandle family, byte[] key, byte[] value)
            throws RocksDBException {
        if (value.length == 0) {
            batch.delete(family, key);
        } else {
            batch.put(family, key, value);
        }
    }

    private static byte[] key(long id) {
        return new Buffer(Integer.BYTES).i32((int) id).toArray();
    }

    private static byte[] catalogueEntry(byte[] page) {
        if (page.length == 0) {
            return NOTHING;
        }
        Page view = new Page().wrap(page, 0, page.length);
        return new Buffer()
                .i32(page.length)
                .u16(view.count())
                .raw(CellKey.firstOf(view).sortKey())
                .toArray();
    }

    @Override
    public String freeze() {
        String name = FrozenRocks.newName();
        Path target = shard.resolve(name);
        try {
            freezeIn(target);
            DurableFiles.syncParent(target);
            frozen = target;
            return name;
        } catch (IOException | RocksDBException e) {
            throw failed(e);
        }
    }

    private void freezeIn(Path target) throws IOException, RocksDBException {
        RocksDB db = requireNonNull(rocks).db;
        // RocksDB flushes its write buffers first, and syncs what it links and copies.
        try (Checkpoint checkpoint = Checkpoint.create(db)) {
            checkpoint.createCheckpoint(target.toString());
        } catch (RocksDBException e) {
            // RocksDB's status does not tell a refused link from any other failure of the disk.
            if (!String.valueOf(e.getMessage()).contains("while link file")) {
                throw e;
            }
            FrozenRocks.freezeByCopying(db, working, target);
        }
    }

    @Override
    public CompletableFuture<?> reclaim(long pageBytes, long slackBytes) {
        Rocks open = requireNonNull(rocks);
        if (compaction.isDone() && open.pageBytes() > pageBytes + pageBytes / 2 + slackBytes) {
            CompactRangeOptions settings =
                    compactionOptions != null ? compactionOptions : open.own(new CompactRangeOptions());
            compactionOptions = settings;
            compaction = CompletableFuture.runAsync(() -> compact(open, settings), threads);
        }
        return compaction;
    }

    private void compact(Rocks open, CompactRangeOptions settings) {
        try {
            for (ColumnFamilyHandle family : List.of(open.pages(), open.nodes(), open.catalogue())) {
                open.db.compactRange(family, null, null, settings);
            }
        } catch (RocksDBException e) {
            if (!settings.canceled()) {
                LOG.warn("RocksDB could not compact {}: {}", working, e.getMessage());
            }
        }
    }

    @Override
    public boolean holdsDeadPages() {
        Path last = frozen;
        try {
            return last != null && FrozenRocks.holdsDeadTables(last, working, SLACK_BYTES);
        } catch (IOException removedWithItsFailedCheckpoint) {
            return false;
        }
    }

    /** Throws unless the failure is damage. Damage is only logged, since the verifier reports it when a lost page is needed. */
    private void requireDamage(RocksDBException failure) {
        if (!Rocks.isDamage(failure)) {
            throw failed(failure);
        }
        LOG.warn("RocksDB reports damage in {}: {}", shard, failure.getMessage());
    }

    private ShardUnavailableException failed(Exception cause) {
        return new ShardUnavailableException("RocksDB failed in " + shard, cause);
    }

    @Override
    public void close() {
        if (compactionOptions != null) {
            compactionOptions.setCanceled(true);
        }
        compaction.join();
        Rocks open = rocks;
        if (open != null) {
            open.close();
        }
        try {
            DurableFiles.deleteTree(working);
        } catch (IOException e) {
            LOG.warn("{} could not be removed: {}", working, e.getMessage());
        }
    }
}
