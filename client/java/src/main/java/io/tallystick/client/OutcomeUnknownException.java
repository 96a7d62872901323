package io.tallystick.client;

/**
 * A write was sent and no reply came. It may have been applied, or may still be, at most once; the client never sends
 * it again. Read to find out, or retry it as a transaction that compares the version.
 */
public final class OutcomeUnknownException extends TallystickException {
    OutcomeUnknownException(String message) {
        super(message);
    }

    @Override
    TallystickException copy() {
        return new OutcomeUnknownException(text());
    }
}
