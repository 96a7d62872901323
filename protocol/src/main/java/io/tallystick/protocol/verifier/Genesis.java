package io.tallystick.protocol.verifier;

import io.tallystick.protocol.LogHead;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.crypto.Sha256;

/** The owner's leave to begin a shard's history in a generation: from nothing, or from an earlier generation's state. */
public final class Genesis {
    private Genesis() {}

    /**
     * What the owner signs.
     *
     * @param counterRequest the verifier's request for an incarnation, whose nonce makes the signature good for one start
     * @param cluster the first cluster file of the generation
     * @param from the end of the history that the generation goes on from
     */
    public static byte[] statement(byte[] counterRequest, ClusterFile cluster, LogHead from) {
        return from.write(new Buffer().sized(counterRequest).raw(Sha256.of(cluster.bytes())))
                .toArray();
    }
}
