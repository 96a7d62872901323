package io.tallystick.client;

/** A shard could not be reached in time. The call changed nothing, and may be made again. */
public final class UnavailableException extends TallystickException {
    UnavailableException(String message) {
        super(message, UnavailableException::new);
    }
}
