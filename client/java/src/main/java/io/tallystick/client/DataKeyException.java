package io.tallystick.client;

/**
 * The client lacks the data key that a value was encrypted with, or the call cannot be made with hidden keys. This is
 * not a sign of tampering, because a value is reported as unreadable only after the read is final.
 */
public final class DataKeyException extends TallystickException {
    DataKeyException(String message) {
        super(message, DataKeyException::new);
    }
}
