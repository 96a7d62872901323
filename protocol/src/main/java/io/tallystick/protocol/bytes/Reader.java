package io.tallystick.protocol.bytes;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A cursor over bytes that nobody vouches for. Reading past their end throws {@link MalformedException}. */
public final class Reader {
    private static final byte[] NOTHING = new byte[0];

    private byte[] array;
    private int position;
    private int end;

    public Reader() {
        this(NOTHING);
    }

    public Reader(byte[] array) {
        this.array = array;
        this.end = array.length;
    }

    public Reader wrap(byte[] source, int from, int length) {
        // Storing a reference costs a memory fence under G1, even if it is the same one.
        if (array != source) {
            array = source;
        }
        position = from;
        end = from + length;
        return this;
    }

    /** Lets go of the bytes, which may be many. */
    public void clear() {
        wrap(NOTHING, 0, 0);
    }

    public byte[] array() {
        return array;
    }

    public int position() {
        return position;
    }

    public int remaining() {
        return end - position;
    }

    public boolean hasMore() {
        return position < end;
    }

    /** Passes over {@code length} bytes and returns their offset in {@link #array}. */
    public int skip(int length) {
        if (length < 0 || length > end - position) {
            throw new MalformedException("the input ends early");
        }
        int at = position;
        position += length;
        return at;
    }

    public int u8() {
        return Byte.toUnsignedInt(array[skip(1)]);
    }

    /** Passes over the next byte if it is {@code value}, and returns whether it was. */
    public boolean skipIf(int value) {
        boolean matches = position < end && array[position] == (byte) value;
        position += matches ? 1 : 0;
        return matches;
    }

    public int u16() {
        return Bytes.u16(array, skip(Short.BYTES));
    }

    public int i32() {
        return Bytes.i32(array, skip(Integer.BYTES));
    }

    public long i64() {
        return Bytes.i64(array, skip(Long.BYTES));
    }

    /** See {@link Buffer#varint}. */
    public long varint() {
        long value = 0;
        for (int at = position, shift = 0; at < end && shift < Long.SIZE; shift += 7) {
            byte next = array[at++];
            value |= (next & 0x7fL) << shift;
            if (next >= 0) {
                position = at;
                return value;
            }
        }
        throw new MalformedException("a number does not end");
    }

    /** Reads an {@code i32} that must be between 0 and {@code most}. */
    public int length(int most) {
        int length = i32();
        if (length < 0 || length > most) {
            throw new MalformedException("the number " + length + " is not between 0 and " + most);
        }
        return length;
    }

    public byte[] raw(int length) {
        int at = skip(length);
        return Arrays.copyOfRange(array, at, at + length);
    }

    /** Reads {@code length:i32 | bytes}. */
    public byte[] sized() {
        return raw(i32());
    }

    /** Reads {@link #sized} to the end. */
    public List<byte[]> allSized() {
        var all = new ArrayList<byte[]>();
        while (hasMore()) {
            all.add(sized());
        }
        return all;
    }

    public String text() {
        return new String(sized(), UTF_8);
    }

    public void expectEnd() {
        if (hasMore()) {
            throw new MalformedException("the input goes on past its end");
        }
    }
}
