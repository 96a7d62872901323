package io.tallystick.client;

import io.tallystick.protocol.past.HistoryPage;
import java.time.Instant;

/** The times from one instant up to, but not including, another. */
public final class Period {
    /** A period covers the microseconds after the first of these, up to and including the second. */
    final long after;

    final long through;

    Period(long after, long through) {
        this.after = after;
        this.through = through;
    }

    /** From the horizon, wherever that is, until now. */
    public static Period all() {
        return new Period(HistoryPage.FROM_HORIZON, Long.MAX_VALUE);
    }

    /** The part of this period at or after {@code time}. A history from before its key's horizon is refused. */
    public Period from(Instant time) {
        return new Period(Math.max(after, Times.justBefore(time)), through);
    }

    /** The part of this period before {@code time}. */
    public Period to(Instant time) {
        return new Period(after, Math.min(through, Times.justBefore(time)));
    }

    @Override
    public String toString() {
        return "[" + (after == HistoryPage.FROM_HORIZON ? "horizon" : Times.instant(after + 1)) + ", "
                + (through == Long.MAX_VALUE ? "now" : Times.instant(through + 1)) + ")";
    }
}
