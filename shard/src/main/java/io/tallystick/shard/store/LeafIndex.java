package io.tallystick.shard.store;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The leaves in key order, as a two-level tree of {@link LeafRun}s. */
final class LeafIndex {
    private static final int BLOCK_LEAVES = 256;

    /** A leaf, the header of its key, and its entries in a run and in the array of page handles. */
    private static final int LEAF_BYTES = 72;

    private final List<LeafRun> blocks = new ArrayList<>();
    /** The first leaf of each block. */
    private final LeafRun firsts = new LeafRun();

    private long changes;
    private long bytes;

    // The searches of floorAll.

    private final long[] words = new long[Lookahead.REQUESTS];
    private final int[] places = new int[Lookahead.REQUESTS];
    private final int[] spans = new int[Lookahead.REQUESTS];

    /** Starts with the sentinel's leaf, which is never removed. */
    LeafIndex(Leaf first) {
        var block = new LeafRun();
        block.insert(0, first);
        blocks.add(block);
        firsts.insert(0, first);
    }

    /** Rises whenever some key may have got another leaf. */
    long changes() {
        return changes;
    }

    /** About how much of the heap the index takes. */
    long bytes() {
        return bytes;
    }

    Leaf floor(byte[] key, int at, int length) {
        LeafRun block = blocks.get(firsts.floor(key, at, length));
        return block.get(block.floor(key, at, length));
    }

    /** Does {@link #floor} for each key. The searches go in step, so that their cache misses overlap. */
    Leaf[] floorAll(Lookahead.Keys keys) {
        // New arrays, because under G1 a store into an old one takes a memory fence, and no miss would overlap with the
        // next.
        var runs = new LeafRun[keys.count];
        var found = new Leaf[keys.count];
        Arrays.fill(runs, firsts);
        searchAll(keys, runs, firsts.size());
        for (int i = 0; i < keys.count; i++) {
            runs[i] = blocks.get(places[i]);
        }
        searchAll(keys, runs, BLOCK_LEAVES);
        for (int i = 0; i < keys.count; i++) {
            found[i] = runs[i].get(places[i]);
        }
        return found;
    }

    private void searchAll(Lookahead.Keys keys, LeafRun[] runs, int longestRun) {
        int count = keys.count;
        for (int i = 0; i < count; i++) {
            spans[i] = runs[i].size();
            places[i] = 0;
        }
        for (int i = 0; i < count; i++) {
            words[i] = runs[i].wordOf(keys.bytes, keys.offsets[i], keys.lengths[i]);
        }
        for (int left = longestRun; left > 1; left -= left >>> 1) {
            for (int i = 0; i < count; i++) {
                int stride = spans[i] >>> 1;
                places[i] = runs[i].step(places[i], stride, words[i]);
                spans[i] -= stride;
            }
        }
        for (int i = 0; i < count; i++) {
            places[i] = runs[i].settle(places[i], words[i], keys.bytes, keys.offsets[i], keys.lengths[i]);
        }
    }

    @Nullable
    Leaf before(Leaf leaf) {
        int number = firsts.floor(leaf.low);
        int place = blocks.get(number).floor(leaf.low);
        if (place > 0) {
            return blocks.get(number).get(place - 1);
        }
        return number == 0
                ? null
                : blocks.get(number - 1).get(blocks.get(number - 1).size() - 1);
    }

    @Nullable
    Leaf after(Leaf leaf) {
        int number = firsts.floor(leaf.low);
        LeafRun block = blocks.get(number);
        int place = block.floor(leaf.low) + 1;
        if (place < block.size()) {
            return block.get(place);
        }
        return number + 1 < firsts.size() ? firsts.get(number + 1) : null;
    }

    void add(Leaf leaf) {
        bytes += LEAF_BYTES + leaf.low.length;
        changes++;
        int number = firsts.floor(leaf.low);
        LeafRun block = blocks.get(number);
        block.insert(block.floor(leaf.low) + 1, leaf);
        if (block.size() == BLOCK_LEAVES) {
            LeafRun upper = block.split();
            blocks.add(number + 1, upper);
            firsts.insert(number + 1, upper.get(0));
        }
    }

    void remove(Leaf leaf) {
        bytes -= LEAF_BYTES + leaf.low.length;
        changes++;
        int number = firsts.floor(leaf.low);
        LeafRun block = blocks.get(number);
        block.remove(block.floor(leaf.low));
        if (block.size() == 0) {
            blocks.remove(number);
            firsts.remove(number);
        } else {
            firsts.set(number, block.get(0));
        }
    }

    /** Raises a leaf's low key to one that is still before the next leaf. */
    void raise(Leaf leaf, byte[] low) {
        bytes += low.length - leaf.low.length;
        changes++;
        int number = firsts.floor(leaf.low);
        LeafRun block = blocks.get(number);
        int place = block.floor(leaf.low);
        leaf.low = low;
        block.set(place, leaf);
        firsts.set(number, block.get(0));
    }
}
