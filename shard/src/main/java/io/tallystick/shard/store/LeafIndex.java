package io.tallystick.shard.store;

import io.tallystick.protocol.bytes.Bytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The leaves in key order, as a two-level tree of sorted arrays. Each array holds the first eight bytes of its keys, so
 * a search mostly compares neighbouring longs; a tree of objects would miss the cache at every level.
 */
final class LeafIndex {
    private static final int BLOCK_LEAVES = 256;

    private static final class Run {
        long[] prefixes = new long[4];
        Leaf[] leaves = new Leaf[4];
        int size;

        /** The place of the last leaf that starts at or before the key. The first leaf always does. */
        int floor(long prefix, byte[] key, int at, int length) {
            int from = 1;
            int to = size;
            while (from < to) {
                int middle = (from + to) >>> 1;
                int order = Long.compareUnsigned(prefixes[middle], prefix);
                if (order == 0) {
                    order = Bytes.compare(leaves[middle].low, 0, leaves[middle].low.length, key, at, length);
                }
                if (order <= 0) {
                    from = middle + 1;
                } else {
                    to = middle;
                }
            }
            return from - 1;
        }

        int floor(byte[] key) {
            return floor(prefix(key, 0, key.length), key, 0, key.length);
        }

        void insert(int place, Leaf leaf) {
            if (size == leaves.length) {
                prefixes = Arrays.copyOf(prefixes, 2 * size);
                leaves = Arrays.copyOf(leaves, 2 * size);
            }
            System.arraycopy(prefixes, place, prefixes, place + 1, size - place);
            System.arraycopy(leaves, place, leaves, place + 1, size - place);
            size++;
            set(place, leaf);
        }

        void set(int place, Leaf leaf) {
            prefixes[place] = prefix(leaf.low, 0, leaf.low.length);
            leaves[place] = leaf;
        }

        void remove(int place) {
            size--;
            System.arraycopy(prefixes, place + 1, prefixes, place, size - place);
            System.arraycopy(leaves, place + 1, leaves, place, size - place);
        }
    }

    private final List<Run> blocks = new ArrayList<>();
    /** The first leaf of each block. */
    private final Run firsts = new Run();

    /** Starts with the sentinel's leaf, which is never removed. */
    LeafIndex(Leaf first) {
        var block = new Run();
        block.insert(0, first);
        blocks.add(block);
        firsts.insert(0, first);
    }

    /** Up to eight bytes as a number, padded with zeros. */
    static long prefix(byte[] key, int at, int length) {
        if (length >= Long.BYTES) {
            return Bytes.i64(key, at);
        }
        long prefix = 0;
        for (int i = 0; i < length; i++) {
            prefix |= Byte.toUnsignedLong(key[at + i]) << (Long.SIZE - Byte.SIZE * (i + 1));
        }
        return prefix;
    }

    Leaf floor(byte[] key, int at, int length) {
        long prefix = prefix(key, at, length);
        Run block = blocks.get(firsts.floor(prefix, key, at, length));
        return block.leaves[block.floor(prefix, key, at, length)];
    }

    @Nullable
    Leaf before(Leaf leaf) {
        int number = firsts.floor(leaf.low);
        int place = blocks.get(number).floor(leaf.low);
        if (place > 0) {
            return blocks.get(number).leaves[place - 1];
        }
        return number == 0 ? null : blocks.get(number - 1).leaves[blocks.get(number - 1).size - 1];
    }

    @Nullable
    Leaf after(Leaf leaf) {
        int number = firsts.floor(leaf.low);
        Run block = blocks.get(number);
        int place = block.floor(leaf.low) + 1;
        if (place < block.size) {
            return block.leaves[place];
        }
        return number + 1 < firsts.size ? firsts.leaves[number + 1] : null;
    }

    void add(Leaf leaf) {
        int number = firsts.floor(leaf.low);
        Run block = blocks.get(number);
        block.insert(block.floor(leaf.low) + 1, leaf);
        if (block.size == BLOCK_LEAVES) {
            var upper = new Run();
            for (int place = BLOCK_LEAVES / 2; place < BLOCK_LEAVES; place++) {
                upper.insert(upper.size, block.leaves[place]);
            }
            block.size = BLOCK_LEAVES / 2;
            blocks.add(number + 1, upper);
            firsts.insert(number + 1, upper.leaves[0]);
        }
    }

    void remove(Leaf leaf) {
        int number = firsts.floor(leaf.low);
        Run block = blocks.get(number);
        block.remove(block.floor(leaf.low));
        if (block.size == 0) {
            blocks.remove(number);
            firsts.remove(number);
        } else {
            firsts.set(number, block.leaves[0]);
        }
    }

    /** Raises a leaf's low key to one that is still before the next leaf. */
    void raise(Leaf leaf, byte[] low) {
        int number = firsts.floor(leaf.low);
        Run block = blocks.get(number);
        int place = block.floor(leaf.low);
        leaf.low = low;
        block.set(place, leaf);
        firsts.set(number, block.leaves[0]);
    }
}
