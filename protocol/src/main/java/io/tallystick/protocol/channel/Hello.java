package io.tallystick.protocol.channel;

import io.tallystick.protocol.Position;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.Topology;
import io.tallystick.protocol.crypto.KeyExchange;
import io.tallystick.protocol.crypto.PublicKey;
import io.tallystick.protocol.crypto.Purpose;
import io.tallystick.protocol.crypto.SigningKey;
import java.util.Arrays;

/**
 * A client's half of the key exchange.
 *
 * <pre>
 * kind:u8 | protocol:u16 | cluster id:16 | shard:i32 | cluster file version:i32 | highest final position:16
 *         | client key:32 | instance:16 | attempt:i64 | key share:32 | signature:64
 * </pre>
 *
 * The instance is a random name for one running client, which may have only one channel to a shard at a time. Its
 * attempts are numbered, so that the host can tell a reconnection from an old hello sent again.
 */
public final class Hello {
    /** A later protocol may have a longer hello, and should be told so rather than cut off. */
    public static final int MAX_BYTES = 1024;

    public static final int INSTANCE_BYTES = 16;

    private static final int FIRST_PROTOCOL = 1;
    /** Adds the names of earlier generations to the welcome, times to frames, and more kinds of request. */
    private static final int PROTOCOL = 2;

    private final int protocol;
    private final byte[] message;
    private final byte[] clusterId;
    private final int shard;
    private final int clusterVersion;
    private final PublicKey client;
    private final byte[] instance;
    private final long attempt;
    private final byte[] share;

    /** Parses a hello, without checking its signature. */
    public Hello(byte[] message) {
        this.message = message;
        Reader in = Message.open(message, Message.HELLO);
        protocol = in.u16();
        if (protocol < FIRST_PROTOCOL || protocol > PROTOCOL) {
            throw new MalformedException("the client speaks protocol " + protocol + " and the server " + PROTOCOL);
        }
        clusterId = in.raw(Topology.ID_BYTES);
        shard = in.i32();
        clusterVersion = in.i32();
        Position.read(in);
        client = new PublicKey(in.raw(PublicKey.BYTES));
        instance = in.raw(INSTANCE_BYTES);
        attempt = in.i64();
        share = in.raw(KeyExchange.SHARE_BYTES);
        in.skip(SigningKey.SIGNATURE_BYTES);
        in.expectEnd();
    }

    public static byte[] sign(
            SigningKey client,
            byte[] instance,
            long attempt,
            ClusterFile cluster,
            int shard,
            Position known,
            byte[] share) {
        var out = new Buffer()
                .u8(Message.HELLO)
                .u16(PROTOCOL)
                .raw(cluster.topology().clusterId());
        known.write(out.i32(shard).i32(cluster.version()))
                .raw(client.publicKey().bytes())
                .raw(instance)
                .i64(attempt)
                .raw(share);
        return Message.sign(new byte[0], out, client, Purpose.HELLO);
    }

    /** Whether the welcome is to name the lineage's generations. A client of the first protocol could not parse that. */
    boolean takesNames() {
        return protocol > FIRST_PROTOCOL;
    }

    public boolean isSignedByItsClient() {
        return Message.isSigned(new byte[0], message, client, Purpose.HELLO);
    }

    public boolean isFor(Topology topology) {
        return Arrays.equals(clusterId, topology.clusterId());
    }

    public int shard() {
        return shard;
    }

    /** The version of the cluster file that the client has. */
    public int clusterVersion() {
        return clusterVersion;
    }

    public PublicKey client() {
        return client;
    }

    /** Names the running client. The key is part of the name, so no client can pass for another. */
    public String sender() {
        return client + "/" + Bytes.hex(instance);
    }

    public long attempt() {
        return attempt;
    }

    public byte[] share() {
        return share;
    }
}
