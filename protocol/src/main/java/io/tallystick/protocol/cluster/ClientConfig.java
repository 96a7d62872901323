package io.tallystick.protocol.cluster;

import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.Lines;
import io.tallystick.protocol.crypto.Keys;
import io.tallystick.protocol.crypto.SigningKey;
import java.util.List;

/**
 * The contents of a {@code client.conf}: a client's private key, where to find the server, and the cluster file. The
 * address is only a hint, since whoever answers there must prove that it holds a shard's key.
 */
public final class ClientConfig {
    private static final String FORMAT = "tallystick-client";
    private static final int FORMAT_VERSION = 1;

    private final SigningKey key;
    private final String host;
    private final int port;
    private final ClusterFile cluster;

    public ClientConfig(SigningKey key, String host, int port, ClusterFile cluster) {
        this.key = key;
        this.host = host;
        this.port = port;
        this.cluster = cluster;
    }

    public static ClientConfig parse(String text) {
        var lines = new Lines(text);
        lines.header(FORMAT, FORMAT_VERSION);
        var key = new SigningKey(lines.hex(lines.take("key"), Keys.BYTES));
        List<String> address = lines.fields("address", 2);
        int port = lines.number(address.get(1));
        if (port > 0xffff) {
            throw lines.error("a port is at most 65535");
        }
        return new ClientConfig(key, address.get(0), port, ClusterFile.parse(lines));
    }

    /** The file's text, private key included. */
    public String revealText() {
        return FORMAT + " " + FORMAT_VERSION + "\nkey " + Bytes.hex(key.revealSeed()) + "\naddress " + host + " " + port
                + "\n\n" + cluster.text();
    }

    public SigningKey key() {
        return key;
    }

    public String host() {
        return host;
    }

    public int port() {
        return port;
    }

    public ClusterFile cluster() {
        return cluster;
    }
}
