package io.tallystick.node.home;

/** A home, port or option is not usable as it is. The message names the cause and the remedy. */
public final class SetupException extends RuntimeException {
    public SetupException(String message) {
        super(message);
    }

    public SetupException(String message, Throwable cause) {
        super(message, cause);
    }
}
