package io.tallystick.protocol.cluster;

import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.Lines;
import io.tallystick.protocol.crypto.Keys;
import io.tallystick.protocol.crypto.SigningKey;

/** The contents of a {@code client.conf}: a client's private key, how to reach the store, and the cluster file. */
public final class ClientConfig {
    private static final String FORMAT = "tallystick-client";
    private static final int FORMAT_VERSION = 1;

    private final SigningKey key;
    private final Contact contact;
    private final ClusterFile cluster;

    public ClientConfig(SigningKey key, Contact contact, ClusterFile cluster) {
        this.key = key;
        this.contact = contact;
        this.cluster = cluster;
    }

    public static ClientConfig parse(String text) {
        var lines = new Lines(text);
        lines.header(FORMAT, FORMAT_VERSION);
        var key = new SigningKey(lines.hex(lines.take("key"), Keys.BYTES));
        return new ClientConfig(key, Contact.parse(lines), ClusterFile.parse(lines));
    }

    /** The file's text, private key included. */
    public String revealText() {
        return FORMAT + " " + FORMAT_VERSION + "\nkey " + Bytes.hex(key.revealSeed()) + "\n" + contact.text() + "\n"
                + cluster.text();
    }

    public SigningKey key() {
        return key;
    }

    public Contact contact() {
        return contact;
    }

    public ClusterFile cluster() {
        return cluster;
    }
}
