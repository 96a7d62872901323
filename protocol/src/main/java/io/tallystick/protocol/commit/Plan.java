package io.tallystick.protocol.commit;

import io.tallystick.protocol.Limits;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.crypto.Sha256;
import java.util.Arrays;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The shards of a transaction in rising order, each with the digest of its part. The last is the decider.
 *
 * <pre>
 * nonce:16 | count:u16 | (shard:u16 | part's digest:32)*
 * </pre>
 */
public final class Plan {
    public static final int NONCE_BYTES = 16;

    private final byte[] nonce;
    private final SortedMap<Integer, byte[]> digests;

    public Plan(byte[] nonce, SortedMap<Integer, byte[]> digests) {
        if (digests.isEmpty() || digests.firstKey() < 0 || digests.lastKey() >= Limits.SHARDS) {
            throw new MalformedException("a transaction has no part, or one on a shard that cannot exist");
        }
        this.nonce = nonce;
        this.digests = digests;
    }

    static Plan read(Reader in) {
        byte[] nonce = in.raw(NONCE_BYTES);
        var digests = new TreeMap<Integer, byte[]>();
        for (int left = in.u16(); left > 0; left--) {
            digests.put(in.u16(), in.raw(Sha256.BYTES));
        }
        return new Plan(nonce, digests);
    }

    Buffer write(Buffer out) {
        out.raw(nonce).u16(digests.size());
        digests.forEach((shard, digest) -> out.u16(shard).raw(digest));
        return out;
    }

    public byte[] digest() {
        return Sha256.of(write(new Buffer()).toArray());
    }

    public byte[] nonce() {
        return nonce.clone();
    }

    public int decider() {
        return digests.lastKey();
    }

    /** The shards that must vote, in rising order. */
    public int[] voters() {
        return digests.headMap(decider()).keySet().stream()
                .mapToInt(Integer::intValue)
                .toArray();
    }

    public boolean hasPart(int shard, byte[] digest) {
        return Arrays.equals(digests.get(shard), digest);
    }
}
