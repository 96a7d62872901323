package io.tallystick.shard.store;

import java.util.Arrays;

/**
 * A run of neighbouring keys: at most one page, and the deferred cells that lie among the page's. Its low key is that
 * of its first cell, so the cell that covers any key is in the last leaf that starts at or before that key.
 */
final class Leaf {
    static final int NO_PAGE = -1;

    private static final int[] NO_REFS = new int[0];

    byte[] low;
    /** The page's number in the page table. The two fields below mean nothing if the leaf has no page. */
    int pageNumber = NO_PAGE;

    int pageBytes;
    int pageCells;

    /** The deferred cells, in key order. */
    private int[] refs = NO_REFS;

    private int size;

    Leaf(byte[] low) {
        this.low = low;
    }

    boolean hasPage() {
        return pageNumber != NO_PAGE;
    }

    int deferredCount() {
        return size;
    }

    int ref(int place) {
        return refs[place];
    }

    /** The place of the last deferred cell at or before the key, or -1. */
    int floor(DeferredCells cells, byte[] key, int at, int length) {
        int from = 0;
        int to = size;
        while (from < to) {
            int middle = (from + to) >>> 1;
            if (cells.compareKey(refs[middle], key, at, length) <= 0) {
                from = middle + 1;
            } else {
                to = middle;
            }
        }
        return from - 1;
    }

    int placeOf(int ref) {
        int place = 0;
        while (refs[place] != ref) {
            place++;
        }
        return place;
    }

    void insert(int place, int ref) {
        if (size == refs.length) {
            refs = Arrays.copyOf(refs, size + size / 2 + 4);
        }
        System.arraycopy(refs, place, refs, place + 1, size - place);
        refs[place] = ref;
        size++;
    }

    void remove(int place) {
        size--;
        System.arraycopy(refs, place + 1, refs, place, size - place);
        if (size == 0) {
            refs = NO_REFS;
        }
    }

    /** Moves the deferred cells from {@code place} on to the end of {@code other}. */
    void moveTail(int place, Leaf other) {
        for (int i = place; i < size; i++) {
            other.insert(other.size, refs[i]);
        }
        size = place;
    }
}
