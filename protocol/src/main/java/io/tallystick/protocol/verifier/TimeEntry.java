package io.tallystick.protocol.verifier;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.Reader;

/**
 * Gives the requests that follow it in a log record the time of their frame. A record begins at the time 0. The entry has the
 * shape of a request, so that code which only passes over requests need not know it.
 *
 * <pre>
 * -3:i32 | 8:i32 | time:i64
 * </pre>
 */
public final class TimeEntry {
    public static final int BYTES = 2 * Integer.BYTES + Long.BYTES;

    private static final int MARK = -3;

    private TimeEntry() {}

    public static byte[] of(long time) {
        return new Buffer(BYTES).i32(MARK).i32(Long.BYTES).i64(time).toArray();
    }

    /** Reads the entry if one comes next, and otherwise returns {@code previous}. */
    public static long read(Reader body, long previous) {
        if (body.remaining() < BYTES || Bytes.i32(body.array(), body.position()) != MARK) {
            return previous;
        }
        body.skip(2 * Integer.BYTES);
        return body.i64();
    }
}
