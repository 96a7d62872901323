package io.tallystick.protocol.cell;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.bytes.Reader;

/**
 * The cells that are loaded right now, as a list of offsets into one buffer. A cell leaves the list when it is stored
 * or deleted, so none can be stored twice, and one that is still listed has not been stored. Bytes in the buffer never
 * change: a step appends the cells that it makes.
 */
public final class Workspace {
    public static final int CAPACITY = 512;

    private final Buffer memory = new Buffer(4096);
    private final int[] cells = new int[CAPACITY];
    private int size;

    public Buffer memory() {
        return memory;
    }

    public int size() {
        return size;
    }

    /** The offset in {@link #memory} of the cell at {@code index}. */
    public int get(int index) {
        requireWithin(index, size);
        return cells[index];
    }

    public void insert(int index, int cell) {
        requireWithin(size, CAPACITY);
        requireWithin(index, size + 1);
        if (index < size) {
            System.arraycopy(cells, index, cells, index + 1, size - index);
        }
        cells[index] = cell;
        size++;
    }

    /** Adds a page's cells after those already loaded. */
    public void unpack(Page page) {
        for (int index = 0; index < page.count(); index++) {
            insert(size, page.appendCell(index, memory));
        }
    }

    /** Adds whole cells, which lie end to end in {@link #memory}, after those already loaded. */
    public void addAll(Reader run) {
        while (run.hasMore()) {
            insert(size, Cell.skip(run));
        }
    }

    /** Makes a page of the first {@code count} cells, which leave the list. Returns its offset; it ends where {@link #memory} does. */
    public int pack(int count) {
        requireWithin(count - 1, size);
        int page = memory.size();
        Page.append(memory, memory.array(), cells, count);
        remove(0, count);
        return page;
    }

    /** The cells must be in the list, as {@link #get} shows. */
    public void remove(int index, int count) {
        size -= count;
        if (index < size) {
            System.arraycopy(cells, index + count, cells, index, size - index);
        }
    }

    /** Brings the list up to date after a step on the cell at {@code index}, whose new cells start at {@code made}. */
    public void update(int index, Effect effect, int made) {
        if (effect == Effect.REMOVED) {
            remove(index, 1);
        } else if (effect != Effect.KEPT) {
            cells[index] = made;
            if (effect == Effect.SPLIT) {
                insert(index + 1, made + Cell.length(memory.array(), made));
            }
        }
    }

    private static void requireWithin(int index, int bound) {
        if (index < 0 || index >= bound) {
            throw new MalformedException("there is no place " + index + " among the loaded cells");
        }
    }
}
