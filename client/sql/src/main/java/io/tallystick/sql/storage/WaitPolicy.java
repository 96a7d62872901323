package io.tallystick.sql.storage;

/** Decides how long to wait for the store. It is asked before each request is sent, and often during the wait. */
public interface WaitPolicy {
    /** Leaves it to the client's own timeout. */
    WaitPolicy NO_LIMIT = waitedNanos -> {};

    /** Throws an {@link io.tallystick.sql.value.SqlFailure} to give the request up. */
    void check(long waitedNanos);
}
