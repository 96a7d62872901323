package io.tallystick.client;

/** The cluster file does not give this client permission for the call. The store was not changed. */
public final class DeniedException extends TallystickException {
    DeniedException(String message) {
        super(message, DeniedException::new);
    }
}
