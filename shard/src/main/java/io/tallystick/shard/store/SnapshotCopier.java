package io.tallystick.shard.store;

import static java.util.Objects.requireNonNull;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.cell.Cell;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** Feeds a {@link Snapshot}: each deferred cell as it is next loaded, and each page before it changes, if not sooner. Pages that are frozen where they lie are left out. */
final class SnapshotCopier {
    private static final int PAGES_AHEAD = 128;

    private final Pages pages;
    private final Buffer page = new Buffer();
    private int lastPageBytes;
    private @Nullable Snapshot snapshot;
    private long lastStamp;
    private BitSet uncopied = new BitSet();
    private int nextSlot;

    SnapshotCopier(Pages pages) {
        this.pages = pages;
    }

    void begin(Snapshot target, long lastStampNow) {
        snapshot = target;
        lastStamp = lastStampNow;
        uncopied = pages.canFreeze() ? new BitSet() : pages.copyOfSlotsInUse();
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
            readAhead(slot);
            copied += Integer.BYTES + copy(requireNonNull(snapshot), slot);
            nextSlot = slot;
        }
        return copied > 0;
    }

    private void readAhead(int first) {
        if (pages instanceof ExternalPages outside && !outside.isNear(first)) {
            for (int slot = first, left = PAGES_AHEAD;
                    slot >= 0 && left > 0 && outside.mayWant();
                    slot = uncopied.nextSetBit(slot + 1), left--) {
                outside.want(slot, Math.max(lastPageBytes, Cell.HEADER_BYTES));
            }
            var unused = outside.fetch();
        }
    }

    private int copy(Snapshot target, int slot) {
        pages.read(slot, page);
        uncopied.clear(slot);
        target.page(slot, page.array(), 0, page.size());
        lastPageBytes = page.size();
        page.clear();
        return lastPageBytes;
    }
}
