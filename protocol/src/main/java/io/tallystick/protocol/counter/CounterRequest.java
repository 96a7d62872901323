package io.tallystick.protocol.counter;

import io.tallystick.protocol.LogHead;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.crypto.Hmac;
import org.jspecify.annotations.Nullable;

/**
 * A verifier's question to the endorsers, under a key that only the cluster's verifiers and endorsers have.
 *
 * <pre>
 * kind:u8 | shard:i32 | era:i64 | nonce:16 | position:16 | log tag:32 | first set | tag:32
 * </pre>
 *
 * The first {@link EndorserSet} names the verifier's generation, since all of a cluster's generations have the same key.
 */
public final class CounterRequest {
    /** Asks that the era be promised to this verifier alone. */
    public static final int PROMISE = 1;
    /** Asks that the log head be stored, if the era is still current. */
    public static final int ADVANCE = 2;
    /** Asks for the stored log head, and changes nothing. A backup is checked against it. */
    public static final int READ = 3;

    public static final int NONCE_BYTES = 16;

    public final int kind;
    public final int shard;
    public final long era;
    public final byte[] nonce;
    public final LogHead logHead;

    /** Not parsed until it is needed: the counter's log may hold requests of a release that put no set here. */
    private final byte[] rest;

    private CounterRequest(Reader in) {
        kind = in.u8();
        shard = in.i32();
        era = in.i64();
        nonce = in.raw(NONCE_BYTES);
        logHead = LogHead.read(in);
        rest = in.raw(in.remaining());
    }

    public static byte[] authenticate(
            Hmac key, EndorserSet first, int kind, int shard, long era, byte[] nonce, LogHead logHead) {
        Buffer out = logHead.write(new Buffer().u8(kind).i32(shard).i64(era).raw(nonce));
        first.write(out);
        return out.raw(key.add(out.toArray()).tag()).toArray();
    }

    /** The request, or null unless a verifier made it. */
    public static @Nullable CounterRequest check(Hmac key, byte[] bytes) {
        // Stops the host from moving the counter past the log, or fencing a verifier, by itself.
        return key.endsWithTag(bytes) ? unchecked(bytes) : null;
    }

    /** The first set of the generation that asks. Only a request that was checked is sure to have one. */
    public EndorserSet firstSet() {
        return EndorserSet.read(new Reader(rest));
    }

    /** For the host, which has no key and only routes the request. */
    public static CounterRequest unchecked(byte[] bytes) {
        return new CounterRequest(new Reader(bytes));
    }
}
