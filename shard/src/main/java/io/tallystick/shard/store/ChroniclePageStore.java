package io.tallystick.shard.store;

import static java.util.Objects.requireNonNull;

import io.tallystick.protocol.cell.Cell;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import net.openhft.chronicle.map.ChronicleMap;

/**
 * Pages in off-heap Chronicle Maps. A Chronicle Map neither grows nor takes values much larger than those it was sized
 * for, so pages are sorted into three classes by size, and each class adds maps as it fills and closes them as they
 * empty. A handle is a map's number and a key in that map.
 */
public final class ChroniclePageStore implements PageStore {
    static {
        // Chronicle would otherwise report usage over the network, were its analytics library on the class path.
        System.setProperty("chronicle.analytics.disable", "true");
        System.setProperty("chronicle.announcer.disable", "true");
    }

    private static final int KEY_BITS = 44;
    private static final long KEY_MASK = (1L << KEY_BITS) - 1;
    private static final long LARGEST_MAP_BYTES = 128 << 20;
    /** An entry's key and lengths. */
    private static final int ENTRY_OVERHEAD_BYTES = 16;

    /** Chronicle allocates an entry as a run of chunks within one segment, so a segment holds many large pages. */
    private enum SizeClass {
        SMALL(8 << 10, 64, 1 << 20, 4),
        MEDIUM(128 << 10, 1 << 10, 4 << 20, 8),
        LARGE(Cell.MAX_BYTES, 16 << 10, 16 << 20, 8);

        final int largestPage;
        final int chunkBytes;
        final int segmentBytes;
        final int fewestChunksOnAverage;

        SizeClass(int largestPage, int chunkBytes, int segmentBytes, int fewestChunksOnAverage) {
            this.largestPage = largestPage;
            this.chunkBytes = chunkBytes;
            this.segmentBytes = segmentBytes;
            this.fewestChunksOnAverage = fewestChunksOnAverage;
        }

        static SizeClass of(int length) {
            return length <= SMALL.largestPage ? SMALL : length <= MEDIUM.largestPage ? MEDIUM : LARGE;
        }

        /** What a page counts against its map's capacity; tiny pages run out of entries before they do of chunks. */
        long charge(int length) {
            int chunks = (length + ENTRY_OVERHEAD_BYTES + chunkBytes - 1) / chunkBytes;
            return (long) Math.max(chunks, fewestChunksOnAverage) * chunkBytes;
        }
    }

    private static final class Arena {
        final int number;
        final SizeClass sizeClass;
        final long capacity;
        final ChronicleMap<Long, byte[]> map;
        /** Short of the capacity, since keys do not spread evenly over segments and free chunks are not contiguous. */
        long limit;

        long used;
        long nextKey;

        Arena(int number, SizeClass sizeClass, long capacity) {
            this.number = number;
            this.sizeClass = sizeClass;
            this.capacity = capacity;
            this.limit = fullLimit();
            int segments = (int) (capacity / sizeClass.segmentBytes);
            int chunks = sizeClass.segmentBytes / sizeClass.chunkBytes;
            int entries = chunks / sizeClass.fewestChunksOnAverage;
            this.map = ChronicleMap.of(Long.class, byte[].class)
                    .name("pages")
                    .entries((long) segments * entries)
                    .averageValueSize(sizeClass.fewestChunksOnAverage * sizeClass.chunkBytes)
                    .actualSegments(segments)
                    .entriesPerSegment(entries)
                    .actualChunkSize(sizeClass.chunkBytes)
                    .actualChunksPerSegmentTier(chunks)
                    .maxChunksPerEntry((int) (sizeClass.charge(sizeClass.largestPage) / sizeClass.chunkBytes) + 1)
                    .allowSegmentTiering(false)
                    .checksumEntries(false)
                    .putReturnsNull(true)
                    .removeReturnsNull(true)
                    .skipCloseOnExitHook(true)
                    .create();
        }

        long fullLimit() {
            return capacity / 8 * 7;
        }
    }

    private final Map<Integer, Arena> arenas = new LinkedHashMap<>();

    /** Makes the first map at once, since Chronicle takes a second or so to load. */
    public ChroniclePageStore() {
        addArena(SizeClass.SMALL);
    }

    @Override
    public long put(byte[] page) {
        SizeClass sizeClass = SizeClass.of(page.length);
        long charge = sizeClass.charge(page.length);
        for (Arena arena : arenas.values()) {
            if (arena.sizeClass == sizeClass && arena.used + charge <= arena.limit) {
                try {
                    return put(arena, page, charge);
                } catch (IllegalStateException segmentIsFull) {
                    // Chronicle has no way to ask first. Leave this map alone until some of it has been freed.
                    arena.limit = arena.used - arena.used / 16;
                }
            }
        }
        return put(addArena(sizeClass), page, charge);
    }

    private static long put(Arena arena, byte[] page, long charge) {
        long key = arena.nextKey++ & KEY_MASK;
        arena.map.put(key, page);
        arena.used += charge;
        return (long) arena.number << KEY_BITS | key;
    }

    @Override
    public byte[] get(long handle) {
        byte[] page = arena(handle).map.get(handle & KEY_MASK);
        return page == null ? new byte[0] : page;
    }

    /** A page that has not grown is overwritten in the memory that reading it has just brought into the cache. */
    @Override
    public long replace(long handle, int length, byte[] page) {
        Arena arena = arena(handle);
        long freed = arena.sizeClass.charge(length) - arena.sizeClass.charge(page.length);
        if (page.length > length || SizeClass.of(page.length) != arena.sizeClass) {
            return PageStore.super.replace(handle, length, page);
        }
        arena.map.put(handle & KEY_MASK, page);
        arena.used -= freed;
        return handle;
    }

    @Override
    public void remove(long handle, int length) {
        Arena arena = arena(handle);
        arena.map.remove(handle & KEY_MASK);
        arena.used -= arena.sizeClass.charge(length);
        if (arena.used < arena.limit / 2) {
            arena.limit = arena.fullLimit();
        }
        // One empty map is kept, or a page that is rewritten alone in its map would open and close one each time.
        if (arena.used == 0
                && of(arena.sizeClass).filter(other -> other.used == 0).count() > 1) {
            arena.map.close();
            arenas.remove(arena.number);
        }
    }

    /** The off-heap memory taken, whether or not pages fill it. */
    public long reservedBytes() {
        return Arrays.stream(SizeClass.values()).mapToLong(this::capacityOf).sum();
    }

    @Override
    public void close() {
        arenas.values().forEach(arena -> arena.map.close());
        arenas.clear();
    }

    private Arena arena(long handle) {
        return requireNonNull(arenas.get((int) (handle >>> KEY_BITS)));
    }

    private Stream<Arena> of(SizeClass sizeClass) {
        return arenas.values().stream().filter(arena -> arena.sizeClass == sizeClass);
    }

    private long capacityOf(SizeClass sizeClass) {
        return of(sizeClass).mapToLong(arena -> arena.capacity).sum();
    }

    private Arena addArena(SizeClass sizeClass) {
        long wanted = Math.min(Long.highestOneBit(capacityOf(sizeClass)), LARGEST_MAP_BYTES);
        int number = 0;
        while (arenas.containsKey(number)) {
            number++;
        }
        var arena = new Arena(number, sizeClass, Math.max(wanted, sizeClass.segmentBytes));
        arenas.put(number, arena);
        return arena;
    }
}
