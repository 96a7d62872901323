package io.tallystick.protocol.channel;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.commit.Voucher;
import io.tallystick.protocol.crypto.Sha256;

/**
 * What a client redeems for the receipt of a transaction. The first byte tells it from a {@link Statement}.
 *
 * <pre>
 * 0:u8 | plan's digest:32 | voucher of the commit
 * </pre>
 */
public final class TransactionClaim {
    public final byte[] planDigest;
    public final Voucher commit;

    public TransactionClaim(byte[] claim) {
        var in = new Reader(claim);
        in.u8();
        planDigest = in.raw(Sha256.BYTES);
        commit = new Voucher(in);
    }

    public static boolean isOne(byte[] claim) {
        return claim.length > 0 && claim[0] == 0;
    }

    public static byte[] of(byte[] planDigest, Voucher commit) {
        return new Buffer().u8(0).raw(planDigest).raw(commit.bytes()).toArray();
    }
}
