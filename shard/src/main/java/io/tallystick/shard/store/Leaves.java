package io.tallystick.shard.store;

import static java.util.Objects.requireNonNull;

import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.cell.Page;
import io.tallystick.protocol.verifier.TableShape;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * What each leaf holds. A leaf is a run of neighbouring keys: at most one page, and the deferred cells that lie among the
 * page's. It is known by a number, which is also its page's number in the page table. There are millions of leaves, so
 * they are entries in arrays and not objects.
 */
final class Leaves {
    static final int NONE = -1;

    private static final int CHUNK_BITS = 10;
    private static final int CHUNK_LEAVES = 1 << CHUNK_BITS;
    private static final int LEAF_BYTES = 2 * Integer.BYTES;
    private static final int[] NO_REFS = {0};

    private static final class Chunk {
        /** For each leaf, {@code page's length:u24 | page's cells:u8}. */
        final int[] shapes = new int[CHUNK_LEAVES];

        /** For each leaf, the number of its deferred cells and then their refs, in key order. */
        final int[][] refs = new int[CHUNK_LEAVES][];

        Chunk() {
            Arrays.fill(refs, NO_REFS);
        }
    }

    private final DeferredCells deferred;
    private final BitSet inUse = new BitSet();
    private @Nullable Chunk[] chunks = new Chunk[1];
    private int count;
    private long pagedBytes;

    /** No number before this one is free. Taking the lowest keeps the page table dense. */
    private int firstFree;

    Leaves(DeferredCells deferred) {
        this.deferred = deferred;
    }

    /** What the leaves take, besides the refs of their deferred cells. */
    long heapBytes() {
        return (long) count * LEAF_BYTES;
    }

    /** The size of all the pages. */
    long pagedBytes() {
        return pagedBytes;
    }

    /** Starts an empty leaf, and returns its number. */
    int add() {
        firstFree = inUse.nextClearBit(firstFree);
        if (firstFree == TableShape.MAX_PAGES) {
            throw new IllegalStateException("the shard has filled all " + TableShape.MAX_PAGES + " of its pages");
        }
        add(firstFree);
        return firstFree;
    }

    /** Starts an empty leaf under the number that a checkpoint gives its page. */
    void add(int leaf) {
        if (inUse.get(leaf)) {
            throw new MalformedException("page " + leaf + " comes twice");
        }
        int number = leaf >>> CHUNK_BITS;
        if (number >= chunks.length) {
            chunks = Arrays.copyOf(chunks, 2 * number);
        }
        if (chunks[number] == null) {
            chunks[number] = new Chunk();
        }
        inUse.set(leaf);
        count++;
    }

    /** The leaf must be empty. */
    void remove(int leaf) {
        inUse.clear(leaf);
        count--;
        firstFree = Math.min(firstFree, leaf);
    }

    int pageBytes(int leaf) {
        return chunkOf(leaf).shapes[indexOf(leaf)] >>> Byte.SIZE;
    }

    int pageCells(int leaf) {
        return chunkOf(leaf).shapes[indexOf(leaf)] & Page.MAX_CELLS;
    }

    /** Both are zero for a leaf that has no page. */
    void setPage(int leaf, int bytes, int cells) {
        pagedBytes -= pageBytes(leaf);
        chunkOf(leaf).shapes[indexOf(leaf)] = bytes << Byte.SIZE | (cells & Page.MAX_CELLS);
        pagedBytes += pageBytes(leaf);
    }

    int deferredCount(int leaf) {
        return refsOf(leaf)[0];
    }

    int ref(int leaf, int place) {
        return refsOf(leaf)[1 + place];
    }

    /** The place of the leaf's last deferred cell at or before the key, or -1. */
    int floor(int leaf, int space, byte[] key, int at, int length) {
        int[] refs = refsOf(leaf);
        int from = 0;
        int to = refs[0];
        while (from < to) {
            int middle = (from + to) >>> 1;
            if (deferred.compareKey(refs[1 + middle], space, key, at, length) <= 0) {
                from = middle + 1;
            } else {
                to = middle;
            }
        }
        return from - 1;
    }

    int placeOf(int leaf, int ref) {
        int[] refs = refsOf(leaf);
        int place = 0;
        while (refs[1 + place] != ref) {
            place++;
        }
        return place;
    }

    void insertRef(int leaf, int place, int ref) {
        int[] refs = refsOf(leaf);
        if (1 + refs[0] == refs.length) {
            refs = Arrays.copyOf(refs, refs.length + refs.length / 2 + 3);
            chunkOf(leaf).refs[indexOf(leaf)] = refs;
        }
        System.arraycopy(refs, 1 + place, refs, 2 + place, refs[0]++ - place);
        refs[1 + place] = ref;
    }

    void removeRef(int leaf, int place) {
        int[] refs = refsOf(leaf);
        System.arraycopy(refs, 2 + place, refs, 1 + place, --refs[0] - place);
        if (refs[0] == 0) {
            chunkOf(leaf).refs[indexOf(leaf)] = NO_REFS;
        }
    }

    /** Moves the deferred cells from {@code place} on to the end of another leaf. */
    void moveRefs(int leaf, int place, int other) {
        for (int i = place; i < deferredCount(leaf); i++) {
            insertRef(other, deferredCount(other), ref(leaf, i));
        }
        while (deferredCount(leaf) > place) {
            removeRef(leaf, deferredCount(leaf) - 1);
        }
    }

    private int[] refsOf(int leaf) {
        return chunkOf(leaf).refs[indexOf(leaf)];
    }

    private Chunk chunkOf(int leaf) {
        return requireNonNull(chunks[leaf >>> CHUNK_BITS]);
    }

    private static int indexOf(int leaf) {
        return leaf & (CHUNK_LEAVES - 1);
    }
}
