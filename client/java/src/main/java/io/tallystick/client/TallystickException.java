package io.tallystick.client;

import java.util.function.Function;

/** A call did not give a result. Each subclass says what may have happened to the store. */
public abstract class TallystickException extends RuntimeException {
    private final transient Function<String, TallystickException> copier;

    /** {@code copier} makes an equal exception from the message. */
    TallystickException(String message, Function<String, TallystickException> copier) {
        super(message);
        this.copier = copier;
    }

    /** The same failure with the caller's stack. One failure can end many calls, on many threads. */
    TallystickException copy() {
        return copier.apply(text());
    }

    String text() {
        return String.valueOf(getMessage());
    }
}
