package io.tallystick.enclave.counter;

import io.tallystick.protocol.Mark;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.crypto.Hmac;
import io.tallystick.protocol.crypto.PublicKey;
import io.tallystick.protocol.crypto.Purpose;
import io.tallystick.protocol.crypto.SigningKey;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An endorser's answer. Its signature also covers the request, nonce included.
 *
 * <pre>
 * endorser key:32 | granted:u8 | position:16 | log tag:32 | signature:64
 * </pre>
 */
public final class Endorsement {
    private static final int SIGNED_BYTES = PublicKey.BYTES + 1 + 2 * Long.BYTES + Hmac.TAG_BYTES;

    private final PublicKey endorser;
    private final boolean granted;
    private final Mark mark;

    private Endorsement(Reader in) {
        endorser = new PublicKey(in.raw(PublicKey.BYTES));
        granted = in.u8() == 1;
        mark = Mark.read(in);
    }

    static byte[] sign(SigningKey key, byte[] request, boolean granted, Mark mark) {
        Buffer out = mark.write(new Buffer().raw(key.publicKey().bytes()).u8(granted ? 1 : 0));
        return out.raw(key.sign(Purpose.ENDORSEMENT, signed(request, out.array())))
                .toArray();
    }

    /** The endorsement, or null unless one of {@code endorsers} made it in answer to {@code request}. */
    public static @Nullable Endorsement check(byte[] request, byte[] bytes, List<PublicKey> endorsers) {
        if (bytes.length < SIGNED_BYTES) {
            return null;
        }
        var endorsement = new Endorsement(new Reader(bytes));
        byte[] signature = Arrays.copyOfRange(bytes, SIGNED_BYTES, bytes.length);
        // Stops the host from answering for the counter, or running an endorser of its own.
        return endorsers.contains(endorsement.endorser)
                        && endorsement.endorser.signed(Purpose.ENDORSEMENT, signed(request, bytes), signature)
                ? endorsement
                : null;
    }

    private static byte[] signed(byte[] request, byte[] endorsement) {
        return new Buffer().sized(request).raw(endorsement, 0, SIGNED_BYTES).toArray();
    }

    public PublicKey endorser() {
        return endorser;
    }

    /** False if the request's era is no longer current. */
    public boolean granted() {
        return granted;
    }

    public Mark mark() {
        return mark;
    }
}
