package io.tallystick.client;

/** A call did not give a result. Each subclass says what may have happened to the store. */
public abstract class TallystickException extends RuntimeException {
    TallystickException(String message) {
        super(message);
    }

    /** The same failure with the caller's stack. One failure can end many calls, on many threads. */
    abstract TallystickException copy();

    String text() {
        return String.valueOf(getMessage());
    }
}
