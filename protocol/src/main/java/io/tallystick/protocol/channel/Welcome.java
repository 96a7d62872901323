package io.tallystick.protocol.channel;

import static io.tallystick.protocol.IntegrityException.check;

import io.tallystick.protocol.Lineage;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.Topology;
import io.tallystick.protocol.crypto.KeyExchange;
import io.tallystick.protocol.crypto.PublicKey;
import io.tallystick.protocol.crypto.Purpose;
import io.tallystick.protocol.crypto.Sha256;
import io.tallystick.protocol.crypto.SigningKey;
import java.util.Arrays;

/**
 * A verifier's half of the key exchange. Its signature also covers the hello, so it is fresh, and names the cluster and
 * shard. The lineage ends at the verifier's position.
 *
 * <pre>
 * kind:u8 | accepted:u8 | cluster file version:i32 | generation:i32 | topology's hash:32 | key share:32
 * | lineage | names | signature:64
 * </pre>
 *
 * The names are those of the lineage's earlier generations, and are left out for a client of the first protocol.
 */
public final class Welcome {
    private final boolean accepted;
    private final int clusterVersion;
    private final int generation;
    private final byte[] topologyHash;
    private final byte[] share;
    private final Lineage lineage;

    /** Parses the answer to {@code hello}, and throws unless the holder of {@code shardKey} made it. */
    public Welcome(byte[] hello, byte[] message, PublicKey shardKey) {
        Reader in = Message.open(message, Message.WELCOME);
        accepted = in.u8() == 1;
        clusterVersion = in.i32();
        generation = in.i32();
        topologyHash = in.raw(Sha256.BYTES);
        share = in.raw(KeyExchange.SHARE_BYTES);
        lineage = Lineage.read(in);
        lineage.readNames(in);
        lineage.name(generation, topologyHash);
        in.skip(SigningKey.SIGNATURE_BYTES);
        in.expectEnd();
        // Stops the host from standing in for the verifier, or passing the client on to another shard's.
        check(Message.isSigned(hello, message, shardKey, Purpose.WELCOME), Violation.FORGED_REPLY);
    }

    public static byte[] sign(
            SigningKey shardKey, byte[] hello, boolean accepted, ClusterFile cluster, byte[] share, Lineage lineage) {
        var out = new Buffer()
                .u8(Message.WELCOME)
                .u8(accepted ? 1 : 0)
                .i32(cluster.version())
                .i32(cluster.topology().generation())
                .raw(cluster.topology().hash())
                .raw(share);
        lineage.write(out);
        if (new Hello(hello).takesNames()) {
            lineage.writeNames(out);
        }
        return Message.sign(hello, out, shardKey, Purpose.WELCOME);
    }

    /** False if the cluster file does not list the client. */
    public boolean accepted() {
        return accepted;
    }

    public int clusterVersion() {
        return clusterVersion;
    }

    /** Whether the verifier runs in this generation, or in one that the owner began later. */
    public boolean isOfOrAfter(Topology topology) {
        return Arrays.equals(topologyHash, topology.hash()) || generation > topology.generation();
    }

    /** Names the generation that the verifier runs in. */
    public byte[] topologyHash() {
        return topologyHash;
    }

    public byte[] share() {
        return share;
    }

    public Lineage lineage() {
        return lineage;
    }
}
