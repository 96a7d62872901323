package io.tallystick.protocol.bytes;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.List;

/** Bytes that grow at the end. An offset stays valid as they grow, but {@link #array} may change. */
public final class Buffer {
    /** Room kept past the end, so that a reader may fetch a whole cipher block and mask what it does not need. */
    public static final int SLACK = 16;

    private static final int KEPT_BYTES = 320 << 10;

    private static final int RESTART_BYTES = 8 << 10;

    private byte[] array;
    private int size;

    public Buffer() {
        this(64);
    }

    public Buffer(int capacity) {
        array = new byte[capacity + SLACK];
    }

    public byte[] array() {
        return array;
    }

    public int size() {
        return size;
    }

    /** Empties the buffer, and lets go of the memory that one unusually large message took. */
    public Buffer clear() {
        if (array.length > KEPT_BYTES) {
            array = new byte[RESTART_BYTES];
        }
        size = 0;
        return this;
    }

    public void truncate(int newSize) {
        size = Math.min(size, newSize);
    }

    /** Appends {@code length} bytes for the caller to fill in, and returns their offset. */
    public int reserve(int length) {
        int at = size;
        if (length > array.length - SLACK - at) {
            array = Arrays.copyOf(array, Math.max(Math.addExact(at + SLACK, length), at + at / 2 + 4 * SLACK));
        }
        size = at + length;
        return at;
    }

    public Buffer u8(int value) {
        int at = reserve(1);
        array[at] = (byte) value;
        return this;
    }

    public Buffer u16(int value) {
        int at = reserve(Short.BYTES);
        Bytes.putU16(array, at, value);
        return this;
    }

    public Buffer i32(int value) {
        int at = reserve(Integer.BYTES);
        Bytes.putI32(array, at, value);
        return this;
    }

    public Buffer i64(long value) {
        int at = reserve(Long.BYTES);
        Bytes.putI64(array, at, value);
        return this;
    }

    /** Appends an unsigned number, seven bits to a byte and the lowest first. Each byte but the last has its top bit set. */
    public Buffer varint(long value) {
        int at = reserve(1);
        long rest = value;
        // The slack has room for the longest.
        for (; rest >>> 7 != 0; rest >>>= 7) {
            array[at++] = (byte) (rest | 0x80);
        }
        array[at] = (byte) rest;
        reserve(at + 1 - size);
        return this;
    }

    public Buffer raw(byte[] source) {
        return raw(source, 0, source.length);
    }

    public Buffer raw(byte[] source, int from, int length) {
        int at = reserve(length);
        Bytes.copy(source, from, array, at, length);
        return this;
    }

    /** Appends {@code length:i32 | bytes}. */
    public Buffer sized(byte[] source) {
        return i32(source.length).raw(source);
    }

    public Buffer allSized(List<byte[]> sources) {
        sources.forEach(this::sized);
        return this;
    }

    public Buffer text(String text) {
        return sized(text.getBytes(UTF_8));
    }

    public byte[] toArray() {
        return Arrays.copyOf(array, size);
    }
}
