package io.tallystick.shard.store;

import static java.util.Objects.requireNonNull;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.cell.Cell;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Feeds a {@link Snapshot} by copy-on-write. It copies each deferred cell when that is next loaded, and each page in the
 * background or just before the page changes. It copies no page if the page store can freeze them.
 */
public final class SnapshotCopier {
    private static final int PAGES_AHEAD = 128;

    private final Pages pages;
    private final Buffer page = new Buffer();
    private int lastPageBytes;
    private @Nullable Snapshot snapshot;
    private long lastStamp;
    private BitSet uncopied = new BitSet();
    private int nextPage;

    SnapshotCopier(Pages pages) {
        this.pages = pages;
    }

    /**
     * Starts giving {@code target} the store as it is now, when no cell is loaded and the last stamp is {@code
     * lastStampNow}. The target has everything once a sweep has ended and {@link #copyPages} has returned false.
     */
    public void begin(Snapshot target, long lastStampNow) {
        snapshot = target;
        lastStamp = lastStampNow;
        uncopied = pages.canFreeze() ? new BitSet() : pages.copyOfNumbersInUse();
        nextPage = 0;
    }

    public void end() {
        snapshot = null;
    }

    void loading(long stamp, byte[] bytes, int cell) {
        if (snapshot != null && stamp <= lastStamp) {
            snapshot.cell(bytes, cell);
        }
    }

    /** Notes that this page is about to be replaced or removed. */
    void changing(int pageNumber) {
        if (snapshot != null && uncopied.get(pageNumber)) {
            copy(snapshot, pageNumber);
        }
    }

    /** Gives the snapshot about this much of the pages that it lacks. Returns whether there were any. */
    public boolean copyPages(int bytes) {
        int copied = 0;
        for (int pageNumber = uncopied.nextSetBit(nextPage);
                pageNumber >= 0 && copied < bytes;
                pageNumber = uncopied.nextSetBit(pageNumber)) {
            readAhead(pageNumber);
            copied += Integer.BYTES + copy(requireNonNull(snapshot), pageNumber);
            nextPage = pageNumber;
        }
        return copied > 0;
    }

    private void readAhead(int first) {
        if (pages instanceof ExternalPages external && !external.isNear(first)) {
            for (int pageNumber = first, left = PAGES_AHEAD;
                    pageNumber >= 0 && left > 0 && external.mayWant();
                    pageNumber = uncopied.nextSetBit(pageNumber + 1), left--) {
                external.want(pageNumber, Math.max(lastPageBytes, Cell.HEADER_BYTES));
            }
            var unused = external.fetch();
        }
    }

    private int copy(Snapshot target, int pageNumber) {
        pages.read(pageNumber, page);
        uncopied.clear(pageNumber);
        target.page(pageNumber, page.array(), 0, page.size());
        lastPageBytes = page.size();
        page.clear();
        return lastPageBytes;
    }
}
