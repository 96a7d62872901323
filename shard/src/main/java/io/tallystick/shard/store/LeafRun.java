package io.tallystick.shard.store;

import io.tallystick.protocol.bytes.Bytes;
import java.util.Arrays;

/**
 * Leaves in key order, with eight bytes of each one's low key in a flat array. A search mostly compares those; following
 * each leaf to its key would miss the cache at every step. Where long keys all start alike, the eight bytes are the first
 * that differ. The first leaf is never compared, since a search comes here only if that one starts early enough.
 */
final class LeafRun {
    private static final byte[] NOTHING = new byte[0];

    private long[] words = new long[4];
    private Leaf[] leaves = new Leaf[4];
    private int size;
    /** What every low key but the first starts with. */
    private byte[] common = NOTHING;

    int size() {
        return size;
    }

    Leaf get(int place) {
        return leaves[place];
    }

    /** The place of the last leaf that starts at or before the key. */
    int floor(byte[] key, int at, int length) {
        long word = wordOf(key, at, length);
        int place = 0;
        for (int left = size; left > 1; left -= left >>> 1) {
            place = step(place, left >>> 1, word);
        }
        return settle(place, word, key, at, length);
    }

    int floor(byte[] key) {
        return floor(key, 0, key.length);
    }

    /** What a search for the key compares. Words are signed, and rise with their keys. */
    long wordOf(byte[] key, int at, int length) {
        if (common.length > 0) {
            int order = Arrays.compareUnsigned(key, at, at + Math.min(length, common.length), common, 0, common.length);
            if (order != 0) {
                return order < 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
            }
        }
        return word(key, at + common.length, length - common.length) ^ Long.MIN_VALUE;
    }

    /** One step of a search, with no branch to mispredict: {@code stride} places on, if that is not past the word. */
    int step(int place, int stride, long word) {
        long other = words[place + stride];
        long difference = word - other;
        long past = (difference ^ ((word ^ other) & (difference ^ word))) >> 63;
        return place + (stride & ~(int) past);
    }

    /** Ends a search, whose steps have led to the last place with a word up to {@code word}. */
    int settle(int place, long word, byte[] key, int at, int length) {
        if (place == 0 || words[place] != word) {
            return place;
        }
        int from = 1;
        int to = place + 1;
        while (from < to) {
            int middle = (from + to) >>> 1;
            if (words[middle] != word
                    || Bytes.compare(leaves[middle].low, 0, leaves[middle].low.length, key, at, length) <= 0) {
                from = middle + 1;
            } else {
                to = middle;
            }
        }
        return from - 1;
    }

    void insert(int place, Leaf leaf) {
        if (size == leaves.length) {
            words = Arrays.copyOf(words, 2 * size);
            leaves = Arrays.copyOf(leaves, 2 * size);
        }
        System.arraycopy(words, place, words, place + 1, size - place);
        System.arraycopy(leaves, place, leaves, place + 1, size - place);
        size++;
        set(place, leaf);
    }

    /** Call it also when the leaf's low key has changed. */
    void set(int place, Leaf leaf) {
        leaves[place] = leaf;
        if (place > 0 && (size == 2 || sharedLength(leaf.low, common) < common.length)) {
            findCommon();
        }
        words[place] = wordOf(leaf.low, 0, leaf.low.length);
    }

    void remove(int place) {
        size--;
        System.arraycopy(words, place + 1, words, place, size - place);
        System.arraycopy(leaves, place + 1, leaves, place, size - place);
    }

    /** Moves the upper half of the leaves to a new run. */
    LeafRun split() {
        var upper = new LeafRun();
        upper.words = Arrays.copyOfRange(words, size / 2, size);
        upper.leaves = Arrays.copyOfRange(leaves, size / 2, size);
        upper.size = size - size / 2;
        size /= 2;
        words = Arrays.copyOf(words, size);
        leaves = Arrays.copyOf(leaves, size);
        upper.findCommon();
        findCommon();
        return upper;
    }

    private void findCommon() {
        byte[] first = leaves[1].low;
        common = first.length > Long.BYTES ? Arrays.copyOf(first, sharedLength(first, leaves[size - 1].low)) : NOTHING;
        for (int place = 1; place < size; place++) {
            words[place] = wordOf(leaves[place].low, 0, leaves[place].low.length);
        }
    }

    private static int sharedLength(byte[] a, byte[] b) {
        int mismatch = Arrays.mismatch(a, b);
        return mismatch < 0 ? a.length : mismatch;
    }

    /** Up to eight bytes as a number, padded with zeros. */
    static long word(byte[] key, int at, int length) {
        if (length >= Long.BYTES) {
            return Bytes.i64(key, at);
        }
        long word = 0;
        for (int i = 0; i < length; i++) {
            word |= Byte.toUnsignedLong(key[at + i]) << (Long.SIZE - Byte.SIZE * (i + 1));
        }
        return word;
    }
}
