package io.tallystick.protocol.enclave;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.protocol.bytes.Lines;
import io.tallystick.protocol.cluster.ClusterSecret;

/**
 * All that a trusted side without a disk is given: the secret, which names its owner and cluster, and how many shards
 * its endorser must keep.
 *
 * <pre>
 * tallystick-charter 1
 * shards N
 * the secret's lines
 * </pre>
 */
public final class Charter {
    private static final String FORMAT = "tallystick-charter";
    private static final int FORMAT_VERSION = 1;

    public final ClusterSecret secret;
    public final int shards;

    public Charter(ClusterSecret secret, int shards) {
        this.secret = secret;
        this.shards = shards;
    }

    public static Charter parse(byte[] bytes) {
        var lines = new Lines(new String(bytes, UTF_8));
        lines.header(FORMAT, FORMAT_VERSION);
        int shards = lines.number(lines.take("shards"));
        return new Charter(ClusterSecret.parse(lines), shards);
    }

    /** The secret included. */
    public byte[] revealBytes() {
        return (FORMAT + " " + FORMAT_VERSION + "\nshards " + shards + "\n" + secret.revealText()).getBytes(UTF_8);
    }
}
