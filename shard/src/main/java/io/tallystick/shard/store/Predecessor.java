package io.tallystick.shard.store;

import io.tallystick.protocol.Limits;
import java.util.Arrays;

/** The greatest possible key before a bound. A search for the last cell before the bound is a floor search for this key. */
final class Predecessor {
    final byte[] key = new byte[Limits.KEY_BYTES];

    /** Writes the predecessor to {@link #key}, and returns its length. An empty bound comes after every key. */
    int of(byte[] bound, int at, int length) {
        System.arraycopy(bound, at, key, 0, Math.min(length, key.length));
        if (length > key.length || (length > 0 && key[length - 1] == 0)) {
            return length - 1;
        }
        if (length > 0) {
            key[length - 1]--;
        }
        Arrays.fill(key, length, key.length, (byte) 0xff);
        return key.length;
    }
}
