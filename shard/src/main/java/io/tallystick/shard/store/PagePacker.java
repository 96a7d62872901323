package io.tallystick.shard.store;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.cell.Cell;
import io.tallystick.protocol.cell.Effect;
import io.tallystick.protocol.cell.Space;
import io.tallystick.protocol.cell.Workspace;
import java.util.Arrays;

/**
 * Decides which cells share a page. It edits, unpacks and packs pages, and splits and merges leaves so that each stays
 * small. The verifier checks each move of a cell, and knows nothing of this policy.
 */
final class PagePacker {
    /** A cold read checks a whole page, so pages are small. A larger cell has a page to itself. */
    private static final int PAGE_BYTES = 4096;

    private static final int PAGE_CELLS = 16;
    private static final int LEAF_DEFERRED_CELLS = 32;

    /** Packing stops taking cells from a leaf once it holds this much. */
    private static final int PACK_BYTES = 1 << 20;

    private final InstructionSink instructions;
    private final Pages pages;
    private final LeafIndex index;
    private final Leaves leaves;
    private final DeferredCells deferred;
    private final OpenPage open;
    private final CheckpointCopier copier;
    private final Workspace loaded = new Workspace();
    private final Buffer memory = loaded.memory();
    private int madeElsewhere;

    PagePacker(Parts parts, CheckpointCopier copier) {
        this.instructions = parts.instructions();
        this.pages = parts.pages();
        this.index = parts.index();
        this.leaves = parts.leaves();
        this.deferred = parts.deferred();
        this.open = parts.open();
        this.copier = copier;
    }

    /** Notes that the verifier has made cells of this size, which did not pass through here. */
    void made(int bytes) {
        madeElsewhere += bytes;
    }

    /** Notes that no cell is loaded, so the batch may end. */
    void unloaded() {
        int madeBytes = memory.size() + madeElsewhere;
        madeElsewhere = 0;
        memory.clear();
        open.release();
        instructions.unloaded(madeBytes);
    }

    int leafOf(int ref) {
        return index.leafAt(index.locate(deferred.key(ref).sortKey()));
    }

    /** Stores the first cell of an empty shard, which the verifier has just made. */
    void storeSentinel() {
        loaded.insert(0, Cell.appendSentinel(memory));
        pack(index.leafAt(LeafIndex.FIRST));
    }

    /** Takes in a deferred cell of a checkpoint, which the verifier has just adopted. */
    void restoreCell(byte[] bytes, int cell) {
        loaded.insert(0, memory.size());
        memory.raw(bytes, cell, Cell.length(bytes, cell));
        int leaf = index.leafOf(bytes, cell);
        defer(leaf, 0, DeferredCells.FIRST_LEASE);
        grew(leaf, false);
    }

    /** Whether the open page can take the outcome of a step on one of its cells, given the sizes of the whole cells. */
    boolean fitsInPlace(Effect effect, int oldBytes, int newBytes) {
        int count = open.view().count();
        boolean hasRoom = newBytes <= oldBytes || open.bytes().size() + newBytes - oldBytes <= PAGE_BYTES;
        return effect == Effect.REPLACED
                ? hasRoom || count == 1
                : effect == Effect.SPLIT && hasRoom && count < PAGE_CELLS;
    }

    /** Repeats the edit that the verifier makes to the open page. */
    void edit(int cell, Effect effect, Buffer made) {
        int leaf = open.number();
        copier.openPageChanges();
        instructions.edited(leaf);
        open.close();
        int at = memory.size();
        open.view().appendEdited(cell, made, memory);
        int length = memory.size() - at;
        int cells = open.view().count() + (effect == Effect.SPLIT ? 1 : 0);
        pages.write(leaf, memory.array(), at, length, roomFor(Cell.space(made.array(), 0), length, cells));
        if (effect == Effect.SPLIT || length != open.bytes().size()) {
            leaves.setPage(leaf, length, cells);
        }
    }

    /** Loads the cells of the open page. Its leaf must then be {@link #pack packed}. */
    void unpack() {
        copier.openPageChanges();
        instructions.unpackPage(open.number());
        open.close();
        loaded.unpack(open.view());
    }

    private void load(int leaf) {
        if (pages.has(leaf)) {
            open.open(leaf);
            unpack();
        }
    }

    /** Brings the loaded cells up to date after a step on one of them. */
    void stepped(int cell, Effect effect, Buffer made) {
        int at = memory.size();
        memory.raw(made.array(), 0, made.size());
        loaded.update(cell, effect, at);
    }

    /** Defers one of the loaded cells, which belongs to this leaf. */
    void defer(int leaf, int cell, int lease) {
        byte[] bytes = memory.array();
        int at = loaded.get(cell);
        int place = leaves.floor(leaf, Cell.space(bytes, at), bytes, Cell.keyAt(at), Cell.keyLength(bytes, at)) + 1;
        leaves.insertRef(leaf, place, deferred.add(bytes, at, instructions.storeCell(cell), lease));
        loaded.remove(cell, 1);
    }

    /** How many of the loaded cells are at or before the key. */
    private int loadedUpTo(int space, byte[] key, int at, int length) {
        int from = 0;
        int to = loaded.size();
        while (from < to) {
            int middle = (from + to) >>> 1;
            if (Cell.compareKey(memory.array(), loaded.get(middle), space, key, at, length) <= 0) {
                from = middle + 1;
            } else {
                to = middle;
            }
        }
        return from;
    }

    /** Makes the loaded cells, of which there may be none, the leaf's page. What does not fit goes to new leaves. */
    void pack(int leaf) {
        packFirst(leaf, loaded.size());
    }

    /** Like {@link #pack}, after an insert that more are likely to follow. It splits there, so that the run leaves full pages behind. */
    void packRun(int leaf, int inserted) {
        int first = Math.min(inserted + 1, loaded.size() - 1);
        boolean splitsThere = inserted >= loaded.size() / 2
                && cellsForOnePage(loaded.size()) < loaded.size()
                && cellsForOnePage(first) == first;
        if (splitsThere) {
            store(leaf, first);
        }
        pack(splitsThere ? split(leaf, CellKey.of(memory.array(), loaded.get(0))) : leaf);
    }

    /** Like {@link #pack}, for the first of the loaded cells. Returns the leaf that the last of those went to. */
    private int packFirst(int leaf, int cells) {
        int others = loaded.size() - cells;
        int part = leaf;
        store(part, cellsForOnePage(cells));
        while (loaded.size() > others) {
            part = split(part, CellKey.of(memory.array(), loaded.get(0)));
            store(part, cellsForOnePage(loaded.size() - others));
        }
        return part;
    }

    /** Packs the leaf's cold deferred cells, or all of them, into its page. */
    void packDeferred(int leaf, boolean all) {
        load(leaf);
        loadDeferred(leaf, leaves.deferredCount(leaf), all);
        pack(leaf);
    }

    /** Takes the cold ones, or all, of the leaf's first {@code count} deferred cells in among the loaded cells. */
    private void loadDeferred(int leaf, int count, boolean all) {
        int limit = memory.size() + PACK_BYTES;
        for (int place = count - 1; place >= 0 && memory.size() < limit; place--) {
            int ref = leaves.ref(leaf, place);
            if (all || deferred.isCold(ref)) {
                int at = deferred.read(ref, memory);
                byte[] bytes = memory.array();
                int cell = loadedUpTo(Cell.space(bytes, at), bytes, Cell.keyAt(at), Cell.keyLength(bytes, at));
                copier.loading(deferred.stamp(ref), bytes, at);
                instructions.loadCell(cell, deferred.stamp(ref), bytes, at);
                loaded.insert(cell, at);
                leaves.removeRef(leaf, place);
                deferred.remove(ref);
            }
        }
    }

    /**
     * Splits a leaf that has gained too many deferred cells. No cell may be loaded.
     *
     * @param packRun whether the leaf ends in a run of inserts that is not worth keeping deferred. Such a run is packed as
     *     it grows, into full pages that are written once and in the order of their numbers, which spares RocksDB from
     *     compacting them.
     */
    void grew(int leaf, boolean packRun) {
        int count = leaves.deferredCount(leaf);
        if (count > LEAF_DEFERRED_CELLS) {
            boolean packing = packRun || pages instanceof ExternalPages;
            CellKey low = deferred.key(leaves.ref(leaf, packing ? count - 1 : count / 2));
            load(leaf);
            if (packing) {
                loadDeferred(leaf, count - 1, true);
            }
            pack(split(packFirst(leaf, loadedUpTo(low.space(), low.bytes(), 0, low.bytes().length)), low));
        }
    }

    /** Mends the leaf that has lost this cell. No cell may be loaded. */
    void shrank(byte[] bytes, int cell) {
        byte[] key = CellKey.of(bytes, cell).sortKey();
        int position = index.locate(key);
        int leaf = index.leafAt(position);
        if (!pages.has(leaf) && leaves.deferredCount(leaf) == 0) {
            remove(position);
            return;
        }
        if (Arrays.equals(index.lowAt(position), key)) {
            index.raise(position, CellKey.nextOf(bytes, cell).sortKey());
        }
        if (isSmall(leaves.pageCells(leaf), leaves.pageBytes(leaf), leaves.deferredCount(leaf))
                && !merge(index.before(position), position)) {
            merge(position, index.after(position));
        }
    }

    private boolean merge(int leftPosition, int rightPosition) {
        if (leftPosition == LeafIndex.NO_POSITION || rightPosition == LeafIndex.NO_POSITION) {
            return false;
        }
        int left = index.leafAt(leftPosition);
        int right = index.leafAt(rightPosition);
        if (!isSmall(
                leaves.pageCells(left) + leaves.pageCells(right),
                leaves.pageBytes(left) + leaves.pageBytes(right),
                leaves.deferredCount(left) + leaves.deferredCount(right))) {
            return false;
        }
        load(left);
        load(right);
        store(right, 0);
        leaves.moveRefs(right, 0, left);
        remove(rightPosition);
        pack(left);
        return true;
    }

    private void remove(int position) {
        leaves.remove(index.leafAt(position));
        index.remove(position);
    }

    private static boolean isSmall(int pageCells, int pageBytes, int deferredCells) {
        return pageCells <= PAGE_CELLS / 2 && pageBytes <= PAGE_BYTES / 2 && deferredCells <= LEAF_DEFERRED_CELLS / 2;
    }

    /** Starts a new leaf at the key of one of this leaf's cells, and hands it the deferred cells from there on. */
    private int split(int leaf, CellKey low) {
        int upper = leaves.add();
        byte[] key = low.bytes();
        int place = leaves.floor(leaf, low.space(), key, 0, key.length);
        boolean startsDeferred =
                place >= 0 && deferred.compareKey(leaves.ref(leaf, place), low.space(), key, 0, key.length) == 0;
        leaves.moveRefs(leaf, startsDeferred ? place : place + 1, upper);
        index.add(low.sortKey(), upper);
        return upper;
    }

    /** How many cells make the first of the fewest even pages that hold this many of the loaded ones. */
    private int cellsForOnePage(int cells) {
        int total = 0;
        for (int cell = 0; cell < cells; cell++) {
            total += lengthOf(cell);
        }
        int pageCount = Math.max((cells + PAGE_CELLS - 1) / PAGE_CELLS, (total + PAGE_BYTES - 1) / PAGE_BYTES);
        if (pageCount <= 1) {
            return cells;
        }
        int count = 1;
        int bytes = lengthOf(0);
        while (count < Math.min(cells, PAGE_CELLS)
                && bytes < total / pageCount
                && bytes + lengthOf(count) <= PAGE_BYTES) {
            bytes += lengthOf(count++);
        }
        return count;
    }

    /** Replaces the leaf's page, which is unpacked if it has one, with the first {@code count} loaded cells. */
    private void store(int leaf, int count) {
        int length = 0;
        if (count > 0) {
            instructions.storePage(leaf, count);
            int space = Cell.space(memory.array(), loaded.get(0));
            int at = loaded.pack(count);
            length = memory.size() - at;
            pages.write(leaf, memory.array(), at, length, roomFor(space, length, count));
        } else if (pages.has(leaf)) {
            pages.remove(leaf);
        }
        leaves.setPage(leaf, length, count);
    }

    /** A page of past cells grows by one cell after another, and moving it each time would cost more than all the rest of the write. */
    private static int roomFor(int space, int length, int cells) {
        return space < Space.HISTORY
                ? length
                : Math.max(length, Math.min(PAGE_BYTES, length * PAGE_CELLS / Math.max(2, cells)));
    }

    private int lengthOf(int cell) {
        return Cell.length(memory.array(), loaded.get(cell));
    }
}
