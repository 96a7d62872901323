package io.tallystick.node.store;

import io.tallystick.recovery.DataDisk;
import io.tallystick.node.Home;
import io.tallystick.node.SetupException;
import io.tallystick.recovery.store.RedisBacking;
import io.tallystick.recovery.store.RocksBacking;
import io.tallystick.recovery.store.RocksOptions;
import io.tallystick.shard.Room;
import io.tallystick.shard.ShardOptions;
import io.tallystick.shard.store.Backing;
import io.tallystick.shard.store.ChroniclePageStore;
import io.tallystick.shard.store.OutsidePages;
import io.tallystick.shard.store.PackedPages;
import io.tallystick.shard.store.PageSlots;
import io.tallystick.shard.store.ResidentPages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Executor;

/** Makes each shard's page store, and divides the node's one memory setting among them. */
public final class Paging {
    /** What the JVM, its compiled code and the network take before there is any data. */
    private static final long BASE_BYTES = 256 << 20;

    /** A cached node of the page table, on the host's side and on an embedded verifier's. */
    private static final int CACHED_NODE_BYTES = 1200;

    /** A checkpoint of frozen pages is small, so this keeps them from following each other closely. */
    private static final int FROZEN_LOG_FACTOR = 4;

    // Shares of the rest, in percent. What they leave is for the collector and for requests.
    private static final int RESIDENT_DATA = 75;
    private static final int RESIDENT_DEFERRED = 10;
    private static final int CACHED_TABLE = 5;
    private static final int DEFERRED = 4;
    private static final int PAGE_CACHE = 7;
    private static final int NODE_CACHE = 13;
    private static final int UNWRITTEN = 2;
    private static final int ROCKS_CACHE = 6;
    private static final int ROCKS_BUFFERS = 5;

    /** The index counts twice in this, so it gets under a third. */
    private static final int OUTSIDE_DATA = 66;

    private final StoreFile file;
    private final boolean directIo;
    private final long usableBytes;
    private final DataDisk disk;
    private final Room room;

    public Paging(Home home, StoreFile file, StoreOptions options) {
        this.disk = new DataDisk(home.data());
        this.file = file;
        this.directIo = options.directIo();
        this.usableBytes = Math.max(options.memoryBytes() - BASE_BYTES, options.memoryBytes() / 4);
        this.room = new Room(share(isResident() ? RESIDENT_DATA : OUTSIDE_DATA, 1), disk);
    }

    /**
     * For a server. Throws if the options name another kind of store than the home has.
     *
     * @param fresh whether the home has never been served
     */
    public static Paging of(Home home, StoreOptions options, boolean fresh) throws IOException {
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
        return new Paging(home, file, options);
    }

    /** RocksDB would report it as it does damage. */
    private static void requireDirectIo(Home home, StoreChoice store) throws IOException {
        if (store.kind() != StoreChoice.Kind.ROCKSDB) {
            throw new SetupException("--direct-io goes with --store rocksdb; leave it out");
        }
        if (!RocksBacking.hasDirectIo(Files.isDirectory(home.data()) ? home.data() : home.root())) {
            throw new SetupException("the file system of " + home.data() + " has no direct I/O; leave out --direct-io");
        }
    }

    /** For a command that replays a stopped home's shards, one at a time. */
    public static Paging offline(Home home) throws IOException {
        return new Paging(home, StoreFile.of(home, Optional.empty()), StoreOptions.defaults());
    }

    public StoreFile file() {
        return file;
    }

    public DataDisk disk() {
        return disk;
    }

    public Room room() {
        return room;
    }

    private boolean isResident() {
        return file.store().kind() == StoreChoice.Kind.CHRONICLE;
    }

    /** Holds the options of one of {@code shards} shards to its share. */
    public ShardOptions fit(ShardOptions options, int shards) {
        return new ShardOptions(
                        options.verifyWithin(),
                        Math.min(options.deferredBytes(), share(isResident() ? RESIDENT_DEFERRED : DEFERRED, shards)),
                        options.cachedNodes(),
                        options.checkpointLogBytes()
                                * (file.store().kind() == StoreChoice.Kind.ROCKSDB ? FROZEN_LOG_FACTOR : 1),
                        options.seed())
                .cachingAtMost(share(CACHED_TABLE, shards) / CACHED_NODE_BYTES);
    }

    /** The pages of one of {@code shards} shards. {@code threads} runs its reads and writes, if it has any. */
    public PageSlots pages(int shard, Path directory, int shards, Executor threads) {
        if (isResident()) {
            return new ResidentPages(new PackedPages(new ChroniclePageStore()));
        }
        Backing backing = file.store()
                .redis()
                .<Backing>map(url -> new RedisBacking(url, file.id() + ":" + shard))
                .orElseGet(() -> new RocksBacking(
                        directory,
                        new RocksOptions(share(ROCKS_CACHE, shards), share(ROCKS_BUFFERS, shards), directIo),
                        threads));
        return new OutsidePages(
                backing,
                new ChroniclePageStore(),
                new OutsidePages.Sizes(share(PAGE_CACHE, shards), share(NODE_CACHE, shards), share(UNWRITTEN, shards)),
                threads);
    }

    private long share(int percent, int shards) {
        return usableBytes / 100 * percent / Math.max(1, shards);
    }
}
