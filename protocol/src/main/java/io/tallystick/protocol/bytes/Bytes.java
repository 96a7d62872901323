package io.tallystick.protocol.bytes;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Numbers, comparisons and hex digits on plain byte arrays. */
public final class Bytes {
    private static final VarHandle I16 = MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle I32 = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle I64 = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private Bytes() {}

    public static int u16(byte[] bytes, int at) {
        return Short.toUnsignedInt((short) I16.get(bytes, at));
    }

    public static int i32(byte[] bytes, int at) {
        return (int) I32.get(bytes, at);
    }

    public static long i64(byte[] bytes, int at) {
        return (long) I64.get(bytes, at);
    }

    public static void putU16(byte[] bytes, int at, int value) {
        I16.set(bytes, at, (short) value);
    }

    public static void putI32(byte[] bytes, int at, int value) {
        I32.set(bytes, at, value);
    }

    public static void putI64(byte[] bytes, int at, long value) {
        I64.set(bytes, at, value);
    }

    /** Copies between ranges that do not overlap. A key or small value takes less than the library call costs to set up. */
    public static void copy(byte[] from, int at, byte[] to, int toAt, int length) {
        if (length >= Long.BYTES && length <= 2 * Long.BYTES) {
            putI64(to, toAt, i64(from, at));
            putI64(to, toAt + length - Long.BYTES, i64(from, at + length - Long.BYTES));
        } else {
            System.arraycopy(from, at, to, toAt, length);
        }
    }

    /** Compares in key order: unsigned bytes, and a prefix before whatever extends it. */
    public static int compare(byte[] a, int aAt, int aLength, byte[] b, int bAt, int bLength) {
        int lastWord = Math.min(aLength, bLength) - Long.BYTES;
        // Short keys are compared a word at a time, for less than the library call costs to set up.
        if (lastWord >= 0 && lastWord < 8 * Long.BYTES) {
            for (int at = 0; ; at = Math.min(at + Long.BYTES, lastWord)) {
                int order = Long.compareUnsigned(i64(a, aAt + at), i64(b, bAt + at));
                if (order != 0 || at == lastWord) {
                    return order != 0 ? order : aLength - bLength;
                }
            }
        }
        return Arrays.compareUnsigned(a, aAt, aAt + aLength, b, bAt, bAt + bLength);
    }

    public static boolean startsWith(byte[] key, int at, int length, byte[] prefix) {
        return length >= prefix.length && Arrays.equals(prefix, 0, prefix.length, key, at, at + prefix.length);
    }

    /** The first key after this one. */
    public static byte[] successor(byte[] key) {
        return Arrays.copyOf(key, key.length + 1);
    }

    /** The first key after all those that start with {@code prefix}; empty if there is none. */
    public static byte[] endOfPrefix(byte[] prefix) {
        for (int i = prefix.length - 1; i >= 0; i--) {
            if (prefix[i] != (byte) 0xff) {
                byte[] end = Arrays.copyOf(prefix, i + 1);
                end[i]++;
                return end;
            }
        }
        return new byte[0];
    }

    public static String hex(byte[] bytes) {
        return org.bouncycastle.util.encoders.Hex.toHexString(bytes);
    }

    /** Parses exactly {@code length} bytes of lower-case hex digits. */
    public static byte[] unhex(String digits, int length) {
        if (digits.length() != 2 * length || !digits.matches("[0-9a-f]*")) {
            throw new MalformedException("expected " + 2 * length + " hex digits");
        }
        return org.bouncycastle.util.encoders.Hex.decode(digits);
    }
}
