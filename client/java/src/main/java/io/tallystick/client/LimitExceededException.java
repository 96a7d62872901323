package io.tallystick.client;

/** A key, value or transaction is too large. Nothing changed. */
public final class LimitExceededException extends TallystickException {
    LimitExceededException(String message) {
        super(message, LimitExceededException::new);
    }
}
