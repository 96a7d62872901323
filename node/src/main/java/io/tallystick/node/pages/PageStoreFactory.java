package io.tallystick.node.pages;

import io.tallystick.node.home.Home;
import io.tallystick.node.home.SetupException;
import io.tallystick.pagestore.chronicle.ChroniclePageStore;
import io.tallystick.pagestore.redis.RedisPageStore;
import io.tallystick.pagestore.redis.RedisUrl;
import io.tallystick.pagestore.rocksdb.RocksOptions;
import io.tallystick.pagestore.rocksdb.RocksPageStore;
import io.tallystick.protocol.verifier.TableShape;
import io.tallystick.recovery.file.DataDisk;
import io.tallystick.shard.engine.MemoryBudget;
import io.tallystick.shard.engine.ShardOptions;
import io.tallystick.shard.store.ExternalPageStore;
import io.tallystick.shard.store.ExternalPages;
import io.tallystick.shard.store.Pages;
import io.tallystick.shard.store.ResidentPages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes each shard's page store, and divides the node's one memory setting among them. */
public final class PageStoreFactory {
    private static final Logger LOG = LoggerFactory.getLogger(PageStoreFactory.class);

    /** The memory that the JVM, its compiled code and the network take before there is any data. */
    private static final long BASE_BYTES = 256 << 20;

    /** A checkpoint of frozen pages is small, so more log is allowed between two, or they would be too frequent. */
    private static final int FROZEN_LOG_FACTOR = 4;

    /** Deferred cells leave the rest of the memory off the heap to resident pages. */
    private static final int DEFERRED_ONE_IN = 3;

    // Shares of the usable memory, in percent. What they leave is for the collector and for requests.
    private static final int RESIDENT_DEFERRED = 10;
    private static final int CACHED_TABLE = 5;
    private static final int DEFERRED = 4;
    private static final int PAGE_CACHE = 7;
    private static final int NODE_CACHE = 13;
    private static final int UNWRITTEN = 2;
    private static final int ROCKS_CACHE = 6;
    private static final int ROCKS_BUFFERS = 5;

    /** The index of an external page store. */
    private static final int INDEX = 35;

    private static final int CACHES = PAGE_CACHE + NODE_CACHE + ROCKS_CACHE + ROCKS_BUFFERS;

    /**
     * The shares that are off the heap. They shrink together when many shards leave less room there. The slabs of the
     * deferred cells may be half empty.
     */
    private static final int OFF_HEAP = CACHES + 2 * DEFERRED;

    private final StoreFile file;
    private final boolean directIo;
    private final boolean replicated;
    private final long memoryBytes;
    private final long usableBytes;
    private final DataDisk disk;
    private final MemoryBudget memoryBudget;

    public PageStoreFactory(Home home, StoreFile file, StoreOptions options) {
        this.disk = new DataDisk(home.data());
        this.file = file;
        this.directIo = options.directIo();
        this.usableBytes = Math.max(options.memoryBytes() - BASE_BYTES, options.memoryBytes() / 4);
        this.memoryBytes = options.memoryBytes();
        this.replicated = home.isClusterNode();
        this.memoryBudget = new MemoryBudget(plan(1).heapBytes(), disk);
    }

    /**
     * Makes the factory for a server. Throws if the options name another kind of store than the home has.
     *
     * @param fresh whether the home has never been served
     */
    public static PageStoreFactory of(Home home, StoreOptions options, boolean fresh) throws IOException {
        StoreChoice own = StoreFile.of(home, Optional.empty()).store();
        StoreFile file = StoreFile.of(home, options.store());
        if (!fresh && own.kind() != file.store().kind()) {
            throw new SetupException(
                    home.root() + " keeps its pages in " + own
                            + "; leave out --store, or move the data with 'tally backup FILE' and 'tally restore FILE --store STORE'");
        }
        if (options.directIo()) {
            requireDirectIo(home, file.store());
        }
        return new PageStoreFactory(home, file, options);
    }

    /** Checked in advance, because RocksDB would report a lack of direct I/O as damage. */
    private static void requireDirectIo(Home home, StoreChoice store) throws IOException {
        if (store.kind() != StoreChoice.Kind.ROCKSDB) {
            throw new SetupException("--direct-io goes with --store rocksdb; leave it out");
        }
        if (!RocksPageStore.hasDirectIo(Files.isDirectory(home.data()) ? home.data() : home.root())) {
            throw new SetupException("the file system of " + home.data() + " has no direct I/O; leave out --direct-io");
        }
    }

    /** Makes the factory for a command that replays a stopped home's shards, one at a time. */
    public static PageStoreFactory offline(Home home) throws IOException {
        return new PageStoreFactory(home, StoreFile.of(home, Optional.empty()), StoreOptions.defaults());
    }

    public StoreFile file() {
        return file;
    }

    public DataDisk disk() {
        return disk;
    }

    public MemoryBudget memoryBudget() {
        return memoryBudget;
    }

    public MemoryPlan plan(int shards) {
        return new MemoryPlan(memoryBytes, isResident(), shards, replicated);
    }

    /** Only warns, because an existing home must open even if its shards do not fit in the memory. */
    public void warnUnlessFitting(int shards) {
        plan(shards)
                .shortfall()
                .ifPresent(shortfall -> LOG.warn("This may take more than its --memory: {}", shortfall));
    }

    /** The memory budget, divided among this many shards. */
    public MemoryBudget budgetFor(int shards) {
        MemoryPlan plan = plan(shards);
        long heapBytes = isResident() ? plan.heapDataBytes() : Math.min(plan.heapDataBytes(), share(INDEX, 1));
        // Beside external pages only the deferred cells count. A few large ones may exceed their share until the turn
        // ends.
        long offHeapBytes = isResident()
                ? ChroniclePageStore.fittingIn(plan.offHeapDataBytes())
                : Math.max(plan.offHeapDataBytes() - offHeap(CACHES, shards) * shards, plan.offHeapDataBytes() / 2);
        memoryBudget.setLimits(new MemoryBudget.Limits(heapBytes, offHeapBytes, shards));
        return memoryBudget;
    }

    private boolean isResident() {
        return file.store().kind() == StoreChoice.Kind.CHRONICLE;
    }

    /** Limits the options of one of {@code shards} shards to that shard's share of memory. */
    public ShardOptions fit(ShardOptions options, int shards) {
        long deferredBytes = isResident()
                ? Math.min(share(RESIDENT_DEFERRED, shards), plan(shards).offHeapDataBytes() / DEFERRED_ONE_IN / shards)
                : offHeap(DEFERRED, shards);
        long logBytes = options.checkpointLogBytes()
                * (file.store().kind() == StoreChoice.Kind.ROCKSDB ? FROZEN_LOG_FACTOR : 1);
        // Ratis keeps metadata for each Raft entry on the heap, which for a small entry is half the entry's size.
        long maxLogBytes = replicated ? 4 * budgetFor(shards).backlogBytes() : Long.MAX_VALUE;
        return new ShardOptions(
                        options.verifyWithin(),
                        Math.min(options.deferredBytes(), deferredBytes),
                        options.cachedNodes(),
                        Math.min(logBytes, maxLogBytes),
                        options.seed())
                .cachingAtMost(share(CACHED_TABLE, shards) / TableShape.CACHED_NODE_BYTES);
    }

    /** The pages of one of {@code shards} shards. {@code threads} runs its reads and writes, if it has any. */
    public Pages pages(int shard, Path directory, int shards, Executor threads) {
        if (isResident()) {
            return new ResidentPages(new ChroniclePageStore());
        }
        Optional<RedisUrl> redis = file.store().redis();
        var rocks = new RocksOptions(offHeap(ROCKS_CACHE, shards), offHeap(ROCKS_BUFFERS, shards), directIo);
        ExternalPageStore backing = redis.isPresent()
                ? new RedisPageStore(redis.get(), file.id() + ":" + shard)
                : new RocksPageStore(directory, rocks, threads);
        var sizes = new ExternalPages.Sizes(
                offHeap(PAGE_CACHE, shards), offHeap(NODE_CACHE, shards), share(UNWRITTEN, shards));
        return new ExternalPages(backing, new ChroniclePageStore(), sizes, threads);
    }

    private long offHeap(int percent, int shards) {
        return Math.min(
                share(percent, shards), plan(shards).offHeapDataBytes() / OFF_HEAP * percent / Math.max(1, shards));
    }

    private long share(int percent, int shards) {
        return usableBytes / 100 * percent / Math.max(1, shards);
    }
}
