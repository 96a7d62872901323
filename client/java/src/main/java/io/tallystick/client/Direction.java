package io.tallystick.client;

import io.tallystick.protocol.request.Op;
import java.util.Arrays;

/** The order in which a scan visits keys. A scan that stops early names a resume key: the first that it did not reach. */
enum Direction {
    FORWARD(Op.SCAN),
    REVERSE(Op.REVERSE_SCAN);

    final Op op;

    Direction(Op op) {
        this.op = op;
    }

    /** Negative if a scan visits {@code a} before {@code b}. */
    int compare(byte[] a, byte[] b) {
        return this == FORWARD ? Arrays.compareUnsigned(a, b) : Arrays.compareUnsigned(b, a);
    }

    /** The part of the range that a scan has yet to visit, which includes the resume key. */
    Range rest(Range range, byte[] resumeKey) {
        return this == FORWARD ? range.from(resumeKey) : range.to(successor(resumeKey));
    }

    /** The part of the range that a scan has visited. */
    Range covered(Range range, byte[] resumeKey) {
        return this == FORWARD ? range.to(resumeKey) : range.from(successor(resumeKey));
    }

    private static byte[] successor(byte[] key) {
        return Arrays.copyOf(key, key.length + 1);
    }
}
