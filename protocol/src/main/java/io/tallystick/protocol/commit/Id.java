package io.tallystick.protocol.commit;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.crypto.PublicKey;
import io.tallystick.protocol.crypto.Sha256;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Names one attempt at a transaction. The hash covers its client, its decider, its start and its {@link Plan}, so an id stands for every
 * operation on every shard. The start comes first, so that a shard's decisions lie in the order in which they can be forgotten.
 *
 * <pre>
 * start:i64 | hash:24
 * </pre>
 */
public final class Id {
    public static final int BYTES = 32;
    public static final Id NONE = new Id(new byte[BYTES]);

    private final byte[] bytes;

    private Id(byte[] bytes) {
        this.bytes = bytes;
    }

    public static Id of(PublicKey client, int decider, long start, byte[] planDigest) {
        byte[] hash = Sha256.of(new Buffer()
                .raw(client.bytes())
                .u16(decider)
                .i64(start)
                .raw(planDigest)
                .toArray());
        return new Id(
                new Buffer(BYTES).i64(start).raw(hash, 0, BYTES - Long.BYTES).toArray());
    }

    public static Id read(Reader in) {
        return new Id(in.raw(BYTES));
    }

    /** When the attempt began, in microseconds since 1970 by its client's clock. */
    public long start() {
        return Bytes.i64(bytes, 0);
    }

    public byte[] bytes() {
        return bytes.clone();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Id && Arrays.equals(bytes, ((Id) other).bytes);
    }

    @Override
    public int hashCode() {
        return Bytes.i32(bytes, Long.BYTES);
    }
}
