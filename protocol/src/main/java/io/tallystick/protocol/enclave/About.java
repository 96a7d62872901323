package io.tallystick.protocol.enclave;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cluster.Placement;
import io.tallystick.protocol.crypto.PublicKey;
import org.jspecify.annotations.Nullable;

/**
 * What the trusted side tells its host of itself. It lets the host report a mistake in the setup, and proves nothing.
 *
 * <pre>
 * placement:text | heap:i64 | endorser's public key:bytes | its set:i32
 * </pre>
 */
public final class About {
    public final String placement;
    public final long heapBytes;

    /** Null until it has the secret. */
    public final @Nullable PublicKey endorser;

    public final int endorserSet;

    public About(byte[] bytes) {
        var in = new Reader(bytes);
        placement = in.text();
        heapBytes = in.i64();
        byte[] key = in.sized();
        endorser = key.length == 0 ? null : new PublicKey(key);
        endorserSet = in.i32();
    }

    public static byte[] of(Placement placement, long heapBytes, byte[] endorser, int endorserSet) {
        return new Buffer()
                .text(placement.label())
                .i64(heapBytes)
                .sized(endorser)
                .i32(endorserSet)
                .toArray();
    }
}
