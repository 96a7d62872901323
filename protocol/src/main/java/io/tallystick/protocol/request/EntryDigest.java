package io.tallystick.protocol.request;

import io.tallystick.protocol.cell.Cell;
import io.tallystick.protocol.crypto.Sha256;

/**
 * The hash of keys in order, with their versions and perhaps their values. Versions never repeat, so any write changes
 * it. Values are needed only where the reader may have been shown a false one.
 *
 * <pre>
 * (key:bytes | version:16 | [ value:bytes ])*
 * </pre>
 */
public final class EntryDigest {
    private final Sha256 hash = new Sha256();

    public void addVersion(byte[] key, int keyAt, int keyLength, byte[] version, int versionAt) {
        hash.addI32(keyLength).add(key, keyAt, keyLength).add(version, versionAt, Cell.VERSION_BYTES);
    }

    /** Adds the value of the key that was added last. */
    public void addValue(byte[] value, int at, int length) {
        hash.addI32(length).add(value, at, length);
    }

    void addCell(byte[] bytes, int cell, boolean withValue) {
        addVersion(bytes, Cell.keyAt(cell), Cell.keyLength(bytes, cell), bytes, cell + Cell.VERSION_OFFSET);
        // Stops a write that was made from a false value, shown under the true version, from outliving a crash.
        if (withValue) {
            addValue(bytes, Cell.valueAt(bytes, cell), Cell.valueLength(bytes, cell));
        }
    }

    /** Returns the digest and starts afresh. */
    public byte[] finish() {
        return hash.finish();
    }
}
