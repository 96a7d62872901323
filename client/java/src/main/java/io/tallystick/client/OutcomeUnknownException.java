package io.tallystick.client;

/**
 * A write was sent and no reply came. The write was applied at most once, and the client never sends it again. To find
 * out whether it was applied, read the key through the same client: once that read is answered, the write can no longer
 * be applied.
 */
public final class OutcomeUnknownException extends TallystickException {
    OutcomeUnknownException(String message) {
        super(message, OutcomeUnknownException::new);
    }
}
