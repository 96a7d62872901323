package io.tallystick.client;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.commit.Id;
import io.tallystick.protocol.crypto.Sha256;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Names a commit whose {@link OutcomeUnknownException outcome is unknown}, so that {@link Tallystick#outcomeOf} can find it out. As
 * text it can be stored, and used by a later run of the same client.
 */
public final class TransactionId {
    final int decider;
    final Id id;
    final byte[] planDigest;

    TransactionId(int decider, Id id, byte[] planDigest) {
        this.decider = decider;
        this.id = id;
        this.planDigest = planDigest;
    }

    /** The inverse of {@link #toString}. */
    public static TransactionId parse(String text) {
        try {
            var in = new Reader(HexFormat.of().parseHex(text.strip()));
            var parsed = new TransactionId(in.u16(), Id.read(in), in.raw(Sha256.BYTES));
            in.expectEnd();
            return parsed;
        } catch (IllegalArgumentException | MalformedException e) {
            throw new IllegalArgumentException(
                    "a transaction's id is 132 hex digits; copy all of it from the error that gave it", e);
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TransactionId that && toString().equals(that.toString());
    }

    @Override
    public int hashCode() {
        return id.hashCode();
    }

    @Override
    public String toString() {
        return HexFormat.of()
                .formatHex(new Buffer()
                        .u16(decider)
                        .raw(id.bytes())
                        .raw(planDigest)
                        .toArray());
    }
}
