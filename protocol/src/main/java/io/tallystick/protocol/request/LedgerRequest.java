package io.tallystick.protocol.request;

import io.tallystick.protocol.Position;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.past.FeedPosition;
import io.tallystick.protocol.past.Moment;
import io.tallystick.protocol.past.Span;
import org.jspecify.annotations.Nullable;

/** A request of one operation on the shard's past, its snapshots or its clock, with its operands copied out. */
public final class LedgerRequest {
    public final Op op;

    /** For an operation on a key, the range of that key alone. */
    public final Span range;

    private final byte[] argument;

    /** Throws if the operation is malformed. */
    public LedgerRequest(byte[] bytes, int at, int length) {
        this(new Request().over(bytes, at, length));
    }

    LedgerRequest(Request request) {
        op = request.op();
        range = op.target == Op.Target.KEY ? Span.ofKey(request.key()) : new Span(request.key(), request.end());
        argument = request.argument();
    }

    public static boolean isOne(byte[] bytes, int at, int length) {
        return length > 0 && bytes[at] >= Op.GET_AT.code && bytes[at] <= Op.TIDY.code;
    }

    /** Whether the host has to note it, as it does a listener or the use of a snapshot. The request must be well formed. */
    public static boolean concernsHost(byte[] bytes, int at, int length) {
        if (!isOne(bytes, at, length)) {
            return false;
        }
        Op op = Op.of(bytes[at]);
        return op.code <= Op.COUNT_AT.code
                ? Bytes.i64(bytes, at + length - op.argumentBytes) != 0
                : op == Op.LISTEN || op == Op.RENEW_SNAPSHOT;
    }

    public Reader argument() {
        return new Reader(argument);
    }

    /** The snapshot that it reads or renews, if any. */
    public @Nullable Position snapshot() {
        return (readsMoment() || op == Op.RENEW_SNAPSHOT)
                        && Moment.read(argument()).isSnapshot()
                ? Position.read(argument())
                : null;
    }

    boolean readsMoment() {
        return op.code <= Op.COUNT_AT.code;
    }

    /** Whether it must wait for the write locks on its keys, if the oldest part was prepared at this time. */
    boolean respectsLocks(long oldestVote) {
        if (readsMoment()) {
            // A part commits later than it voted. No snapshot was opened while a part could write in its range.
            Moment moment = Moment.read(argument());
            return !moment.isSnapshot() && oldestVote < moment.mark();
        }
        // A watch that starts now waits, so that it does not begin with half of a transaction that has committed.
        return op == Op.FEED ? FeedPosition.read(argument()).number == FeedPosition.NOW.number : op != Op.LISTEN;
    }
}
