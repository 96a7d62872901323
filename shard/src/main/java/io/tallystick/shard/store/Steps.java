package io.tallystick.shard.store;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.cell.Cell;
import io.tallystick.protocol.cell.Effect;
import io.tallystick.protocol.cell.Space;
import io.tallystick.protocol.request.Interpreter;
import org.jspecify.annotations.Nullable;

/** Finds the cell that each step of a request needs, runs the step, and keeps its outcome: deferred, or in a page. */
final class Steps {
    /** How many pages a range reads ahead from outside memory. */
    private static final int PAGES_AHEAD = 16;

    private final InstructionSink instructions;
    private final Pages pages;
    private final LeafIndex index;
    private final Leaves leaves;
    private final DeferredCells deferred;
    private final OpenPage open;
    private final PagePacker packer;
    private final CheckpointCopier copier;
    private final Admission admission;
    private final @Nullable Lookahead lookahead;
    private final @Nullable ReadAhead readAhead;
    private final Predecessor predecessor = new Predecessor();

    // The cell that a step is taken on, and the cells that it makes.
    private final Buffer shown = new Buffer();
    private final Buffer made = new Buffer();

    /** The last cell of the open page that a range has reached or passed. */
    private int cursor;

    Steps(
            Parts parts,
            CheckpointCopier copier,
            PagePacker packer,
            Admission admission,
            @Nullable Lookahead lookahead,
            @Nullable ReadAhead readAhead) {
        this.instructions = parts.instructions();
        this.pages = parts.pages();
        this.index = parts.index();
        this.leaves = parts.leaves();
        this.deferred = parts.deferred();
        this.open = parts.open();
        this.copier = copier;
        this.packer = packer;
        this.admission = admission;
        this.lookahead = lookahead;
        this.readAhead = readAhead;
    }

    /** Runs a request that has begun to its end. A range keeps a page open from one step to the next. */
    void run(Interpreter request) {
        while (!request.isDone()) {
            step(request);
            // A shard that is idle, or waits for its verifier, must not hold on to a large value.
            shown.clear();
            made.clear();
            if (!open.isOpen() || request.isDone() || !request.isInRange() || instructions.isFull()) {
                packer.unloaded();
            }
        }
    }

    private void step(Interpreter request) {
        if (open.isOpen() && walkAlongPage(request)) {
            return;
        }
        byte[] key = request.wantedBytes();
        int at = request.wantedAt();
        int length = request.wantedLength();
        if (request.isInReverse()) {
            stepOnFloor(request, predecessor.key, 0, predecessor.of(request.space(), key, at, length), 0);
            return;
        }
        if (staysPaged(request.space())) {
            stepOnFloor(request, key, at, length, 0);
            return;
        }
        long hash = deferred.hash(key, at, length);
        int ref = deferred.find(hash, request.space(), key, at, length);
        if (ref != Slabs.NONE) {
            deferred.read(ref, shown.clear());
            stepDeferred(request, Leaves.NONE, ref);
        } else {
            stepOnFloor(request, key, at, length, hash);
        }
    }

    /** A past cell is written once and seldom read, so deferring it pays only where that saves writes to an external store. */
    private boolean staysPaged(int space) {
        return space >= Space.HISTORY && readAhead == null;
    }

    /** Takes steps on the open page's next cells for as long as they prove them, in one instruction. Returns whether it took any. */
    private boolean walkAlongPage(Interpreter request) {
        boolean inReverse = request.isInReverse();
        int direction = inReverse ? -1 : 1;
        int first = cursor + direction;
        int steps = 0;
        while (!request.isDone()
                && request.isInRange()
                && request.isInReverse() == inReverse
                && showFromPage(cursor + direction)
                && request.isProvedBy(shown.array(), 0)) {
            request.step(shown.array(), 0, made);
            cursor += direction;
            steps++;
        }
        if (steps > 0) {
            instructions.applyInPage(first, steps);
        }
        return steps > 0;
    }

    private boolean showFromPage(int cell) {
        boolean exists = cell >= 0 && cell < open.view().count();
        if (exists) {
            open.view().appendCell(cell, shown.clear());
        }
        return exists;
    }

    /** Takes the step on the last cell at or before the key. */
    private void stepOnFloor(Interpreter request, byte[] key, int at, int length, long hash) {
        int space = request.space();
        int leaf = lookahead != null ? lookahead.leafOf(space, key, at, length) : index.floor(space, key, at, length);
        // Looking for a deferred cell that covers the key takes several cache misses, which pays only if the key is
        // absent, or if the page would be checked for nothing.
        boolean deferredFirst = request.expectsAbsence() || !pages.has(leaf);
        if (deferredFirst && stepBefore(request, leaf, key, at, length)) {
            return;
        }
        if (pages.has(leaf)) {
            openForStep(request, leaf, key, at, length);
            cursor = open.view().floor(space, key, at, length);
            if (showFromPage(cursor) && request.isProvedBy(shown.array(), 0)) {
                stepPaged(request, leaf, hash);
                return;
            }
        }
        if (deferredFirst || !stepBefore(request, leaf, key, at, length)) {
            // Some cell covers every key, so the data is wrong. The verifier is shown a step that cannot be taken.
            instructions.applyInPage(Math.max(cursor, 0), 1);
            throw new MalformedException("no cell covers a key");
        }
    }

    private void openForStep(Interpreter request, int leaf, byte[] key, int at, int length) {
        if (open.number() != leaf) {
            if (open.isOpen()) {
                packer.unloaded();
            }
            if (readAhead != null && request.isInRange()) {
                readAhead.beyond(index.locate(request.space(), key, at, length), request.isInReverse(), PAGES_AHEAD);
            }
            open.open(leaf);
        }
    }

    /** Takes the step on the leaf's last deferred cell at or before the key, if that cell proves it. Returns whether it did. */
    private boolean stepBefore(Interpreter request, int leaf, byte[] key, int at, int length) {
        int place = leaves.floor(leaf, request.space(), key, at, length);
        if (place < 0) {
            return false;
        }
        int ref = leaves.ref(leaf, place);
        deferred.read(ref, shown.clear());
        // With no page to try, a cell that proves nothing is shown too, and the verifier says so.
        boolean proves = !pages.has(leaf) || request.isProvedBy(shown.array(), 0);
        if (proves) {
            stepDeferred(request, leaf, ref);
        }
        return proves;
    }

    /** Takes the step on the shown cell, which is deferred. Its leaf is {@link Leaves#NONE} if the caller does not know it. */
    private void stepDeferred(Interpreter request, int leaf, int ref) {
        // A range passes over many cells once, which says little about any of them.
        boolean renew = !request.isInRange();
        long stamp = deferred.stamp(ref);
        copier.loading(stamp, shown.array(), 0);
        instructions.loadCell(0, stamp, shown.array(), 0);
        instructions.apply(0);
        Effect effect = request.step(shown.array(), 0, made.clear());
        if (effect == Effect.KEPT || (effect == Effect.REPLACED && deferred.overwrite(ref, made.array(), 0))) {
            deferred.touch(ref, instructions.storeCell(0), renew);
        } else {
            rearrange(leaf, ref, effect);
        }
        packer.made(made.size());
    }

    /** Finishes a step on a deferred cell whose outcome does not fit in that cell's chunk. */
    private void rearrange(int knownLeaf, int ref, Effect effect) {
        byte[] cell = shown.array();
        int leaf = knownLeaf != Leaves.NONE ? knownLeaf : index.leafOf(cell, 0);
        int place = leaves.placeOf(leaf, ref);
        if (effect == Effect.REMOVED) {
            leaves.removeRef(leaf, place);
            deferred.remove(ref);
            packer.shrank(cell, 0);
            return;
        }
        if (deferred.overwrite(ref, made.array(), 0)) {
            deferred.touch(ref, instructions.storeCell(0), false);
        } else {
            int lease = effect == Effect.SPLIT ? deferred.lease(ref) : DeferredCells.FIRST_LEASE;
            leaves.removeRef(leaf, place);
            deferred.remove(ref);
            leaves.insertRef(leaf, place, deferred.add(made.array(), 0, instructions.storeCell(0), lease));
        }
        if (effect == Effect.SPLIT) {
            int inserted = Cell.length(made.array(), 0);
            int added = deferred.add(made.array(), inserted, instructions.storeCell(0), DeferredCells.INSERT_LEASE);
            leaves.insertRef(leaf, place + 1, added);
            packer.grew(leaf, place + 2 == leaves.deferredCount(leaf) && admission.isHalfFull());
        }
    }

    /** Takes the step on the shown cell, which is in the open page at the cursor. */
    private void stepPaged(Interpreter request, int leaf, long hash) {
        boolean mayDefer = !request.isInRange() && !staysPaged(request.space());
        Effect effect = request.step(shown.array(), 0, made.clear());
        boolean admitted = mayDefer && effect != Effect.REMOVED && admission.admits(hash, effect == Effect.SPLIT);
        if (admitted || (effect != Effect.KEPT && !packer.fitsInPlace(effect, shown.size(), made.size()))) {
            repack(leaf, effect, admitted);
        } else {
            instructions.applyInPage(cursor, 1);
            if (effect != Effect.KEPT) {
                packer.edit(cursor, effect, made);
            }
        }
    }

    /** Has the verifier repeat a step on the open page's cells, unpacked, and packs those that are not then deferred. */
    private void repack(int leaf, Effect effect, boolean admitted) {
        packer.unpack();
        instructions.apply(cursor);
        packer.stepped(cursor, effect, made);
        if (admitted && effect == Effect.SPLIT) {
            packer.defer(leaf, cursor, DeferredCells.INSERT_LEASE);
            packer.defer(leaf, cursor, DeferredCells.INSERT_LEASE);
        } else if (admitted) {
            packer.defer(leaf, cursor, DeferredCells.FIRST_LEASE);
        }
        if (effect == Effect.SPLIT && !admitted && Cell.nextSpace(made.array(), 0) >= Space.HISTORY) {
            packer.packRun(leaf, cursor + 1);
        } else {
            packer.pack(leaf);
        }
        if (admitted) {
            packer.grew(leaf, false);
        } else if (effect == Effect.REMOVED) {
            packer.shrank(shown.array(), 0);
        }
    }
}
