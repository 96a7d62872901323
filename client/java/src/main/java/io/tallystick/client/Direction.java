package io.tallystick.client;

import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.request.Op;
import java.util.Arrays;

/** The order in which a scan visits keys. A scan that stops early names a resume key: the first that it did not reach. */
enum Direction {
    FORWARD(Op.SCAN, Op.SCAN_AT),
    REVERSE(Op.REVERSE_SCAN, Op.REVERSE_SCAN_AT);

    final Op op;
    final Op opAtMoment;

    Direction(Op op, Op opAtMoment) {
        this.op = op;
        this.opAtMoment = opAtMoment;
    }

    /** Negative if a scan visits {@code a} before {@code b}. */
    int compare(byte[] a, byte[] b) {
        return this == FORWARD ? Arrays.compareUnsigned(a, b) : Arrays.compareUnsigned(b, a);
    }

    /** The part of the range that a scan has yet to visit, which includes the resume key. */
    Range rest(Range range, byte[] resumeKey) {
        return this == FORWARD ? range.from(resumeKey) : range.to(Bytes.successor(resumeKey));
    }

    /** The part of the range that a scan has visited. */
    Range covered(Range range, byte[] resumeKey) {
        return this == FORWARD ? range.to(resumeKey) : range.from(Bytes.successor(resumeKey));
    }
}
