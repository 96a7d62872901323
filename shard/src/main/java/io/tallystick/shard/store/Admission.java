package io.tallystick.shard.store;

import java.util.SplittableRandom;

/**
 * Decides which paged cells to defer when they are used. Deferring a cell and packing it again costs as much as several
 * uses of it in its page, so that pays only for a cell that will be used again and again. The sign of that is a second use
 * soon after the first: a small table remembers the keys that were used last, each until another takes its place.
 */
final class Admission {
    /** One insert in this many is deferred, so that a run of inserts in key order soon leaves its page alone. */
    private static final int INSERT_ONE_IN = 32;

    /** Below this part of the budget, sweeping costs too little for choosing to be worth while. */
    private static final int IDLE_ONE_IN = 16;

    /** What the slabs may hold beyond twice the budget, as free chunks of many sizes. */
    private static final int SPARSE_BYTES = 256 << 10;

    /** The table has one entry for this much of the budget, so fewer cells are admitted where fewer can stay. */
    private static final int WEIGHT_PER_ENTRY = 1024;

    private static final int FEWEST_ENTRIES = 64;
    private static final int MOST_ENTRIES = 1 << 17;

    private final DeferredCells deferred;
    private final SplittableRandom random;
    private final boolean pagesAreResident;
    private char[] lastUsed = new char[FEWEST_ENTRIES];
    private int mask = FEWEST_ENTRIES - 1;
    private long budget;

    /** Keeps the compiler from dropping loads that are made only to fill the cache. */
    @SuppressWarnings("unused")
    private int touched;

    Admission(DeferredCells deferred, SplittableRandom random, boolean pagesAreResident) {
        this.deferred = deferred;
        this.random = random;
        this.pagesAreResident = pagesAreResident;
    }

    void setBudget(long weight) {
        budget = weight;
        int entries = Integer.highestOneBit(
                (int) Math.max(FEWEST_ENTRIES, Math.min(MOST_ENTRIES, weight / WEIGHT_PER_ENTRY)));
        if (entries > lastUsed.length) {
            lastUsed = new char[entries];
        }
        mask = entries - 1;
    }

    boolean isHalfFull() {
        return deferred.weight() > budget / 2;
    }

    /** Brings the entries of these keys into the cache. */
    void prefetch(Lookahead.Keys keys) {
        int sum = 0;
        for (int i = 0; i < keys.count; i++) {
            sum += lastUsed[entryOf(keys.hashes[i])];
        }
        touched = sum;
    }

    private int entryOf(long keyHash) {
        return (int) (keyHash >>> Integer.SIZE) & mask;
    }

    /** Notes a use of a paged cell, or an insert after one, and returns whether to defer what it leaves. */
    boolean admits(long keyHash, boolean inserted) {
        // Where a few cells are keeping many slabs, those drain as the leases end.
        if (deferred.weight() >= budget || deferred.slabBytes() - SPARSE_BYTES > 2 * budget) {
            return false;
        }
        // With external pages, deferring a cell at its first use would turn a read into writes.
        if (pagesAreResident && deferred.weight() < budget / IDLE_ONE_IN) {
            return true;
        }
        int entry = entryOf(keyHash);
        char fingerprint = (char) (keyHash >>> Character.SIZE);
        boolean again = lastUsed[entry] == fingerprint;
        lastUsed[entry] = fingerprint;
        return inserted ? random.nextInt(INSERT_ONE_IN) == 0 : again;
    }
}
