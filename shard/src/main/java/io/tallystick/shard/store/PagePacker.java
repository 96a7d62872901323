package io.tallystick.shard.store;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cell.Cell;
import io.tallystick.protocol.cell.Workspace;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Decides which cells share a page. It loads and packs pages, and splits and merges leaves so that each stays small.
 * The verifier checks each load and store, and knows nothing of this policy.
 */
final class PagePacker {
    /** A cold read hashes a whole page, so pages are small. A larger cell has a page to itself. */
    private static final int PAGE_BYTES = 4096;

    private static final int PAGE_CELLS = 16;
    private static final int LEAF_DEFERRED_CELLS = 32;
    /** Packing stops taking cells from a leaf once it holds this much. */
    private static final int PACK_BYTES = 1 << 20;

    private final InstructionSink instructions;
    private final Pages pages;
    private final SnapshotCopier copier;
    private final DeferredCells deferred;
    private final Workspace loaded;
    private final Buffer memory;
    private final LeafIndex leaves;
    private final Buffer page = new Buffer();
    private long pagedBytes;

    PagePacker(
            InstructionSink instructions,
            Pages pages,
            LeafIndex leaves,
            SnapshotCopier copier,
            DeferredCells deferred,
            Workspace loaded) {
        this.leaves = leaves;
        this.copier = copier;
        this.instructions = instructions;
        this.pages = pages;
        this.deferred = deferred;
        this.loaded = loaded;
        this.memory = loaded.memory();
    }

    Leaf leafOf(int ref) {
        byte[] bytes = deferred.bytes(ref);
        int cell = DeferredCells.cell(ref);
        return leaves.floor(bytes, Cell.keyAt(cell), Cell.keyLength(bytes, cell));
    }

    /** Takes in a page of a checkpoint. All its pages must come before any of its deferred cells. */
    void restore(int pageNumber, byte[] bytes, int at, int length) {
        int cells = 0;
        for (int cell = at; cell < at + length; cell += Cell.length(bytes, cell)) {
            cells++;
        }
        pages.write(pageNumber, bytes, at, length);
        adopt(pageNumber, Cell.key(bytes, at), length, cells);
    }

    /** Like {@link #restore}, for a page that the store has already. */
    void adopt(int pageNumber, byte[] low, int bytes, int cells) {
        Leaf leaf = low.length == 0 ? leaves.floor(low, 0, 0) : new Leaf(low);
        leaf.pageNumber = pageNumber;
        leaf.pageBytes = bytes;
        leaf.pageCells = cells;
        pages.adopt(pageNumber);
        pagedBytes += bytes;
        if (low.length > 0) {
            leaves.add(leaf);
        }
    }

    /** The size of all the pages. */
    long pagedBytes() {
        return pagedBytes;
    }

    /** Loads the leaf's page, if it has one. It must then be {@link #pack packed} or {@link #putBack put back}. */
    void load(Leaf leaf) {
        if (leaf.hasPage()) {
            int at = memory.size();
            pages.read(leaf.pageNumber, memory);
            instructions.loadPage(leaf.pageNumber, memory.array(), at, memory.size() - at);
            loaded.addPage(new Reader().wrap(memory.array(), at, memory.size() - at));
        }
    }

    /** Shows the verifier the leaf's page. Returns the next leaf's key, or the first leaf's after the last. */
    byte[] scrub(Leaf leaf) {
        if (leaf.hasPage()) {
            load(leaf);
            putBack(leaf);
        }
        Leaf next = leaves.after(leaf);
        return next == null ? new byte[0] : next.low;
    }

    void putBack(Leaf leaf) {
        instructions.returnPage(leaf.pageNumber, loaded.size());
        loaded.remove(0, loaded.size());
    }

    /** How many of the loaded cells are at or before the key. */
    int loadedUpTo(byte[] key, int at, int length) {
        int from = 0;
        int to = loaded.size();
        while (from < to) {
            int middle = (from + to) >>> 1;
            if (Cell.compareKey(memory.array(), loaded.get(middle), key, at, length) <= 0) {
                from = middle + 1;
            } else {
                to = middle;
            }
        }
        return from;
    }

    /** Makes the loaded cells, of which there may be none, the leaf's page. What does not fit goes to new leaves. */
    void pack(Leaf leaf) {
        if (loaded.size() <= PAGE_CELLS && gather(loaded.size()) <= PAGE_BYTES) {
            storeGathered(leaf, loaded.size());
            return;
        }
        Leaf part = leaf;
        store(part, cellsForOnePage());
        while (loaded.size() > 0) {
            part = split(part, Cell.key(memory.array(), loaded.get(0)));
            store(part, cellsForOnePage());
        }
    }

    /** Packs the leaf's cold deferred cells, or all of them, into its page. */
    void packDeferred(Leaf leaf, boolean all) {
        load(leaf);
        int limit = memory.size() + PACK_BYTES;
        for (int place = leaf.deferredCount() - 1; place >= 0 && memory.size() < limit; place--) {
            int ref = leaf.ref(place);
            if (all || deferred.isCold(ref)) {
                byte[] bytes = deferred.bytes(ref);
                int cell = DeferredCells.cell(ref);
                int index = loadedUpTo(bytes, Cell.keyAt(cell), Cell.keyLength(bytes, cell));
                copier.loading(deferred.stamp(ref), bytes, cell);
                instructions.loadCell(index, deferred.stamp(ref), bytes, cell);
                loaded.insert(index, memory.size());
                memory.raw(bytes, cell, Cell.length(bytes, cell));
                leaf.remove(place);
                deferred.remove(ref);
            }
        }
        pack(leaf);
    }

    /** Splits a leaf that has gained too many deferred cells. No cell may be loaded. */
    void grew(Leaf leaf) {
        if (leaf.deferredCount() > LEAF_DEFERRED_CELLS) {
            // With external pages, a run of inserts is packed as it grows, into full pages that are written once and in
            // order.
            boolean packing = pages instanceof ExternalPages;
            int middle = leaf.ref(packing ? leaf.deferredCount() - 1 : leaf.deferredCount() / 2);
            byte[] low = Cell.key(deferred.bytes(middle), DeferredCells.cell(middle));
            load(leaf);
            store(leaf, loadedUpTo(low, 0, low.length));
            store(split(leaf, low), loaded.size());
            if (packing) {
                packDeferred(leaf, true);
            }
        }
    }

    /** Mends a leaf that has lost the cell with this key and next key. No cell may be loaded. */
    void shrank(Leaf leaf, byte[] key, byte[] next) {
        if (!leaf.hasPage() && leaf.deferredCount() == 0) {
            leaves.remove(leaf);
            return;
        }
        if (Arrays.equals(leaf.low, key)) {
            leaves.raise(leaf, next);
        }
        if (isSmall(leaf.pageCells, leaf.pageBytes, leaf.deferredCount()) && !merge(leaves.before(leaf), leaf)) {
            merge(leaf, leaves.after(leaf));
        }
    }

    private boolean merge(@Nullable Leaf left, @Nullable Leaf right) {
        if (left == null
                || right == null
                || !isSmall(
                        left.pageCells + right.pageCells,
                        left.pageBytes + right.pageBytes,
                        left.deferredCount() + right.deferredCount())) {
            return false;
        }
        load(left);
        load(right);
        store(right, 0);
        right.moveTail(0, left);
        leaves.remove(right);
        pack(left);
        return true;
    }

    private static boolean isSmall(int pageCells, int pageBytes, int deferredCells) {
        return pageCells <= PAGE_CELLS / 2 && pageBytes <= PAGE_BYTES / 2 && deferredCells <= LEAF_DEFERRED_CELLS / 2;
    }

    /** Starts a new leaf at the key of one of this leaf's cells, and hands it the deferred cells from there on. */
    private Leaf split(Leaf leaf, byte[] low) {
        var upper = new Leaf(low);
        int place = leaf.floor(deferred, low, 0, low.length);
        boolean startsDeferred = place >= 0 && deferred.compareKey(leaf.ref(place), low, 0, low.length) == 0;
        leaf.moveTail(startsDeferred ? place : place + 1, upper);
        leaves.add(upper);
        return upper;
    }

    /** How many loaded cells make the first of the fewest even pages that hold them all. */
    private int cellsForOnePage() {
        int total = bytesOf(loaded.size());
        int pageCount = Math.max((loaded.size() + PAGE_CELLS - 1) / PAGE_CELLS, (total + PAGE_BYTES - 1) / PAGE_BYTES);
        if (pageCount <= 1) {
            return loaded.size();
        }
        int count = 1;
        int bytes = lengthOf(0);
        while (count < Math.min(loaded.size(), PAGE_CELLS)
                && bytes < total / pageCount
                && bytes + lengthOf(count) <= PAGE_BYTES) {
            bytes += lengthOf(count++);
        }
        return count;
    }

    /** Replaces the leaf's page, which is loaded if it has one, with the first {@code count} loaded cells. */
    private void store(Leaf leaf, int count) {
        gather(count);
        storeGathered(leaf, count);
    }

    private void storeGathered(Leaf leaf, int count) {
        if (leaf.hasPage()) {
            copier.changing(leaf.pageNumber);
        }
        if (count > 0) {
            leaf.pageNumber = leaf.hasPage() ? leaf.pageNumber : pages.free();
            pages.write(leaf.pageNumber, page.array(), 0, page.size());
            instructions.storePage(leaf.pageNumber, count, page);
            loaded.remove(0, count);
        } else if (leaf.hasPage()) {
            pages.remove(leaf.pageNumber);
            leaf.pageNumber = Leaf.NO_PAGE;
        }
        pagedBytes += page.size() - leaf.pageBytes;
        leaf.pageCells = count;
        leaf.pageBytes = page.size();
        page.clear();
    }

    /** Copies the first loaded cells into {@link #page}, a run of neighbours at a time. Returns their size. */
    private int gather(int count) {
        page.clear();
        for (int i = 0; i < count; ) {
            int start = loaded.get(i);
            int end = start;
            while (i < count && loaded.get(i) == end) {
                end += lengthOf(i++);
            }
            page.raw(memory.array(), start, end - start);
        }
        return page.size();
    }

    private int bytesOf(int count) {
        int bytes = 0;
        for (int i = 0; i < count; i++) {
            bytes += lengthOf(i);
        }
        return bytes;
    }

    private int lengthOf(int index) {
        return Cell.length(memory.array(), loaded.get(index));
    }
}
