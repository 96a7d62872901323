package io.tallystick.client;

import io.tallystick.client.secrecy.ClientEncryption;
import io.tallystick.protocol.Limits;
import io.tallystick.protocol.request.Op;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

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

    /** The operands of an operation on one key, as the store is to have them. */
    static byte[][] stored(ClientEncryption encryption, Op op, byte[]... operands) {
        byte[] key = encryption.storedKey(operands[0]);
        // An encrypted value is compared in the form that ValueCompares read it in.
        boolean asGiven = op == Op.IF_VERSION || op == Op.IF_ENTRY || (op == Op.IF_VALUE && encryption.encrypts());
        return operands.length == 1
                ? new byte[][] {key}
                : new byte[][] {key, asGiven ? operands[1] : encryption.encode(key, operands[1])};
    }

    /** A time to wait, of at most ten years, so that it can be added to a clock's reading. */
    static long nanos(Duration wait) {
        return Math.max(0, Math.min(TimeUnit.NANOSECONDS.convert(wait), TimeUnit.DAYS.toNanos(3650)));
    }

    static LimitExceededException tooLong(String what, int length, int limit) {
        return new LimitExceededException(
                what + " is " + length + " bytes, and the limit is " + limit + "; shorten it or split it up");
    }
}
