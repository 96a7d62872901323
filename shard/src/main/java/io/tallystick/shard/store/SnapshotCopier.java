package io.tallystick.shard.store;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** Feeds a {@link Snapshot}: each deferred cell as it is next loaded, and each page before it changes, if not sooner. */
final class SnapshotCopier {
    private final PageStore pages;
    private long[] handleBySlot = new long[16];

    private @Nullable Snapshot snapshot;
    private long lastStamp;
    private BitSet uncopied = new BitSet();
    private int nextSlot;

    SnapshotCopier(PageStore pages) {
        this.pages = pages;
    }

    void begin(Snapshot target, long lastStampNow, BitSet slotsInUse) {
        snapshot = target;
        lastStamp = lastStampNow;
        uncopied = slotsInUse;
        nextSlot = 0;
    }

    void end() {
        snapshot = null;
    }

    void loading(long stamp, byte[] bytes, int cell) {
        if (snapshot != null && stamp <= lastStamp) {
            snapshot.cell(bytes, cell);
        }
    }

    /** The page in this slot is about to be replaced or removed. */
    void changing(int slot) {
        if (snapshot != null && uncopied.get(slot)) {
            copy(snapshot, slot);
        }
    }

    void stored(int slot, long handle) {
        if (slot >= handleBySlot.length) {
            handleBySlot = Arrays.copyOf(handleBySlot, slot + slot / 2);
        }
        handleBySlot[slot] = handle;
    }

    /** Returns whether there was any page left to copy. */
    boolean copyPages(int bytes) {
        int copied = 0;
        for (int slot = uncopied.nextSetBit(nextSlot); slot >= 0 && copied < bytes; slot = uncopied.nextSetBit(slot)) {
            copied += Integer.BYTES + copy(requireNonNull(snapshot), slot);
            nextSlot = slot;
        }
        return copied > 0;
    }

    private int copy(Snapshot target, int slot) {
        byte[] page = pages.get(handleBySlot[slot]);
        uncopied.clear(slot);
        target.page(slot, page);
        return page.length;
    }
}
