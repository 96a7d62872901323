package io.tallystick.client;

/** A key, value or transaction is too large. The store was not changed. */
public final class LimitExceededException extends TallystickException {
    LimitExceededException(String message) {
        super(message, LimitExceededException::new);
    }
}
