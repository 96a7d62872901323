package io.tallystick.shard.store;

import static java.util.Objects.requireNonNull;

import io.tallystick.protocol.bytes.Buffer;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** Feeds a {@link Snapshot}: each deferred cell as it is next loaded, and each page before it changes, if not sooner. */
final class SnapshotCopier {
    private final PageSlots pages;
    private final Buffer page = new Buffer();
    private @Nullable Snapshot snapshot;
    private long lastStamp;
    private BitSet uncopied = new BitSet();
    private int nextSlot;

    SnapshotCopier(PageSlots pages) {
        this.pages = pages;
    }

    void begin(Snapshot target, long lastStampNow) {
        snapshot = target;
        lastStamp = lastStampNow;
        uncopied = pages.copyOfSlotsInUse();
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
        pages.read(slot, page.clear());
        uncopied.clear(slot);
        target.page(slot, page.array(), 0, page.size());
        return page.size();
    }
}
