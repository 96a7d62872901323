package io.tallystick.shard.store;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.cell.Cell;
import java.nio.ByteBuffer;

/**
 * The deferred cells, found by key through a hash table. Each lies in a chunk as {@code lease:u8 | stamp:u56 | cell}. The
 * lease is how many more sweeps the cell is worth: use renews it, and a cell whose lease has run out is cold.
 */
final class DeferredCells {
    /** Sweeping a cell costs about as much as this many more of its bytes would. */
    static final int WEIGHT_PER_CELL = 40;

    /** For a key that was only inserted, as most of a bulk load is. */
    static final int INSERT_LEASE = 3;
    /** For a key used once. A cold use costs about as much as this many sweeps of its cell. */
    static final int FIRST_LEASE = 14;

    private static final int RENEWED_LEASE = 3 * FIRST_LEASE;
    private static final int LEASE_SHIFT = 56;
    private static final long STAMP_MASK = (1L << LEASE_SHIFT) - 1;
    private static final int SMALLEST_TABLE_BITS = 8;
    /** As much of a chunk as is fetched ahead: all of it for 8-byte keys and values. */
    private static final int SMALL_CHUNK_BYTES = 56;

    /** What a cell adds to its leaf's list of refs, at most. */
    private static final int REF_BYTES = 16;

    private final Slabs slabs;
    private final long seed;

    /** Linear probing over {@code hash:i32 | ref:i32}. A key's home is its hash's top bits, so resizing is one pass. */
    private long[] table = new long[1 << SMALLEST_TABLE_BITS];

    private int shift = Long.SIZE - SMALLEST_TABLE_BITS;
    private final long[] entries = new long[Lookahead.REQUESTS];
    /** Keeps the compiler from dropping loads that are made only to fill the cache. */
    @SuppressWarnings("unused")
    private int touched;

    private int count;
    private long weight;

    /** The seed keeps clients from choosing keys that collide. */
    DeferredCells(MemoryPageStore lender, long seed) {
        this.slabs = new Slabs(lender);
        this.seed = seed;
    }

    int count() {
        return count;
    }

    /** What the cells cost to sweep and to keep, in bytes. */
    long weight() {
        return weight;
    }

    /** The heap that finding the cells takes. */
    long heapBytes() {
        return (long) table.length * Long.BYTES + (long) count * REF_BYTES;
    }

    /** The memory that the cells take off the heap, with the free chunks between them. */
    long slabBytes() {
        return slabs.heldBytes();
    }

    /** Where the cell lies that a chunk holds. */
    static int cell(int chunk) {
        return chunk + Long.BYTES;
    }

    private static int cellOf(int ref) {
        return cell(Slabs.offset(ref));
    }

    private int length(int ref) {
        return Cell.length(slabs.slab(ref).getLong(cellOf(ref)));
    }

    /** Appends a cell, and returns its offset. */
    int read(int ref, Buffer out) {
        int at = out.size();
        Slabs.append(slabs.slab(ref), cellOf(ref), length(ref), out);
        return at;
    }

    CellKey key(int ref) {
        long start = slabs.slab(ref).getLong(cellOf(ref));
        byte[] key = new byte[Cell.keyLength(start)];
        slabs.slab(ref).get(Cell.keyAt(cellOf(ref)), key);
        return new CellKey(Cell.space(start), key);
    }

    long stamp(int ref) {
        return stamp(slabs.slab(ref), Slabs.offset(ref));
    }

    static long stamp(ByteBuffer slab, int chunk) {
        return slab.getLong(chunk) & STAMP_MASK;
    }

    /** Gives a swept cell its new stamp, and takes one from its lease. Returns whether it is cold. */
    static boolean age(ByteBuffer slab, int chunk, long stamp) {
        long lease = Math.max(0, slab.get(chunk) - 1);
        slab.putLong(chunk, lease << LEASE_SHIFT | stamp);
        return lease == 0;
    }

    /** Gives a cell that a request loaded its new stamp, and a new lease if {@code renew}. */
    void touch(int ref, long stamp, boolean renew) {
        slabs.slab(ref).putLong(Slabs.offset(ref), (long) (renew ? RENEWED_LEASE : lease(ref)) << LEASE_SHIFT | stamp);
    }

    int lease(int ref) {
        return slabs.slab(ref).get(Slabs.offset(ref));
    }

    boolean isCold(int ref) {
        return lease(ref) == 0;
    }

    /** Shortens a lease, when there is not room for every cell that has one. */
    void cool(int ref) {
        slabs.slab(ref).put(Slabs.offset(ref), (byte) Math.max(0, lease(ref) - FIRST_LEASE / 2));
    }

    /** Orders the cell's key against another key. */
    int compareKey(int ref, int space, byte[] key, int at, int length) {
        ByteBuffer slab = slabs.slab(ref);
        long start = slab.getLong(cellOf(ref));
        if (Cell.space(start) != space) {
            return Cell.space(start) - space;
        }
        int ownAt = Cell.keyAt(cellOf(ref));
        int ownLength = Cell.keyLength(start);
        int shared = Math.min(ownLength, length);
        for (int done = 0; done < shared; done += Long.BYTES) {
            int left = Math.min(Long.BYTES, shared - done);
            // A key starts on a word of its chunk, so its last word may be read whole.
            long own = slab.getLong(ownAt + done) & -1L << (Long.SIZE - Byte.SIZE * left);
            long other = KeyRun.word(key, at + done, left);
            if (own != other) {
                return Long.compareUnsigned(own, other);
            }
        }
        return ownLength - length;
    }

    /** The ref of the cell with this key and {@link #hash}, or {@link Slabs#NONE}. */
    int find(long hash, int space, byte[] key, int at, int length) {
        for (int i = home(hash); table[i] != 0; i = after(i)) {
            if ((table[i] ^ hash) >>> Integer.SIZE == 0 && compareKey((int) table[i], space, key, at, length) == 0) {
                return (int) table[i];
            }
        }
        return Slabs.NONE;
    }

    /** Brings the cells with these keys into the cache, and leaves only the keys that seem to have none. */
    void prefetchAndDropFound(Lookahead.Keys keys) {
        int wanted = keys.count;
        long[] hashes = keys.hashes;
        for (int i = 0; i < wanted; i++) {
            hashes[i] = hash(keys.bytes, keys.offsets[i], keys.lengths[i]);
        }
        for (int i = 0; i < wanted; i++) {
            entries[i] = table[home(hashes[i])];
        }
        int found = 0;
        keys.count = 0;
        for (int i = 0; i < wanted; i++) {
            long entry = entries[i];
            for (int at = home(hashes[i]); entry != 0 && (entry ^ hashes[i]) >>> Integer.SIZE != 0; entry = table[at]) {
                at = after(at);
            }
            if (entry != 0) {
                entries[found++] = entry;
            } else {
                hashes[keys.count] = hashes[i];
                keys.offsets[keys.count] = keys.offsets[i];
                keys.lengths[keys.count++] = keys.lengths[i];
            }
        }
        int sum = 0;
        for (int i = 0; i < found; i++) {
            ByteBuffer slab = slabs.slab((int) entries[i]);
            int chunk = Slabs.offset((int) entries[i]);
            sum += slab.get(chunk) + slab.get(Math.min(chunk + SMALL_CHUNK_BYTES, slab.capacity()) - 1);
        }
        touched = sum;
    }

    int add(byte[] source, int cell, long stamp, int lease) {
        int length = Cell.length(source, cell);
        int ref = slabs.allocate(Long.BYTES + length);
        slabs.slab(ref).putLong(Slabs.offset(ref), (long) lease << LEASE_SHIFT | stamp);
        slabs.slab(ref).put(cellOf(ref), source, cell, length);
        weight += WEIGHT_PER_CELL + length;
        if (++count > table.length / 4 * 3) {
            resize(shift - 1);
        }
        insert(entry(ref, source, Cell.keyAt(cell), Cell.keyLength(source, cell)));
        return ref;
    }

    /** Writes a new cell with the same key over an old one, if it takes the same size of chunk. */
    boolean overwrite(int ref, byte[] source, int cell) {
        int length = Cell.length(source, cell);
        int oldLength = length(ref);
        if (length != oldLength
                && Slabs.chunkBytesFor(Long.BYTES + length) != Slabs.chunkBytesFor(Long.BYTES + oldLength)) {
            return false;
        }
        slabs.slab(ref).put(cellOf(ref), source, cell, length);
        weight += length - oldLength;
        return true;
    }

    void remove(int ref) {
        byte[] key = key(ref).bytes();
        long entry = entry(ref, key, 0, key.length);
        int hole = home(entry);
        while (table[hole] != entry) {
            if (table[hole] == 0) {
                throw new IllegalStateException("a deferred cell is not in the hash table; memory is damaged");
            }
            hole = after(hole);
        }
        // Entries that had probed past the hole move back into it, so no tombstone is needed.
        int mask = table.length - 1;
        for (int i = after(hole); table[i] != 0; i = after(i)) {
            if ((i - home(table[i]) & mask) >= (i - hole & mask)) {
                table[hole] = table[i];
                hole = i;
            }
        }
        table[hole] = 0;
        weight -= WEIGHT_PER_CELL + length(ref);
        slabs.free(ref);
        if (--count < table.length / 8 && table.length > 1 << SMALLEST_TABLE_BITS) {
            resize(shift + 1);
        }
    }

    /** See {@link Slabs#walk}. */
    int walk(int after, Slabs.Visitor visitor) {
        return slabs.walk(after, visitor);
    }

    private long entry(int ref, byte[] key, int at, int length) {
        return hash(key, at, length) >>> Integer.SIZE << Integer.SIZE | Integer.toUnsignedLong(ref);
    }

    private void insert(long entry) {
        int i = home(entry);
        while (table[i] != 0) {
            i = after(i);
        }
        table[i] = entry;
    }

    private void resize(int newShift) {
        long[] old = table;
        shift = newShift;
        table = new long[1 << (Long.SIZE - shift)];
        for (long entry : old) {
            if (entry != 0) {
                insert(entry);
            }
        }
    }

    private int home(long hash) {
        return (int) (hash >>> shift);
    }

    private int after(int i) {
        return (i + 1) & (table.length - 1);
    }

    long hash(byte[] key, int at, int length) {
        long hash = seed + length;
        for (int done = 0; done < length; done += Long.BYTES) {
            long word = hash ^ KeyRun.word(key, at + done, length - done);
            hash = word * 0x9e37_79b9_7f4a_7c15L ^ Math.multiplyHigh(word, 0x9e37_79b9_7f4a_7c15L);
        }
        return hash * 0xbf58_476d_1ce4_e5b9L;
    }
}
