package io.tallystick.protocol.cell;

import io.tallystick.protocol.Limits;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.bytes.Reader;
import java.util.Arrays;

/**
 * Reads and writes cells where they lie. A cell proves that its key is present, and that every key between it and its
 * next key is absent. A {@link Page} holds cells in a shorter form.
 *
 * <pre>
 * flags:u8 | valueLength:u24 | keyLength:u16 | nextLength:u16 | era:i64 | sequence:i64 | key | next key | value
 * </pre>
 *
 * No user's key is empty. The empty key belongs to the sentinel that starts the chain, and an empty next key ends it.
 * The era and sequence are the version: they name the key's last write. The flags are the {@link Space}s of the
 * key and of the next key, four bits each. Cells are ordered by space, and then by key.
 */
public final class Cell {
    public static final int VERSION_OFFSET = 8;
    public static final int VERSION_BYTES = 16;
    public static final int HEADER_BYTES = VERSION_OFFSET + VERSION_BYTES;
    public static final int MAX_BYTES = HEADER_BYTES + 2 * Limits.CELL_KEY_BYTES + Limits.CELL_VALUE_BYTES;

    static final int SPACE_BITS = 4;

    private static final int KEY_LENGTH_OFFSET = 4;
    private static final int NEXT_LENGTH_OFFSET = KEY_LENGTH_OFFSET + Short.BYTES;
    private static final int VALUE_LENGTH_MASK = 0xff_ffff;

    private Cell() {}

    /** Passes over a cell that nobody vouches for, bounding its lengths, and returns its offset. */
    public static int skip(Reader in) {
        byte[] bytes = in.array();
        int cell = in.skip(HEADER_BYTES);
        requireWithinLimits(keyLength(bytes, cell), nextLength(bytes, cell), valueLength(bytes, cell));
        in.skip(length(bytes, cell) - HEADER_BYTES);
        return cell;
    }

    static void requireWithinLimits(int keyLength, int nextLength, int valueLength) {
        if (Math.max(keyLength, nextLength) > Limits.CELL_KEY_BYTES || valueLength > Limits.CELL_VALUE_BYTES) {
            throw new MalformedException("a cell is larger than any that was stored");
        }
    }

    /** Appends the only cell of an empty shard, and returns its offset. */
    public static int appendSentinel(Buffer out) {
        int cell = out.size();
        appendHeader(out, 0, 0, 0, 0).i64(0).i64(0);
        return cell;
    }

    /** Appends a cell up to its version. The caller appends the rest. */
    public static Buffer appendHeader(Buffer out, int flags, int keyLength, int nextLength, int valueLength) {
        return out.i64((long) (flags << 24 | valueLength) << 32 | (long) keyLength << 16 | nextLength);
    }

    /** Appends a copy of a cell with another next key. Its version stays, since its key was not written. */
    public static void appendRelinked(
            Buffer out, byte[] bytes, int cell, int nextSpace, byte[] next, int nextAt, int nextLength) {
        int keyLength = keyLength(bytes, cell);
        int valueLength = valueLength(bytes, cell);
        appendHeader(out, flags(space(bytes, cell), nextSpace), keyLength, nextLength, valueLength)
                .raw(bytes, cell + VERSION_OFFSET, VERSION_BYTES + keyLength)
                .raw(next, nextAt, nextLength)
                .raw(bytes, valueAt(bytes, cell), valueLength);
    }

    /** Appends {@code version:16 | value:bytes}, as a result has them. */
    public static Buffer appendVersionAndValue(Buffer out, byte[] bytes, int cell) {
        int length = valueLength(bytes, cell);
        return out.raw(bytes, cell + VERSION_OFFSET, VERSION_BYTES)
                .i32(length)
                .raw(bytes, valueAt(bytes, cell), length);
    }

    public static int length(byte[] bytes, int cell) {
        return length(Bytes.i64(bytes, cell));
    }

    /** {@code start} is a cell's first eight bytes, here and below. */
    public static int length(long start) {
        return HEADER_BYTES
                + ((int) (start >>> Integer.SIZE) & VALUE_LENGTH_MASK)
                + keyLength(start)
                + nextLength(start);
    }

    public static int flags(byte[] bytes, int cell) {
        return Byte.toUnsignedInt(bytes[cell]);
    }

    public static int flags(int space, int nextSpace) {
        return space << SPACE_BITS | nextSpace;
    }

    public static int space(byte[] bytes, int cell) {
        return flags(bytes, cell) >>> SPACE_BITS;
    }

    public static int space(long start) {
        return (int) (start >>> (Long.SIZE - SPACE_BITS));
    }

    public static int nextSpace(byte[] bytes, int cell) {
        return flags(bytes, cell) & ((1 << SPACE_BITS) - 1);
    }

    public static long sequence(byte[] bytes, int cell) {
        return Bytes.i64(bytes, cell + VERSION_OFFSET + Long.BYTES);
    }

    public static int keyAt(int cell) {
        return cell + HEADER_BYTES;
    }

    public static int keyLength(byte[] bytes, int cell) {
        return Bytes.u16(bytes, cell + KEY_LENGTH_OFFSET);
    }

    public static int keyLength(long start) {
        return (int) start >>> Short.SIZE;
    }

    public static int nextAt(byte[] bytes, int cell) {
        return keyAt(cell) + keyLength(bytes, cell);
    }

    public static int nextLength(byte[] bytes, int cell) {
        return Bytes.u16(bytes, cell + NEXT_LENGTH_OFFSET);
    }

    public static int nextLength(long start) {
        return (int) start & 0xffff;
    }

    public static int valueAt(byte[] bytes, int cell) {
        return nextAt(bytes, cell) + nextLength(bytes, cell);
    }

    public static int valueLength(byte[] bytes, int cell) {
        return Bytes.i32(bytes, cell) & VALUE_LENGTH_MASK;
    }

    public static byte[] key(byte[] bytes, int cell) {
        return Arrays.copyOfRange(bytes, keyAt(cell), nextAt(bytes, cell));
    }

    public static byte[] next(byte[] bytes, int cell) {
        return Arrays.copyOfRange(bytes, nextAt(bytes, cell), valueAt(bytes, cell));
    }

    /** Orders the cell's key against another key. */
    public static int compareKey(byte[] bytes, int cell, int space, byte[] key, int at, int length) {
        int order = space(bytes, cell) - space;
        return order != 0 ? order : Bytes.compare(bytes, keyAt(cell), keyLength(bytes, cell), key, at, length);
    }

    /** Orders the cell's next key against another key. The end of the chain comes after every key. */
    public static int compareNext(byte[] bytes, int cell, int space, byte[] key, int at, int length) {
        int nextLength = nextLength(bytes, cell);
        int order = nextLength == 0 ? 1 : nextSpace(bytes, cell) - space;
        return order != 0 ? order : Bytes.compare(bytes, nextAt(bytes, cell), nextLength, key, at, length);
    }
}
