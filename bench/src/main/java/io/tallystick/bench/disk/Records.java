package io.tallystick.bench.disk;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.tallystick.protocol.bytes.Bytes;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** Keys of 16 bytes, with random values of 1 KB that begin with their record's number. */
final class Records {
    static final int VALUE_BYTES = 1000;

    private Records() {}

    static byte[] key(int number) {
        return Long.toString(1_000_000_000_000_000L + number).getBytes(US_ASCII);
    }

    static byte[] value(int number, SplittableRandom random) {
        byte[] value = new byte[VALUE_BYTES];
        random.nextBytes(value);
        Bytes.putI32(value, 0, number);
        return value;
    }

    static void check(int number, byte @Nullable [] value) {
        if (value == null || value.length != VALUE_BYTES || Bytes.i32(value, 0) != number) {
            throw new IllegalStateException("record " + number + " is missing or wrong");
        }
    }
}
