package io.tallystick.protocol.past;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;

/**
 * The key of a past cell. Its bytes sort as the pair of a client's key, which is its <em>subject</em>, and a mark, even where one
 * subject is a prefix of another. The mark is a time in the history, and a sequence number among the cells of snapshots.
 *
 * <pre>
 * subject, with 00 01 for each 00 | 00 00 | mark:i64
 * </pre>
 */
public final class PastKey {
    /** Later than any mark that a cell has. */
    public static final long END = Long.MAX_VALUE;

    private PastKey() {}

    public static byte[] of(byte[] subject, long mark) {
        return append(new Buffer(subject.length + 16), subject, 0, subject.length, mark)
                .toArray();
    }

    public static Buffer append(Buffer out, byte[] subject, int at, int length, long mark) {
        int from = at;
        for (int i = at; i < at + length; i++) {
            if (subject[i] == 0) {
                out.raw(subject, from, i + 1 - from).u8(1);
                from = i + 1;
            }
        }
        return out.raw(subject, from, at + length - from).u16(0).i64(mark);
    }

    public static byte[] subject(byte[] pastKey) {
        var subject = new Buffer(pastKey.length);
        var in = new Reader(pastKey);
        for (int next = in.u8(); next != 0 || in.u8() != 0; next = in.u8()) {
            subject.u8(next);
        }
        return subject.toArray();
    }

    public static long mark(byte[] pastKey) {
        var in = new Reader(pastKey);
        in.skip(pastKey.length - Long.BYTES);
        return in.i64();
    }
}
