package io.tallystick.shard.store;

import static java.util.Objects.requireNonNull;

import io.tallystick.protocol.bytes.Buffer;
import java.nio.ByteBuffer;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Feeds a {@link CheckpointContents} by copy-on-write. It copies each deferred cell when that is next loaded, and each page in the
 * background or just before the page changes. It copies no page if the page store can freeze them.
 *
 * <p>A page is copied as the verifier was shown it, so the verifier seals no checkpoint with a page that was damaged.
 */
public final class CheckpointCopier {
    private static final int PAGES_AHEAD = 128;

    private final InstructionSink instructions;
    private final Pages pages;
    private final OpenPage open;
    private final @Nullable ReadAhead readAhead;
    private final Buffer cell = new Buffer();

    private @Nullable CheckpointContents contents;
    private long lastStamp;
    private BitSet uncopied = new BitSet();
    private int nextPage;

    CheckpointCopier(Parts parts, @Nullable ReadAhead readAhead) {
        this.instructions = parts.instructions();
        this.pages = parts.pages();
        this.open = parts.open();
        this.readAhead = readAhead;
    }

    /**
     * Starts giving {@code target} the store as it is now, when no cell is loaded and the last stamp is {@code
     * lastStampNow}. The target has everything once a sweep has ended and {@link #copyPages} has returned false.
     */
    public void begin(CheckpointContents target, long lastStampNow) {
        contents = target;
        lastStamp = lastStampNow;
        uncopied = pages.canFreeze() ? new BitSet() : pages.copyOfNumbersInUse();
        nextPage = 0;
    }

    public void end() {
        contents = null;
    }

    void loading(long stamp, byte[] bytes, int at) {
        if (contents != null && stamp <= lastStamp) {
            contents.cell(bytes, at);
        }
    }

    void loading(long stamp, ByteBuffer slab, int at, int length) {
        if (contents != null && stamp <= lastStamp) {
            Slabs.append(slab, at, length, cell);
            contents.cell(cell.array(), 0);
            cell.clear();
        }
    }

    /** Notes that the open page is about to be replaced or removed. */
    void openPageChanges() {
        if (contents != null && uncopied.get(open.number())) {
            copyOpenPage(contents);
        }
    }

    /** Gives the contents about this much of the pages that it lacks. Returns whether there were any. */
    public boolean copyPages(int bytes) {
        int copied = 0;
        for (int pageNumber = uncopied.nextSetBit(nextPage);
                pageNumber >= 0 && copied < bytes;
                pageNumber = uncopied.nextSetBit(pageNumber)) {
            if (readAhead != null && !readAhead.isNear(pageNumber)) {
                readAhead.inOrderOfNumber(uncopied::nextSetBit, pageNumber, PAGES_AHEAD, Long.MAX_VALUE);
            }
            open.open(pageNumber);
            copyOpenPage(requireNonNull(contents));
            copied += Integer.BYTES + open.bytes().size();
            nextPage = pageNumber;
            open.release();
            instructions.unloaded(0);
        }
        return copied > 0;
    }

    private void copyOpenPage(CheckpointContents target) {
        uncopied.clear(open.number());
        target.page(open.number(), open.bytes().array(), 0, open.bytes().size());
    }
}
