package io.tallystick.client;

import java.util.function.Function;

/** A call failed to give a result. Each subclass says whether the store may have been changed. */
public abstract class TallystickException extends RuntimeException {
    private final transient Function<String, TallystickException> copier;

    /** {@code copier} makes an equal exception from the message. */
    TallystickException(String message, Function<String, TallystickException> copier) {
        super(message);
        this.copier = copier;
    }

    /** An equal exception with the caller's stack trace. One failure can end many calls, on many threads. */
    TallystickException copy() {
        return copier.apply(text());
    }

    String text() {
        return String.valueOf(getMessage());
    }
}
