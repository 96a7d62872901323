package io.tallystick.client;

/** The cluster file does not allow this client to do that. Nothing changed. */
public final class DeniedException extends TallystickException {
    DeniedException(String message) {
        super(message, DeniedException::new);
    }
}
