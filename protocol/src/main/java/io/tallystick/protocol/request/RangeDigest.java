package io.tallystick.protocol.request;

import io.tallystick.protocol.cell.Cell;
import io.tallystick.protocol.crypto.Sha256;

/** The hash of a range's keys and versions in order. Versions never repeat, so any write in the range changes it. */
public final class RangeDigest {
    private final Sha256 hash = new Sha256();

    public void add(byte[] key, int keyAt, int keyLength, byte[] version, int versionAt) {
        hash.addI32(keyLength).add(key, keyAt, keyLength).add(version, versionAt, Cell.VERSION_BYTES);
    }

    /** Returns the digest and starts afresh. */
    public byte[] finish() {
        return hash.finish();
    }
}
