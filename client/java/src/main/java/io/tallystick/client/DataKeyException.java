package io.tallystick.client;

/**
 * The client lacks the data key that a value is under, or the call cannot be made with hidden keys. It is no sign of tampering: a value is blamed only once it is final.
 */
public final class DataKeyException extends TallystickException {
    DataKeyException(String message) {
        super(message, DataKeyException::new);
    }
}
