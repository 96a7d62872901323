package io.tallystick.protocol.cell;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.bytes.Reader;

/**
 * A view of a page, which is stored, sent, tagged, searched and edited in this one form.
 *
 * <pre>
 * page    := count:u8 | start:u16 for each entry | entry*
 * entry   := head:varint | key | [ flags:u8 ] | version | [ next key's length:varint | next key ] | value
 * version := generation:varint | incarnation:varint | sequence:varint
 * </pre>
 *
 * An entry is one {@link Cell}. Its start counts from the first entry, and it ends where the following one starts. Its
 * head is the key's length times four, plus one bit for each optional field. The next key is left out where it is the
 * following entry's key.
 *
 * <p>The verifier uses a page before its tag has been checked. So nothing here reads outside the page, and bytes that
 * are no page throw {@link MalformedException}.
 */
public final class Page {
    public static final int MAX_CELLS = 0xff;

    /** A page of one cell, in which each varint is as long as it can be. */
    public static final int MAX_BYTES = Cell.MAX_BYTES + 16;

    private static final int HAS_FLAGS = 1;
    private static final int HAS_NEXT = 2;
    private static final int HEAD_SHIFT = 2;
    private static final int MAX_START = 0xffff;

    private final Reader in = new Reader();
    private int startsAt;
    private int entriesAt;
    private int end;
    private int count;

    /** If the bytes are refused, the view is left with no cells. */
    public Page wrap(byte[] bytes, int at, int length) {
        count = 0;
        int claimed = in.wrap(bytes, at, length).u8();
        startsAt = in.skip(claimed * Short.BYTES);
        entriesAt = in.position();
        end = at + length;
        count = claimed;
        return this;
    }

    /** Lets go of the page's bytes. The view then has no cells. */
    public void clear() {
        in.clear();
        count = 0;
    }

    public int count() {
        return count;
    }

    /** The index of the last cell at or before the key, or -1. */
    public int floor(int space, byte[] key, int at, int length) {
        int from = 0;
        int to = count;
        while (from < to) {
            int middle = (from + to) >>> 1;
            int head = enter(middle);
            int keyAt = in.skip(head >>> HEAD_SHIFT);
            int order = (readFlags(head) >>> Cell.SPACE_BITS) - space;
            if ((order != 0 ? order : Bytes.compare(in.array(), keyAt, head >>> HEAD_SHIFT, key, at, length)) <= 0) {
                from = middle + 1;
            } else {
                to = middle;
            }
        }
        return from - 1;
    }

    public byte[] firstKey() {
        return in.raw(enter(0) >>> HEAD_SHIFT);
    }

    public int firstSpace() {
        int head = enter(0);
        in.skip(head >>> HEAD_SHIFT);
        return readFlags(head) >>> Cell.SPACE_BITS;
    }

    private int readFlags(int head) {
        return (head & HAS_FLAGS) == 0 ? 0 : in.u8();
    }

    /** Appends one cell, whole, and returns its offset. */
    public int appendCell(int index, Buffer out) {
        int head = enter(index);
        int keyLength = head >>> HEAD_SHIFT;
        int keyAt = in.skip(keyLength);
        int flags = readFlags(head);
        long era = in.varint() << Integer.SIZE | in.varint();
        long sequence = in.varint();
        int nextLength = (head & HAS_NEXT) == 0 ? 0 : (int) in.varint();
        int nextAt = in.skip(nextLength);
        int valueAt = in.position();
        int valueLength = in.remaining();
        if ((head & HAS_NEXT) == 0) {
            nextLength = enter(index + 1) >>> HEAD_SHIFT;
            nextAt = in.skip(nextLength);
        }
        Cell.requireWithinLimits(keyLength, nextLength, valueLength);
        int cell = out.size();
        Cell.appendHeader(out, flags, keyLength, nextLength, valueLength)
                .i64(era)
                .i64(sequence)
                .raw(in.array(), keyAt, keyLength)
                .raw(in.array(), nextAt, nextLength)
                .raw(in.array(), valueAt, valueLength);
        return cell;
    }

    /**
     * Appends a copy of the page in which the cells in {@code made} take the place of the one at {@code index}. The first
     * of them must have that cell's key, since the entry before may rely on it.
     */
    public void appendEdited(int index, Buffer made, Buffer out) {
        byte[] cells = made.array();
        int second = Cell.length(cells, 0);
        int added = second < made.size() ? 1 : 0;
        enter(index);
        int oldEnd = in.position() + in.remaining();
        int newStartsAt = appendCount(out, count + added);
        int newEntriesAt = out.size();
        System.arraycopy(in.array(), startsAt, out.array(), newStartsAt, (index + 1) * Short.BYTES);
        out.raw(in.array(), entriesAt, start(index));
        if (added > 0) {
            appendEntry(out, cells, 0, leadsTo(cells, 0, second));
            putStart(out, newStartsAt, index + 1, out.size() - newEntriesAt);
        }
        appendEntry(out, cells, added * second, leadsToEntry(cells, added * second, index + 1));
        int shift = out.size() - newEntriesAt - (oldEnd - entriesAt);
        for (int later = index + 1; later < count; later++) {
            putStart(out, newStartsAt, later + added, start(later) + shift);
        }
        out.raw(in.array(), oldEnd, end - oldEnd);
    }

    /** Appends a page of the first {@code count} cells, which are given by their offsets. */
    static void append(Buffer out, byte[] bytes, int[] cells, int count) {
        int startsAt = appendCount(out, count);
        int entriesAt = out.size();
        for (int i = 0; i < count; i++) {
            putStart(out, startsAt, i, out.size() - entriesAt);
            appendEntry(out, bytes, cells[i], i + 1 < count && leadsTo(bytes, cells[i], cells[i + 1]));
        }
    }

    /** Points the reader at an entry's key, bounds it by that entry's end, and returns the entry's head. */
    private int enter(int index) {
        if (index < 0 || index >= count) {
            throw new MalformedException("the page has no cell " + index);
        }
        int from = entriesAt + start(index);
        int to = index + 1 < count ? entriesAt + start(index + 1) : end;
        if (to > end) {
            throw new MalformedException("a cell ends outside its page");
        }
        return (int) in.wrap(in.array(), from, to - from).varint();
    }

    private int start(int index) {
        return Bytes.u16(in.array(), startsAt + index * Short.BYTES);
    }

    private boolean leadsToEntry(byte[] bytes, int cell, int index) {
        if (index == count) {
            return false;
        }
        int keyLength = enter(index) >>> HEAD_SHIFT;
        return hasNext(bytes, cell, in.array(), in.skip(keyLength), keyLength);
    }

    private static boolean leadsTo(byte[] bytes, int cell, int other) {
        return hasNext(bytes, cell, bytes, Cell.keyAt(other), Cell.keyLength(bytes, other));
    }

    /** Only the bytes count, since an entry keeps its next key's space even where it leaves that key out. */
    private static boolean hasNext(byte[] bytes, int cell, byte[] key, int at, int length) {
        return Cell.compareNext(bytes, cell, Cell.nextSpace(bytes, cell), key, at, length) == 0;
    }

    /** Returns the offset of the starts, for the caller to fill in. */
    private static int appendCount(Buffer out, int count) {
        if (count > MAX_CELLS) {
            throw new MalformedException("a page cannot hold " + count + " cells");
        }
        return out.u8(count).reserve(count * Short.BYTES);
    }

    private static void putStart(Buffer out, int startsAt, int index, int start) {
        // Stops a start from wrapping round, which would give the tag of a page to cells that were never written.
        if (start > MAX_START) {
            throw new MalformedException("a cell starts too far into its page");
        }
        Bytes.putU16(out.array(), startsAt + index * Short.BYTES, start);
    }

    private static void appendEntry(Buffer out, byte[] bytes, int cell, boolean leadsToFollowing) {
        int keyLength = Cell.keyLength(bytes, cell);
        int flags = Cell.flags(bytes, cell);
        out.varint(keyLength << HEAD_SHIFT | (flags == 0 ? 0 : HAS_FLAGS) | (leadsToFollowing ? 0 : HAS_NEXT))
                .raw(bytes, Cell.keyAt(cell), keyLength);
        if (flags != 0) {
            out.u8(flags);
        }
        long era = Bytes.i64(bytes, cell + Cell.VERSION_OFFSET);
        out.varint(era >>> Integer.SIZE).varint(era & 0xffff_ffffL).varint(Cell.sequence(bytes, cell));
        if (!leadsToFollowing) {
            int nextLength = Cell.nextLength(bytes, cell);
            out.varint(nextLength).raw(bytes, Cell.nextAt(bytes, cell), nextLength);
        }
        out.raw(bytes, Cell.valueAt(bytes, cell), Cell.valueLength(bytes, cell));
    }
}
