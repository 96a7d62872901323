package io.tallystick.shard.store;

import static java.util.Objects.requireNonNull;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.cell.Cell;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import net.openhft.chronicle.core.Memory;
import net.openhft.chronicle.core.OS;
import net.openhft.chronicle.hash.Data;
import net.openhft.chronicle.map.ChronicleMap;

/**
 * Pages in off-heap Chronicle Maps. A Chronicle Map neither grows nor takes values much larger than those it was sized
 * for, so pages are sorted into three classes by size, and each class adds maps as it fills and closes them as they
 * empty.
 *
 * <p>A look-up in a map costs more than all the rest of a cold read. But Chronicle moves an entry only when its value is
 * replaced through the map, which never happens here. So a handle is the value's address, and a page is read, fetched
 * ahead and overwritten where it lies.
 *
 * <pre>
 * value := map's number:i32 | key:i32 | room:i32 | length:i32 | page | the rest of the room
 * </pre>
 */
public final class ChroniclePageStore implements PageStore {
    static {
        // Chronicle would otherwise report usage over the network, were its analytics library on the class path.
        System.setProperty("chronicle.analytics.disable", "true");
        System.setProperty("chronicle.announcer.disable", "true");
    }

    private static final Memory MEMORY = OS.memory();
    private static final int KEY_OFFSET = Integer.BYTES;
    private static final int ROOM_OFFSET = KEY_OFFSET + Integer.BYTES;
    private static final int LENGTH_OFFSET = ROOM_OFFSET + Integer.BYTES;
    private static final int PAGE_OFFSET = LENGTH_OFFSET + Integer.BYTES;
    private static final int CACHE_LINE_BYTES = 64;
    /** Past this, the processor sees that a page is being read in order and fetches ahead by itself. */
    private static final int PREFETCHED_LINES = 16;
    /** The top byte of a handle is how many cache lines to fetch ahead. */
    private static final int LINES_SHIFT = 56;

    private static final long LARGEST_MAP_BYTES = 32 << 20;
    /** An entry's key, the length of its value, and the start of that value. */
    private static final int ENTRY_OVERHEAD_BYTES = 8 + PAGE_OFFSET;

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

        /** The longest page that fits in the chunks which one of this length takes. */
        int roomFor(int length) {
            return (length + ENTRY_OVERHEAD_BYTES + chunkBytes - 1) / chunkBytes * chunkBytes - ENTRY_OVERHEAD_BYTES;
        }

        /** What a page counts against its map's capacity; tiny pages run out of entries before they do of chunks. */
        long charge(int length) {
            return Math.max(roomFor(length) + ENTRY_OVERHEAD_BYTES, fewestChunksOnAverage * chunkBytes);
        }
    }

    private static final class Arena {
        final int number;
        final SizeClass sizeClass;
        final long capacity;
        final ChronicleMap<Integer, byte[]> map;
        /** Short of the capacity, since keys do not spread evenly over segments and free chunks are not contiguous. */
        long limit;

        long used;
        int nextKey;

        Arena(int number, SizeClass sizeClass, long capacity) {
            this.number = number;
            this.sizeClass = sizeClass;
            this.capacity = capacity;
            this.limit = fullLimit();
            int segments = (int) (capacity / sizeClass.segmentBytes);
            int chunks = sizeClass.segmentBytes / sizeClass.chunkBytes;
            int entries = chunks / sizeClass.fewestChunksOnAverage;
            this.map = ChronicleMap.of(Integer.class, byte[].class)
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
            return capacity / 16 * 15;
        }
    }

    private final Map<Integer, Arena> arenas = new LinkedHashMap<>();
    private long usedBytes;
    /** Keeps the compiler from dropping loads that are made only to fill the cache. */
    @SuppressWarnings("unused")
    private int touched;

    /** Makes the first map at once, since Chronicle takes a second or so to load. */
    public ChroniclePageStore() {
        addArena(SizeClass.SMALL);
    }

    @Override
    public long put(byte[] bytes, int at, int length) {
        SizeClass sizeClass = SizeClass.of(length);
        long charge = sizeClass.charge(length);
        for (Arena arena : arenas.values()) {
            if (arena.sizeClass == sizeClass && arena.used + charge <= arena.limit) {
                try {
                    return write(allocate(arena, length), bytes, at, length);
                } catch (IllegalStateException segmentIsFull) {
                    // Chronicle has no way to ask first. Leave this map alone until some of it has been freed.
                    arena.limit = arena.used - arena.used / 16;
                }
            }
        }
        return write(allocate(addArena(sizeClass), length), bytes, at, length);
    }

    private long allocate(Arena arena, int length) {
        int room = arena.sizeClass.roomFor(length);
        while (true) {
            int key = arena.nextKey++;
            try (var query = arena.map.queryContext(key)) {
                query.updateLock().lock();
                var absent = query.absentEntry();
                // Keys come round again, after four billion pages.
                if (absent != null) {
                    query.insert(absent, query.wrapValueAsData(new byte[PAGE_OFFSET + room]));
                    Data<byte[]> value = requireNonNull(query.entry()).value();
                    long address = value.bytes().addressForRead(value.offset());
                    MEMORY.writeInt(address, arena.number);
                    MEMORY.writeInt(address + KEY_OFFSET, key);
                    MEMORY.writeInt(address + ROOM_OFFSET, room);
                    arena.used += arena.sizeClass.charge(room);
                    usedBytes += arena.sizeClass.charge(room);
                    return address;
                }
            }
        }
    }

    private static long write(long address, byte[] bytes, int at, int length) {
        MEMORY.writeInt(address + LENGTH_OFFSET, length);
        MEMORY.writeBytes(address + PAGE_OFFSET, bytes, Objects.checkFromIndexSize(at, length, bytes.length), length);
        long lines = (address + PAGE_OFFSET + length - 1) / CACHE_LINE_BYTES - address / CACHE_LINE_BYTES + 1;
        return Math.min(lines, PREFETCHED_LINES) << LINES_SHIFT | address;
    }

    private static long address(long handle) {
        return handle & ((1L << LINES_SHIFT) - 1);
    }

    @Override
    public void read(long handle, Buffer out) {
        int length = MEMORY.readInt(address(handle) + LENGTH_OFFSET);
        // A damaged length gives no page, which the verifier refuses, rather than a read of other memory.
        if (length >= 0 && length <= MEMORY.readInt(address(handle) + ROOM_OFFSET)) {
            int at = out.reserve(length);
            MEMORY.readBytes(address(handle) + PAGE_OFFSET, out.array(), at, length);
        }
    }

    @Override
    public void prefetch(long[] handles, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) {
            long first = address(handles[i]) & -CACHE_LINE_BYTES;
            for (long line = (handles[i] >>> LINES_SHIFT) - 1; line >= 0; line--) {
                sum += MEMORY.readByte(first + line * CACHE_LINE_BYTES);
            }
        }
        touched = sum;
    }

    /** A page keeps its room as it shrinks a little, since the cells that are deferred from it mostly come back. */
    @Override
    public long replace(long handle, byte[] bytes, int at, int length) {
        int room = MEMORY.readInt(address(handle) + ROOM_OFFSET);
        return length <= room && length > room / 2
                ? write(address(handle), bytes, at, length)
                : PageStore.super.replace(handle, bytes, at, length);
    }

    @Override
    public void remove(long handle) {
        Arena arena = requireNonNull(arenas.get(MEMORY.readInt(address(handle))));
        long charge = arena.sizeClass.charge(MEMORY.readInt(address(handle) + ROOM_OFFSET));
        arena.used -= charge;
        usedBytes -= charge;
        arena.map.remove(MEMORY.readInt(address(handle) + KEY_OFFSET));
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

    @Override
    public long usedBytes() {
        return usedBytes;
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
