package io.tallystick.sql.jdbc;

import io.tallystick.sql.value.SqlState;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Tracks a statement's timeout and cancellation. Only time in the driver counts, not time between rows. */
final class QueryClock {
    private volatile boolean cancelled;
    private long limitNanos;
    private long spentNanos;
    private long runningSince;

    /** Begins an execution, and clears any earlier cancel. A limit of 0 or less means no limit. */
    void reset(long newLimitNanos) {
        cancelled = false;
        limitNanos = newLimitNanos;
        spentNanos = 0;
    }

    /** Restarts the timeout, but does not clear a cancel. */
    void rewind() {
        spentNanos = 0;
    }

    /** Any thread may call it. */
    void cancel() {
        cancelled = true;
    }

    <T extends @Nullable Object> T time(Supplier<T> step) {
        if (limitNanos <= 0) {
            return step.get();
        }
        runningSince = System.nanoTime();
        try {
            return step.get();
        } finally {
            spentNanos += System.nanoTime() - runningSince;
        }
    }

    /** Throws if the step that is being timed is to stop. */
    void check() {
        if (cancelled) {
            throw SqlState.CANCELLED.failure("the statement was cancelled");
        }
        if (limitNanos > 0 && spentNanos + (System.nanoTime() - runningSince) > limitNanos) {
            throw SqlState.CANCELLED.failure("the statement ran out of time");
        }
    }
}
