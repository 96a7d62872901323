package io.tallystick.protocol.counter;

import io.tallystick.protocol.LogHead;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.crypto.Hmac;
import io.tallystick.protocol.crypto.PublicKey;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An endorser's answer. Its tag also covers the request, nonce included. A signature would hold against nobody more:
 * only verifiers and endorsers have the key, and each of them has the secret that every shard's keys come from.
 *
 * <pre>
 * endorser's public key:32 | granted:u8 | position:16 | log tag:32 | set:bytes | tag:32
 * </pre>
 *
 * The set is the {@link EndorserSet} that the endorser has joined, or no bytes if it has joined none.
 */
public final class Endorsement {
    private final PublicKey endorser;
    private final boolean granted;
    private final LogHead logHead;
    private final @Nullable EndorserSet joined;

    private Endorsement(Reader in) {
        endorser = new PublicKey(in.raw(PublicKey.BYTES));
        granted = in.u8() == 1;
        logHead = LogHead.read(in);
        joined = EndorserSet.readOptional(in);
    }

    public static byte[] authenticate(
            Hmac key,
            PublicKey endorser,
            @Nullable EndorserSet joined,
            byte[] request,
            boolean granted,
            LogHead logHead) {
        Buffer out = logHead.write(new Buffer().raw(endorser.bytes()).u8(granted ? 1 : 0));
        EndorserSet.writeOptional(joined, out);
        return out.raw(key.add(request).add(out.array(), 0, out.size()).tag()).toArray();
    }

    /** The endorsement, or null unless an endorser made it in answer to {@code request}. */
    public static @Nullable Endorsement check(Hmac key, byte[] request, byte[] bytes) {
        // Stops the host from answering for the counter.
        return key.add(request).endsWithTag(bytes) ? unchecked(bytes) : null;
    }

    /** For the host, which has no key and only decides whether to wait for more answers. */
    public static Endorsement unchecked(byte[] bytes) {
        return new Endorsement(new Reader(bytes));
    }

    public PublicKey endorser() {
        return endorser;
    }

    /** False if the request's era is no longer current. */
    public boolean granted() {
        return granted;
    }

    public LogHead logHead() {
        return logHead;
    }

    /** The set that it answers for, given the generation's first. */
    public EndorserSet set(EndorserSet first) {
        return Objects.requireNonNullElse(joined, first);
    }

    public int setNumber() {
        return joined == null ? 0 : joined.number();
    }
}
