package io.tallystick.protocol.past;

import io.tallystick.protocol.bytes.Bytes;
import java.util.Arrays;

/** The keys from one bound up to, but not including, another. An empty upper bound stands for none. Nothing may change the arrays. */
public final class Span {
    public final byte[] from;
    public final byte[] to;

    public Span(byte[] from, byte[] to) {
        this.from = from;
        this.to = to;
    }

    public static Span ofPrefix(byte[] prefix) {
        return new Span(prefix, Bytes.endOfPrefix(prefix));
    }

    public static Span ofKey(byte[] key) {
        return new Span(key, Bytes.successor(key));
    }

    public boolean contains(byte[] key) {
        return contains(key, 0, key.length);
    }

    public boolean contains(byte[] key, int at, int length) {
        return Bytes.compare(key, at, length, from, 0, from.length) >= 0
                && (to.length == 0 || Bytes.compare(key, at, length, to, 0, to.length) < 0);
    }

    public boolean encloses(Span other) {
        return Arrays.compareUnsigned(other.from, from) >= 0
                && (to.length == 0 || (other.to.length > 0 && Arrays.compareUnsigned(other.to, to) <= 0));
    }

    boolean overlaps(Span other) {
        return contains(other.from) || other.contains(from);
    }
}
