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

    /** Adds the cells of a page, which lies in {@link #memory}, after those already loaded. */
    public void addPage(Reader page) {
        while (page.hasMore()) {
            insert(size, Cell.skip(page));
        }
    }

    public void remove(int index, int count) {
        requireWithin(index + count - 1, size);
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
