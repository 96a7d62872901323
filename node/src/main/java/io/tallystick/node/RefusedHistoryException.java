package io.tallystick.node;

/** A verifier refused a shard's stored history at start. Nothing in the data directory was changed. */
public final class RefusedHistoryException extends RuntimeException {
    RefusedHistoryException(String message, Throwable cause) {
        super(message, cause);
    }
}
