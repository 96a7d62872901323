package io.tallystick.client;

/** When a call returns. Either way, nothing wrong ever becomes final. */
public enum Mode {
    /** A call returns only when its result is final. */
    ONLINE,
    /**
     * A call returns as soon as its result is authenticated and its writes are durable. The result is provisional: act
     * on it outside the store only after {@link Tallystick#verify} or {@link Result#whenFinal}.
     */
    DEFERRED
}
