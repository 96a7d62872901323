package io.tallystick.shard.store;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cell.Page;
import io.tallystick.protocol.cell.Workspace;
import org.jspecify.annotations.Nullable;

/**
 * Fills an empty store from a checkpoint: first all its pages, then {@link #endPages}, and then its deferred cells. The
 * verifier has not vouched for a page when it is taken in, and one that cannot be read throws {@link MalformedException}.
 */
public final class Restorer {
    private static final int PAGES_AHEAD = 128;

    private final Parts parts;
    private final PagePacker packer;
    private final @Nullable ReadAhead readAhead;
    private final Page view = new Page();
    private final Workspace cells = new Workspace();

    Restorer(Parts parts, PagePacker packer, @Nullable ReadAhead readAhead) {
        this.parts = parts;
        this.packer = packer;
        this.readAhead = readAhead;
    }

    public void page(int pageNumber, byte[] bytes, int at, int length) {
        parts.instructions().adoptPage(pageNumber, bytes, at, length);
        packer.unloaded();
        keep(pageNumber, bytes, at, length);
    }

    /** Takes in a page that was frozen where it lies. */
    public void frozenPage(int pageNumber, byte[] firstKey, int bytes, int cellCount) {
        addLeaf(pageNumber, firstKey, bytes, cellCount);
        parts.pages().adopt(pageNumber);
    }

    /** Takes in a page of the first semantics, which is whole cells. {@link #showHashedPages} must follow the last. */
    public void hashedPage(int pageNumber, byte[] bytes, int at, int length) {
        Buffer memory = cells.memory().clear().raw(bytes, at, length);
        cells.addAll(new Reader().wrap(memory.array(), 0, length));
        int page = cells.pack(cells.size());
        keep(pageNumber, memory.array(), page, memory.size() - page);
    }

    /**
     * Has the verifier check and convert the pages of the first semantics. It needs them in the order of their numbers,
     * which a checkpoint does not keep to, so they are read back from the page store.
     */
    public void showHashedPages() {
        Pages pages = parts.pages();
        var page = new Buffer();
        for (int number = pages.nextInUse(0); number >= 0; number = pages.nextInUse(number + 1)) {
            if (readAhead != null && !readAhead.isNear(number)) {
                readAhead.inOrderOfNumber(pages::nextInUse, number, PAGES_AHEAD, Long.MAX_VALUE);
            }
            pages.read(number, page.clear());
            Buffer whole = cells.memory().clear();
            cells.unpack(view.wrap(page.array(), 0, page.size()));
            cells.remove(0, cells.size());
            parts.instructions().adoptPage(number, whole.array(), 0, whole.size());
            packer.made(page.size());
            packer.unloaded();
            pages.poll();
        }
    }

    private void keep(int pageNumber, byte[] bytes, int at, int length) {
        if (length > Page.MAX_BYTES) {
            throw new MalformedException("page " + pageNumber + " is larger than any that was stored");
        }
        addLeaf(pageNumber, CellKey.firstOf(view.wrap(bytes, at, length)).sortKey(), length, view.count());
        parts.pages().write(pageNumber, bytes, at, length);
    }

    private void addLeaf(int number, byte[] low, int pageBytes, int pageCells) {
        parts.leaves().add(number);
        parts.leaves().setPage(number, pageBytes, pageCells);
        parts.index().add(low, number);
    }

    /** Gives the sentinel a leaf, unless a page has it. */
    public void endPages() {
        if (parts.index().leafAt(LeafIndex.FIRST) == Leaves.NONE) {
            parts.index().add(new byte[0], parts.leaves().add());
        }
        view.clear();
        cells.memory().clear();
    }

    public void cell(byte[] bytes, int cell) {
        parts.instructions().adoptCell(bytes, cell);
        packer.restoreCell(bytes, cell);
        packer.unloaded();
    }

    /** In place of a checkpoint: stores the first cell of an empty shard, which the verifier has just made. */
    public void sentinel() {
        endPages();
        packer.storeSentinel();
        packer.unloaded();
    }
}
