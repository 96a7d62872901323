package io.tallystick.shard.store;

import io.tallystick.protocol.cell.Cell;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The work between requests: it sweeps the deferred cells, packs those that are cold or over budget, and scrubs pages. */
public final class Upkeep {
    /** What one call of {@link #trim} packs, beyond making up for what has been added. */
    private static final int TRIM_WEIGHT = 8 << 10;

    /** Well over budget, each sweep takes longer than the delay allows, so packing gets more of the time. */
    private static final int HURRIED_TRIM_WEIGHT = 32 << 10;

    /** The most cells that one call of {@link #trim} looks at. */
    private static final int TRIM_VISITS = 20_000;

    /** Cold cells are packed once they are one in this many, so that a page that is rewritten takes in several. */
    private static final int COLD_ONE_IN = 8;

    /** How many pages packing reads ahead from outside memory. */
    private static final int PAGES_AHEAD = 16;

    private final InstructionSink instructions;
    private final Pages pages;
    private final DeferredCells deferred;
    private final OpenPage open;
    private final CheckpointCopier copier;
    private final PagePacker packer;
    private final @Nullable ReadAhead readAhead;

    private long budget;
    private long weightAfterTrim;
    private int trimHand = Slabs.NONE;
    private int trimVisits;
    private boolean coldCellsWaiting;
    private int nextToScrub;

    private int sweepHand = Slabs.NONE;
    private long lastOldStamp;
    private long sweepAllowance;
    private int coldCellsSwept;

    Upkeep(Parts parts, CheckpointCopier copier, PagePacker packer, @Nullable ReadAhead readAhead) {
        this.instructions = parts.instructions();
        this.pages = parts.pages();
        this.deferred = parts.deferred();
        this.open = parts.open();
        this.copier = copier;
        this.packer = packer;
        this.readAhead = readAhead;
    }

    void setBudget(long weight) {
        budget = weight;
    }

    /** Packs some cold cells, if there are many or the budget is overspent. Returns whether there was any to do. */
    public boolean trim() {
        boolean over = deferred.weight() > budget;
        boolean due = over || coldCellsWaiting;
        if (due) {
            long step = deferred.weight() - budget > budget / 4 ? HURRIED_TRIM_WEIGHT : TRIM_WEIGHT;
            long target = Math.max(coldCellsWaiting ? 0 : budget, Math.min(deferred.weight(), weightAfterTrim) - step);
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
                    packer.unloaded();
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

    /** Has the verifier check the next page in turn, and returns that page's size. */
    public int scrubPage() {
        int pageNumber = pages.nextInUse(nextToScrub);
        nextToScrub = pageNumber < 0 ? 0 : Math.max(0, pages.nextInUse(pageNumber + 1));
        if (pageNumber < 0) {
            return 0;
        }
        open.open(pageNumber);
        int length = open.bytes().size();
        packer.unloaded();
        return length;
    }

    /** False when the next page to be scrubbed is the first. */
    public boolean isScrubUnderWay() {
        return nextToScrub > 0;
    }

    /** Starts reading the pages that are to be scrubbed next, up to both of these limits. */
    public void readAheadOfScrub(int pageCount, long bytes) {
        if (readAhead != null) {
            readAhead.inOrderOfNumber(pages::nextInUse, nextToScrub, pageCount, bytes);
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

    private boolean sweepCell(int ref, ByteBuffer slab, int chunk) {
        long stamp = DeferredCells.stamp(slab, chunk);
        int cell = DeferredCells.cell(chunk);
        int length = Cell.length(slab.getLong(cell));
        if (stamp <= lastOldStamp) {
            copier.loading(stamp, slab, cell, length);
            coldCellsSwept += DeferredCells.age(slab, chunk, instructions.restamp(stamp, slab, cell, length)) ? 1 : 0;
        }
        sweepAllowance -= DeferredCells.WEIGHT_PER_CELL + length;
        return sweepAllowance > 0;
    }
}
