package io.tallystick.protocol.request;

import io.tallystick.protocol.crypto.Sha256;
import java.util.ArrayList;
import java.util.List;

/**
 * One shard's part of a transaction, with hashes in place of its values and of all but its writes. A plan names a part by
 * the digest of this, so a receipt can show the writes, and prove that it shows them all, without showing anything else.
 *
 * <pre>
 * SHA-256 of the compares and gets:32 | (key:bytes | value's SHA-256:bytes)*
 * </pre>
 */
public final class PartSummary {
    /** A put or, with a hash of no bytes, a delete. */
    public static final class Write {
        public final byte[] key;
        public final byte[] valueHash;

        public Write(byte[] key, byte[] valueHash) {
            this.key = key;
            this.valueHash = valueHash;
        }
    }

    public final byte[] readsHash;
    public final List<Write> writes;

    public PartSummary(byte[] readsHash, List<Write> writes) {
        this.readsHash = readsHash;
        this.writes = writes;
    }

    /** The part must be a well-formed transaction. */
    public static PartSummary of(byte[] bytes, int at, int length) {
        var hash = new Sha256();
        var writes = new ArrayList<Write>();
        var part = new Request().over(bytes, at, length);
        boolean more = part.skipToWrites();
        byte[] readsHash =
                hash.add(bytes, at, more ? part.operationAt - at : length).finish();
        for (; more; more = part.next()) {
            byte[] valueHash = part.op() == Op.PUT
                    ? hash.add(bytes, part.argumentAt, part.argumentLength).finish()
                    : new byte[0];
            writes.add(new Write(part.key(), valueHash));
        }
        return new PartSummary(readsHash, writes);
    }

    public byte[] digest() {
        var hash = new Sha256().add(readsHash);
        for (Write write : writes) {
            hash.addI32(write.key.length)
                    .add(write.key)
                    .addI32(write.valueHash.length)
                    .add(write.valueHash);
        }
        return hash.finish();
    }
}
