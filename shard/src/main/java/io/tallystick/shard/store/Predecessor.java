package io.tallystick.shard.store;

import io.tallystick.protocol.Limits;
import io.tallystick.protocol.cell.Space;
import java.util.Arrays;

/** The greatest possible key before a bound. A search for the last cell before the bound is a floor search for this key. */
final class Predecessor {
    final byte[] key = new byte[Limits.CELL_KEY_BYTES];

    /** Writes the predecessor to {@link #key}, and returns its length. An empty bound comes after every key. */
    int of(int space, byte[] bound, int at, int length) {
        int longest = space == Space.CLIENTS ? Limits.KEY_BYTES : key.length;
        System.arraycopy(bound, at, key, 0, Math.min(length, longest));
        if (length > longest || (length > 0 && key[length - 1] == 0)) {
            return length - 1;
        }
        if (length > 0) {
            key[length - 1]--;
        }
        Arrays.fill(key, length, longest, (byte) 0xff);
        return longest;
    }
}
