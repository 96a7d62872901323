package io.tallystick.sql.storage;

import java.util.Arrays;

/** The keys from one up to, but not including, another. */
public record KeyRange(byte[] from, byte[] to) {
    public static KeyRange prefix(byte[] prefix) {
        return new KeyRange(prefix, afterAll(prefix));
    }

    /** The least key that is after all those with this prefix. */
    public static byte[] afterAll(byte[] prefix) {
        int length = prefix.length;
        while (prefix[length - 1] == -1) {
            length--;
        }
        byte[] end = Arrays.copyOf(prefix, length);
        end[length - 1]++;
        return end;
    }

    public KeyRange after(byte[] key) {
        return new KeyRange(Arrays.copyOf(key, key.length + 1), to);
    }

    public boolean isEmpty() {
        return Arrays.compareUnsigned(from, to) >= 0;
    }
}
