package io.tallystick.enclave.verifier;

import io.tallystick.protocol.Lineage;
import io.tallystick.protocol.Position;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.channel.Statement;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.protocol.cluster.Topology;
import io.tallystick.protocol.crypto.Hmac;
import io.tallystick.protocol.crypto.Purpose;
import io.tallystick.protocol.crypto.SigningKey;
import io.tallystick.protocol.request.Status;

/**
 * Signs receipts. A result is not final when it is given, so it comes with a voucher, which its client later trades for
 * the signature. The verifier thus keeps nothing in between, and a later incarnation can sign for an earlier one's write.
 *
 * <pre>
 * voucher := epoch:i64 | tag:32
 * claim   := {@link Statement} | voucher
 * </pre>
 */
final class Notary {
    private static final byte[] REFUSED = new byte[0];

    private final Hmac voucherKey;
    private final SigningKey shardKey;
    private final Topology topology;
    private final int shard;

    Notary(ClusterSecret secret, Topology topology, int shard) {
        // Each generation has its own key, since two restores of one backup have the same eras.
        this.voucherKey = secret.voucherKey(topology, shard);
        this.shardKey = secret.shardKey(shard);
        this.topology = topology;
        this.shard = shard;
    }

    /** The voucher for a request's result, or no bytes if a receipt could say nothing of it. */
    byte[] vouch(Reader request, Reader result, Position position, long epoch) {
        Status status = Status.of(result.u8());
        result.skip(Integer.BYTES);
        Statement statement = Statement.of(topology, shard, position, request, status, result);
        if (statement == null) {
            return REFUSED;
        }
        byte[] tag = voucherKey.add(statement.bytes()).addI64(epoch).tag();
        return new Buffer().i64(epoch).raw(tag).toArray();
    }

    /** The signature, or no bytes. An authorised client may send anything, so nothing here is an alarm. */
    byte[] sign(byte[] claim, long era, long certifiedEpoch, Lineage lineage) {
        // Stops a client from having words of its own signed.
        if (!voucherKey.endsWithTag(claim)) {
            return REFUSED;
        }
        var in = new Reader(claim);
        Statement statement = Statement.read(in);
        // Stops a provisional result from being signed. Of an earlier incarnation's, only what was replayed is known to
        // be true.
        boolean isFinal = statement.position.era() == era
                ? in.i64() <= certifiedEpoch
                : statement.isLogged() && lineage.contains(statement.position);
        return isFinal ? shardKey.sign(Purpose.RECEIPT, statement.bytes()) : REFUSED;
    }
}
