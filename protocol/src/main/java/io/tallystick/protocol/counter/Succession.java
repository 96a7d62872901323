package io.tallystick.protocol.counter;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.crypto.PublicKey;
import io.tallystick.protocol.crypto.Purpose;
import io.tallystick.protocol.crypto.SigningKey;
import java.util.List;

/**
 * The owner's leave for one set of endorsers to hand the counter over to the next.
 *
 * <pre>
 * old set | count:u8 | new endorser's public key:32* | signature:64
 * </pre>
 */
public final class Succession {
    private final EndorserSet from;
    private final EndorserSet to;
    private final byte[] signature;

    private Succession(EndorserSet from, EndorserSet to, byte[] signature) {
        this.from = from;
        this.to = to;
        this.signature = signature;
    }

    /** Parses a succession, without checking its signature. */
    public static Succession parse(byte[] bytes) {
        var in = new Reader(bytes);
        EndorserSet from = EndorserSet.read(in);
        var parsed = new Succession(from, from.next(EndorserSet.readMembers(in)), in.raw(SigningKey.SIGNATURE_BYTES));
        in.expectEnd();
        return parsed;
    }

    public static Succession sign(SigningKey owner, EndorserSet from, List<PublicKey> newMembers) {
        EndorserSet to = from.next(newMembers);
        return new Succession(
                from, to, owner.sign(Purpose.SUCCESSION, body(from, to).toArray()));
    }

    private static Buffer body(EndorserSet from, EndorserSet to) {
        return to.writeMembers(from.write(new Buffer()));
    }

    public boolean isSignedBy(PublicKey owner) {
        return owner.signed(Purpose.SUCCESSION, body(from, to).toArray(), signature);
    }

    public EndorserSet from() {
        return from;
    }

    public EndorserSet to() {
        return to;
    }

    public byte[] bytes() {
        return body(from, to).raw(signature).toArray();
    }
}
