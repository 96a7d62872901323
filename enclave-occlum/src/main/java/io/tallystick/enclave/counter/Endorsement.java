package io.tallystick.enclave.counter;

import io.tallystick.protocol.Mark;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.crypto.Hmac;
import io.tallystick.protocol.crypto.PublicKey;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An endorser's answer. Its tag also covers the request, nonce included. A signature would hold against nobody more:
 * only verifiers and endorsers have the key, and each of them has the secret that every shard's keys come from.
 *
 * <pre>
 * endorser's public key:32 | granted:u8 | position:16 | log tag:32 | tag:32
 * </pre>
 */
public final class Endorsement {
    private static final int TAGGED_BYTES = PublicKey.BYTES + 1 + 2 * Long.BYTES + Hmac.TAG_BYTES;

    private final PublicKey endorser;
    private final boolean granted;
    private final Mark mark;

    private Endorsement(Reader in) {
        endorser = new PublicKey(in.raw(PublicKey.BYTES));
        granted = in.u8() == 1;
        mark = Mark.read(in);
    }

    static byte[] seal(Hmac key, PublicKey endorser, byte[] request, boolean granted, Mark mark) {
        Buffer out = mark.write(
                new Buffer(TAGGED_BYTES + Hmac.TAG_BYTES).raw(endorser.bytes()).u8(granted ? 1 : 0));
        return out.raw(key.add(out.array(), 0, TAGGED_BYTES).add(request).tag()).toArray();
    }

    /** The endorsement, or null unless one of {@code endorsers} made it in answer to {@code request}. */
    public static @Nullable Endorsement check(Hmac key, byte[] request, byte[] bytes, List<PublicKey> endorsers) {
        // Stops the host from answering for the counter.
        if (bytes.length < TAGGED_BYTES
                || !key.add(bytes, 0, TAGGED_BYTES)
                        .add(request)
                        .matches(Arrays.copyOfRange(bytes, TAGGED_BYTES, bytes.length))) {
            return null;
        }
        var endorsement = new Endorsement(new Reader(bytes));
        // Stops the host from starting another endorser, whose memory is empty.
        return endorsers.contains(endorsement.endorser) ? endorsement : null;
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
