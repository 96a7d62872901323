package io.tallystick.client;

/**
 * The store cannot answer for that time or cursor: the keys are not kept, it is before their horizon, it has not come yet, or a restore
 * has dropped it. The store was not changed.
 */
public final class NoHistoryException extends TallystickException {
    NoHistoryException(String message) {
        super(message, NoHistoryException::new);
    }
}
