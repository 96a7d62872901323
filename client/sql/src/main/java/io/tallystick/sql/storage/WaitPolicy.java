package io.tallystick.sql.storage;

/** Decides how long to wait for the store. It is asked before each request is sent, and often during the wait. */
public interface WaitPolicy {
    /** Waits until the client's own timeout. */
    WaitPolicy NO_LIMIT = waitedNanos -> {};

    /** Throws an {@link io.tallystick.sql.value.SqlFailure} to abandon the request. */
    void check(long waitedNanos);
}
