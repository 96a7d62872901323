package io.tallystick.client;

import io.tallystick.protocol.Limits;

/** Checks keys and values before they are sent. The verifier checks again; this gives the better message. */
final class Operands {
    private Operands() {}

    static byte[] key(byte[] key) {
        if (key.length == 0) {
            throw new IllegalArgumentException("a key cannot be empty");
        }
        if (key.length > Limits.KEY_BYTES) {
            throw tooLong("the key", key.length, Limits.KEY_BYTES);
        }
        return key;
    }

    static byte[] value(byte[] value) {
        if (value.length > Limits.VALUE_BYTES) {
            throw tooLong("the value", value.length, Limits.VALUE_BYTES);
        }
        return value;
    }

    static LimitExceededException tooLong(String what, int length, int limit) {
        return new LimitExceededException(
                what + " is " + length + " bytes, and the limit is " + limit + "; shorten it or split it up");
    }
}
