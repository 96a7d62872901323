package io.tallystick.shard.store;

import static java.util.Objects.requireNonNull;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cell.Cell;
import io.tallystick.protocol.cell.Effect;
import io.tallystick.protocol.cell.Workspace;
import io.tallystick.protocol.request.Interpreter;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A shard's cells: it finds the cell that each step of a request needs, runs the step, and decides where the outcome is
 * kept. Warm cells are deferred, up to a budget; the rest are paged: packed into pages. One thread owns it.
 */
public final class CellStore {
    /** One use in this many of a paged cell defers the cell. Most such keys will not be used again soon, and a hot key is soon picked anyway. */
    private static final int ADMIT_ONE_IN = 8;
    /** The lower rate for an insert, and for any use once the budget is nearly spent. */
    private static final int SELDOM_ONE_IN = 32;
    /** A cell that is used again within this many of the shard's writes of its own last write is deferred at once. */
    private static final int RECENT_WRITES = 1 << 16;
    /** What one call of {@link #trim} packs, beyond making up for what has been added. */
    private static final int TRIM_WEIGHT = 8 << 10;
    /** The most cells that one call of {@link #trim} looks at. */
    private static final int TRIM_VISITS = 20_000;
    /** Cold cells are packed once they are one in this many, so that a page that is rewritten takes in several. */
    private static final int COLD_ONE_IN = 8;

    /** What the slabs may hold beyond twice the budget, as free chunks of many sizes. */
    private static final int SPARSE_BYTES = 256 << 10;

    /** How many pages a range, or packing, reads ahead from outside memory. */
    private static final int PAGES_AHEAD = 16;

    /** Pages are on their way for the requests before the position {@code end}. */
    public record Fetched(int end, CompletableFuture<?> arrived) {}

    private final InstructionSink instructions;
    private final DeferredCells deferred;
    private final Workspace loaded = new Workspace();
    private final Buffer memory = loaded.memory();
    private final SnapshotCopier copier;
    private final PagePacker packer;
    private final Pages pages;
    private final LeafIndex leaves;
    private final Predecessor predecessor = new Predecessor();

    // Exactly one is set: the first for resident pages, the second for external pages.
    private final @Nullable Lookahead lookahead;
    private final @Nullable ReadAhead readAhead;

    private final SplittableRandom random;

    private long budget;
    private long weightAfterTrim;
    private int trimHand = Slabs.NONE;
    private long newestSequence;
    private int trimVisits;
    private boolean coldCellsWaiting;

    /** The leaf whose page is loaded. A range keeps it so from one step to the next. */
    private @Nullable Leaf open;

    private int cursor;

    private byte[] scrubKey = new byte[0];

    private int sweepHand = Slabs.NONE;
    private long lastOldStamp;
    private long sweepAllowance;
    private int coldCellsSwept;

    public CellStore(InstructionSink instructions, Pages pages, long seed) {
        this.instructions = instructions;
        this.random = new SplittableRandom(seed);
        this.deferred = new DeferredCells(random.nextLong());
        this.copier = new SnapshotCopier(pages);
        this.pages = pages;
        this.leaves = new LeafIndex(new Leaf(new byte[0]));
        this.packer = new PagePacker(instructions, pages, leaves, copier, deferred, loaded);
        this.lookahead = pages instanceof ExternalPages ? null : new Lookahead(deferred, leaves, pages, instructions);
        this.readAhead = pages instanceof ExternalPages external
                ? new ReadAhead(external, leaves, deferred, instructions)
                : null;
    }

    /** Stores the first cell of an empty shard, which the verifier has just made. */
    public void storeSentinel() {
        loaded.insert(0, Cell.appendSentinel(memory));
        packer.pack(leaves.floor(new byte[0], 0, 0));
        unloaded();
    }

    /** Takes in a page of a checkpoint. All its pages must come before any of its deferred cells. */
    public void restorePage(int pageNumber, byte[] bytes, int at, int length) {
        packer.restore(pageNumber, bytes, at, length);
    }

    /** Like {@link #restorePage}, for a page that was frozen where it lies. */
    public void adoptPage(int pageNumber, byte[] firstKey, int bytes, int cells) {
        packer.adopt(pageNumber, firstKey, bytes, cells);
    }

    /** Takes in a deferred cell of a checkpoint. */
    public void restoreCell(byte[] bytes, int cell) {
        instructions.adopt(bytes, cell);
        loaded.insert(0, memory.size());
        memory.raw(bytes, cell, Cell.length(bytes, cell));
        Leaf leaf = leaves.floor(bytes, Cell.keyAt(cell), Cell.keyLength(bytes, cell));
        deferLoaded(leaf, 0, DeferredCells.FIRST_LEASE);
        packer.grew(leaf);
        unloaded();
    }

    public SnapshotCopier copier() {
        return copier;
    }

    /** What the deferred cells cost to sweep and to keep: their bytes, and a fixed amount for each. */
    public long deferredWeight() {
        return deferred.weight();
    }

    /** The size of all the pages, wherever they are. */
    public long pagedBytes() {
        return packer.pagedBytes();
    }

    /** The heap that grows with the data. The page table takes as much as the index, if it is in memory. */
    public long heapBytes() {
        return leaves.bytes() * (readAhead == null ? 2 : 1) + deferred.heldBytes();
    }

    /** The off-heap memory that grows with the data. */
    public long offHeapBytes() {
        return pages.residentBytes();
    }

    public int deferredCells() {
        return deferred.count();
    }

    /** Sets the weight that {@link #trim} works towards. */
    public void setBudget(long weight) {
        budget = weight;
    }

    /**
     * Warms the processor's cache, or the page cache, for the next few requests, without moving the reader. Returns the position up to which it did.
     *
     * @param gap the bytes that come before each request's length
     */
    public int lookAhead(Reader requests, int gap) {
        return lookahead != null
                ? lookahead.run(requests, gap)
                : requireNonNull(readAhead).requests(requests, gap).end();
    }

    /** Starts reading the pages of the next requests of a frame, without moving the reader. Null if pages are all in memory, or enough are on their way. */
    public @Nullable Fetched fetch(Reader requests) {
        return readAhead == null || readAhead.isBusy() ? null : readAhead.requests(requests, 0);
    }

    /** Runs a request that has begun to its end. */
    public void run(Interpreter request) {
        while (!request.isDone()) {
            step(request);
            if (open != null && (request.isDone() || !request.isInRange() || instructions.isFull())) {
                closePage();
            }
            if (open == null) {
                unloaded();
            }
        }
    }

    private void step(Interpreter request) {
        if (open != null && stepAlongPage(request)) {
            return;
        }
        byte[] key = request.wantedBytes();
        int at = request.wantedAt();
        int length = request.wantedLength();
        if (request.isInReverse()) {
            stepOnFloor(request, predecessor.key, 0, predecessor.of(key, at, length));
            return;
        }
        int ref = deferred.find(key, at, length);
        if (ref != Slabs.NONE) {
            stepDeferred(request, ref, null);
        } else {
            stepOnFloor(request, key, at, length);
        }
    }

    /** Takes the step on the open page's next cell in the walk's direction, if that cell proves it. Returns whether it did. */
    private boolean stepAlongPage(Interpreter request) {
        int index = request.isInReverse() ? cursor - 1 : cursor + 1;
        boolean proves = index >= 0 && index < loaded.size() && request.isProvedBy(memory.array(), loaded.get(index));
        if (proves) {
            applyLoaded(request, index);
        }
        return proves;
    }

    /** Takes the step on the last cell at or before the key. */
    private void stepOnFloor(Interpreter request, byte[] key, int at, int length) {
        Leaf leaf = lookahead != null ? lookahead.leafOf(key, at, length) : leaves.floor(key, at, length);
        // Looking for a deferred cell that covers the key takes several cache misses, which pays only if the key is
        // absent, or if the page would be loaded for nothing.
        boolean pageFirst = leaf.hasPage() && !request.expectsAbsence();
        if ((pageFirst && stepPaged(request, leaf, floorInPage(request, leaf, key, at, length), false))
                || stepBefore(request, leaf, leaf.floor(deferred, key, at, length))) {
            return;
        }
        stepPaged(request, leaf, floorInPage(request, leaf, key, at, length), true);
    }

    /** Takes the step on the leaf's deferred cell at this place, if that cell covers the key. Returns whether it did. */
    private boolean stepBefore(Interpreter request, Leaf leaf, int place) {
        int ref = place < 0 ? Slabs.NONE : leaf.ref(place);
        if (leaf.hasPage() && (place < 0 || !request.isProvedBy(deferred.bytes(ref), DeferredCells.cell(ref)))) {
            return false;
        }
        if (!request.isInRange()) {
            closePage();
        }
        if (ref == Slabs.NONE) {
            // Some cell covers every key, so the store has lost one. The verifier is shown that there is none.
            instructions.apply(loaded.size());
            throw new MalformedException("no cell covers a key");
        }
        stepDeferred(request, ref, leaf);
        return true;
    }

    /** {@code leaf} is the cell's leaf, if the caller knows it. */
    private void stepDeferred(Interpreter request, int ref, @Nullable Leaf leaf) {
        byte[] bytes = deferred.bytes(ref);
        int cell = DeferredCells.cell(ref);
        int index = loaded.size();
        int made = memory.size();
        // A range passes over many cells once, which says little about any of them.
        boolean renew = !request.isInRange();
        copier.loading(deferred.stamp(ref), bytes, cell);
        instructions.loadCell(index, deferred.stamp(ref), bytes, cell);
        instructions.apply(index);
        Effect effect = request.step(bytes, cell, memory);
        if (effect == Effect.KEPT || (effect == Effect.REPLACED && deferred.overwrite(ref, memory.array(), made))) {
            deferred.touch(ref, instructions.storeCell(index), renew);
        } else {
            rearrange(leaf != null ? leaf : packer.leafOf(ref), ref, effect, made);
        }
    }

    /** Finishes a step on a deferred cell whose outcome does not fit in that cell's chunk. */
    private void rearrange(Leaf leaf, int ref, Effect effect, int made) {
        int place = leaf.placeOf(ref);
        if (effect == Effect.REMOVED) {
            byte[] key = Cell.key(deferred.bytes(ref), DeferredCells.cell(ref));
            byte[] next = Cell.next(deferred.bytes(ref), DeferredCells.cell(ref));
            leaf.remove(place);
            deferred.remove(ref);
            packer.shrank(leaf, key, next);
            return;
        }
        if (deferred.overwrite(ref, memory.array(), made)) {
            deferred.touch(ref, instructions.storeCell(0), false);
        } else {
            int lease = effect == Effect.SPLIT ? deferred.lease(ref) : DeferredCells.FIRST_LEASE;
            leaf.remove(place);
            deferred.remove(ref);
            leaf.insert(place, deferred.add(memory.array(), made, instructions.storeCell(0), lease));
        }
        if (effect == Effect.SPLIT) {
            int inserted = made + Cell.length(memory.array(), made);
            int added = deferred.add(memory.array(), inserted, instructions.storeCell(0), DeferredCells.INSERT_LEASE);
            leaf.insert(place + 1, added);
            packer.grew(leaf);
        }
    }

    /** Opens the leaf's page, and returns the index of its last cell at or before the key, or -1. */
    @SuppressWarnings("ReferenceEquality")
    private int floorInPage(Interpreter request, Leaf leaf, byte[] key, int at, int length) {
        if (open != leaf) {
            if (readAhead != null && request.isInRange()) {
                readAhead.beyond(leaf, request.isInReverse(), PAGES_AHEAD);
            }
            closePage();
            packer.load(leaf);
            open = leaf;
        }
        return packer.loadedUpTo(key, at, length) - 1;
    }

    /**
     * Takes the step on a cell of the open page, and returns whether it did. As the {@code lastResort} it does so even
     * on a cell that proves nothing, since then the data is wrong and the verifier should say so.
     */
    private boolean stepPaged(Interpreter request, Leaf leaf, int index, boolean lastResort) {
        boolean inRange = request.isInRange();
        if (!lastResort && (index < 0 || !request.isProvedBy(memory.array(), loaded.get(index)))) {
            cursor = index;
            return false;
        }
        int cell = loaded.get(index);
        Effect effect = applyLoaded(request, index);
        if (effect == Effect.REMOVED) {
            open = null;
            packer.pack(leaf);
            packer.shrank(leaf, Cell.key(memory.array(), cell), Cell.next(memory.array(), cell));
        } else if (!inRange && admits(effect, cell)) {
            open = null;
            if (effect == Effect.SPLIT) {
                deferLoaded(leaf, index, DeferredCells.INSERT_LEASE);
                deferLoaded(leaf, index, DeferredCells.INSERT_LEASE);
            } else {
                deferLoaded(leaf, index, DeferredCells.FIRST_LEASE);
            }
            packer.pack(leaf);
            packer.grew(leaf);
        } else if (effect != Effect.KEPT) {
            open = null;
            packer.pack(leaf);
        }
        return true;
    }

    private Effect applyLoaded(Interpreter request, int index) {
        int made = memory.size();
        cursor = index;
        instructions.apply(index);
        Effect effect = request.step(memory.array(), loaded.get(index), memory);
        loaded.update(index, effect, made);
        if (effect == Effect.REPLACED || effect == Effect.SPLIT) {
            int written = loaded.get(effect == Effect.SPLIT ? index + 1 : index);
            newestSequence = Math.max(newestSequence, Cell.sequence(memory.array(), written));
        }
        return effect;
    }

    /** Deferring a cell and packing it again rewrites its page twice, so a cell is deferred only if it is likely to be used again, or few cells are deferred. */
    private boolean admits(Effect effect, int cell) {
        if (deferred.heldBytes() - SPARSE_BYTES > 2 * budget) {
            // A few cells are keeping many slabs, which drain as their leases end.
            return false;
        }
        if (readAhead == null && deferred.weight() < budget / (2 * COLD_ONE_IN)) {
            return true;
        }
        long age = newestSequence - Cell.sequence(memory.array(), cell);
        if (effect != Effect.SPLIT && age >= 0 && age < RECENT_WRITES && deferred.weight() < budget) {
            return true;
        }
        // With external pages, deferring a cell at random would turn a read into writes.
        if (readAhead != null && effect != Effect.SPLIT) {
            return false;
        }
        boolean seldom = effect == Effect.SPLIT || deferred.weight() >= budget - budget / 4;
        return budget > 0 && random.nextInt(seldom ? SELDOM_ONE_IN : ADMIT_ONE_IN) == 0;
    }

    private void deferLoaded(Leaf leaf, int index, int lease) {
        byte[] bytes = memory.array();
        int cell = loaded.get(index);
        int place = leaf.floor(deferred, bytes, Cell.keyAt(cell), Cell.keyLength(bytes, cell)) + 1;
        leaf.insert(place, deferred.add(bytes, cell, instructions.storeCell(index), lease));
        loaded.remove(index, 1);
    }

    private void closePage() {
        if (open != null) {
            packer.putBack(open);
            open = null;
        }
    }

    private void unloaded() {
        instructions.unloaded(memory.size());
        memory.clear();
    }

    /** Packs some cold cells, if there are many or the budget is overspent. Returns whether there was any to do. */
    public boolean trim() {
        boolean over = deferred.weight() > budget;
        boolean due = over || coldCellsWaiting;
        if (due) {
            long target =
                    Math.max(coldCellsWaiting ? 0 : budget, Math.min(deferred.weight(), weightAfterTrim) - TRIM_WEIGHT);
            // Far over budget, as when an online client arrives, whole leaves go, which rewrites each page once.
            boolean all = deferred.weight() / 2 > budget;
            boolean cooling = !coldCellsWaiting;
            if (readAhead != null) {
                readAheadOfTrim(readAhead, all);
            }
            trimVisits = 0;
            trimHand = deferred.walk(trimHand, (ref, slab, chunk) -> {
                if (all || deferred.isCold(ref)) {
                    packer.packDeferred(packer.leafOf(ref), all);
                    unloaded();
                } else if (cooling) {
                    deferred.cool(ref);
                }
                return deferred.weight() > target && ++trimVisits < TRIM_VISITS;
            });
            coldCellsWaiting &= trimHand != Slabs.NONE;
        }
        weightAfterTrim = deferred.weight();
        return due;
    }

    private void readAheadOfTrim(ReadAhead ahead, boolean all) {
        trimVisits = 0;
        deferred.walk(trimHand, (ref, slab, chunk) -> {
            if (all || deferred.isCold(ref)) {
                ahead.want(packer.leafOf(ref));
                trimVisits += TRIM_VISITS / PAGES_AHEAD;
            }
            return ++trimVisits < TRIM_VISITS;
        });
        ahead.start();
    }

    /** Has the verifier check the page of the next leaf in turn, and returns that page's size. */
    public int scrubLeaf() {
        Leaf leaf = leaves.floor(scrubKey, 0, scrubKey.length);
        scrubKey = packer.scrub(leaf);
        unloaded();
        return leaf.pageBytes;
    }

    /** False when the next leaf to be scrubbed is the first. */
    public boolean isScrubUnderWay() {
        return scrubKey.length > 0;
    }

    /** Starts reading the pages that are to be scrubbed next, up to both of these limits. */
    public void readAheadOfScrub(int leafCount, long bytes) {
        if (readAhead != null) {
            readAhead.from(leaves.floor(scrubKey, 0, scrubKey.length), false, leafCount, bytes);
        }
    }

    /** Starts a sweep of the cells stamped {@code lastStamp} or earlier. */
    public void beginSweep(long lastStamp) {
        lastOldStamp = lastStamp;
        coldCellsSwept = 0;
        sweepHand = Slabs.NONE;
    }

    /**
     * Passes over about {@code weight} of deferred cells, restamping the old ones. Returns whether none is left. It
     * leaves no cell loaded, so the caller may end the batch.
     */
    public boolean sweep(long weight) {
        sweepAllowance = weight;
        sweepHand = deferred.walk(sweepHand, this::sweepCell);
        // A set that is far below its budget costs too little to be worth thinning.
        coldCellsWaiting |= sweepHand == Slabs.NONE
                && coldCellsSwept > deferred.count() / COLD_ONE_IN
                && deferred.weight() > budget / COLD_ONE_IN;
        return sweepHand == Slabs.NONE;
    }

    private boolean sweepCell(int ref, byte[] slab, int chunk) {
        long stamp = DeferredCells.stamp(slab, chunk);
        int cell = DeferredCells.cell(ref);
        if (stamp <= lastOldStamp) {
            copier.loading(stamp, slab, cell);
            coldCellsSwept += DeferredCells.age(slab, chunk, instructions.restamp(stamp, slab, cell)) ? 1 : 0;
        }
        sweepAllowance -= DeferredCells.WEIGHT_PER_CELL + Cell.length(slab, cell);
        return sweepAllowance > 0;
    }
}
