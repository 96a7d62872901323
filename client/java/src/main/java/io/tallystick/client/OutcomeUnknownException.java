package io.tallystick.client;

/**
 * A write was sent and no reply came. It was applied at most once, and the client never sends it again. A later read
 * through the same client tells which: once that read is answered, the write can no longer be applied.
 */
public final class OutcomeUnknownException extends TallystickException {
    OutcomeUnknownException(String message) {
        super(message, OutcomeUnknownException::new);
    }
}
