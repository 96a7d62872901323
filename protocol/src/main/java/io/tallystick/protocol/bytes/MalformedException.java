package io.tallystick.protocol.bytes;

/** Input does not follow its format. What that means is for the caller to say: it knows who sent the input. */
public class MalformedException extends RuntimeException {
    public MalformedException(String message) {
        super(message);
    }
}
