package io.tallystick.shard.store;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.cell.Cell;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The numbers of the {@link Leaves} in key order, as a two-level tree of {@link KeyRun}s. A leaf's low key is the {@link CellKey sort key} of its
 * first cell, so the cell that covers any key is in the last leaf that starts at or before that key.
 *
 * <p>A <em>position</em> is a leaf's block and its place there. It holds until the index next changes.
 */
final class LeafIndex {
    static final int NO_POSITION = -1;

    /** The position of the sentinel's leaf, which is never removed. */
    static final int FIRST = 0;

    private static final int PLACE_BITS = 8;
    private static final int BLOCK_LEAVES = 1 << PLACE_BITS;

    private final List<KeyRun> blocks = new ArrayList<>(List.of(new KeyRun(Leaves.NONE)));

    /** The low key of each block. Its values are not used. */
    private final KeyRun lows = new KeyRun(0);

    private final Buffer marked = new Buffer();
    private long changes;
    private long blockBytes = blocks.get(0).heapBytes();

    // The searches of floorAll.
    private final long[] words = new long[Lookahead.REQUESTS];
    private final int[] places = new int[Lookahead.REQUESTS];
    private final int[] spans = new int[Lookahead.REQUESTS];

    /** Rises whenever some key may have got another leaf. */
    long changes() {
        return changes;
    }

    long heapBytes() {
        return blockBytes + lows.heapBytes();
    }

    /** The position of the key's leaf. */
    int locate(int space, byte[] key, int at, int length) {
        if (CellKey.isOwnSortKey(space, key, at, length)) {
            return locate(key, at, length);
        }
        CellKey.appendMarked(marked.clear(), space, key, at, length);
        return locate(marked.array(), 0, marked.size());
    }

    int locate(byte[] sortKey) {
        return locate(sortKey, 0, sortKey.length);
    }

    private int locate(byte[] sortKey, int at, int length) {
        int block = lows.floor(sortKey, at, length);
        return block << PLACE_BITS | blocks.get(block).floor(sortKey, at, length);
    }

    int floor(int space, byte[] key, int at, int length) {
        return leafAt(locate(space, key, at, length));
    }

    int leafOf(byte[] bytes, int cell) {
        return floor(Cell.space(bytes, cell), bytes, Cell.keyAt(cell), Cell.keyLength(bytes, cell));
    }

    int leafAt(int position) {
        return blocks.get(blockOf(position)).value(placeOf(position));
    }

    byte[] lowAt(int position) {
        if (placeOf(position) > 0) {
            return blocks.get(blockOf(position)).key(placeOf(position));
        }
        return position == FIRST ? new byte[0] : lows.key(blockOf(position));
    }

    int before(int position) {
        if (placeOf(position) > 0 || position == FIRST) {
            return position - 1;
        }
        return position - BLOCK_LEAVES + blocks.get(blockOf(position) - 1).size() - 1;
    }

    int after(int position) {
        int block = blockOf(position);
        if (placeOf(position) + 1 < blocks.get(block).size()) {
            return position + 1;
        }
        return block + 1 < blocks.size() ? (block + 1) << PLACE_BITS : NO_POSITION;
    }

    /** Finds the leaf of each sort key. The searches go in step, so that their cache misses overlap. */
    void floorAll(Lookahead.Keys keys, int[] leaves) {
        // A new array, because under G1 a store into an old one takes a memory fence, and no miss would overlap with
        // the
        // next.
        var runs = new KeyRun[keys.count];
        Arrays.fill(runs, lows);
        searchAll(keys, runs, lows.size());
        for (int i = 0; i < runs.length; i++) {
            runs[i] = blocks.get(places[i]);
        }
        searchAll(keys, runs, BLOCK_LEAVES);
        for (int i = 0; i < runs.length; i++) {
            leaves[i] = runs[i].value(places[i]);
        }
    }

    private void searchAll(Lookahead.Keys keys, KeyRun[] runs, int longestRun) {
        for (int i = 0; i < runs.length; i++) {
            spans[i] = runs[i].size();
            places[i] = 0;
        }
        for (int i = 0; i < runs.length; i++) {
            words[i] = runs[i].wordOf(keys.bytes, keys.offsets[i], keys.lengths[i]);
        }
        for (int left = longestRun; left > 1; left -= left >>> 1) {
            for (int i = 0; i < runs.length; i++) {
                int stride = spans[i] >>> 1;
                places[i] = runs[i].step(places[i], stride, words[i]);
                spans[i] -= stride;
            }
        }
        for (int i = 0; i < runs.length; i++) {
            places[i] = runs[i].settle(places[i], words[i], keys.bytes, keys.offsets[i], keys.lengths[i]);
        }
    }

    /** The empty key names the sentinel's leaf, which until then is {@link Leaves#NONE}. */
    void add(byte[] low, int leaf) {
        int position = locate(low);
        int number = blockOf(position);
        KeyRun block = beginChange(number);
        if (low.length == 0) {
            block.setValue(0, leaf);
        } else {
            block.insert(placeOf(position) + 1, low, leaf);
        }
        if (block.size() == BLOCK_LEAVES) {
            lows.insert(number + 1, block.key(BLOCK_LEAVES / 2), 0);
            blocks.add(number + 1, block.split(BLOCK_LEAVES / 2));
            blockBytes += blocks.get(number + 1).heapBytes();
        }
        blockBytes += block.heapBytes();
    }

    void remove(int position) {
        int number = blockOf(position);
        KeyRun block = beginChange(number);
        if (block.size() == 1) {
            blocks.remove(number);
            lows.remove(number);
            return;
        }
        if (placeOf(position) == 0) {
            setKey(lows, number, block.key(1));
            block.setValue(0, block.value(1));
        }
        block.remove(Math.max(1, placeOf(position)));
        blockBytes += block.heapBytes();
    }

    /** Raises a leaf's low key to one that is still before the next leaf. */
    void raise(int position, byte[] low) {
        KeyRun block = beginChange(blockOf(position));
        if (placeOf(position) == 0) {
            setKey(lows, blockOf(position), low);
        } else {
            setKey(block, placeOf(position), low);
        }
        blockBytes += block.heapBytes();
    }

    /** The caller counts the block's bytes again once it has changed. */
    private KeyRun beginChange(int number) {
        changes++;
        blockBytes -= blocks.get(number).heapBytes();
        return blocks.get(number);
    }

    private static void setKey(KeyRun run, int place, byte[] key) {
        int value = run.value(place);
        run.remove(place);
        run.insert(place, key, value);
    }

    private static int blockOf(int position) {
        return position >>> PLACE_BITS;
    }

    private static int placeOf(int position) {
        return position & (BLOCK_LEAVES - 1);
    }
}
