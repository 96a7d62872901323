package io.tallystick.client;

/** Decides when a call returns. In both modes, a wrong result never becomes final. */
public enum Mode {
    /** A call returns only when its result is final. */
    ONLINE,
    /**
     * A call returns as soon as its result is authenticated and its writes are durable. The result is provisional: act
     * on it outside the store only after {@link Tallystick#verify} or {@link Result#whenFinal}.
     */
    DEFERRED
}
