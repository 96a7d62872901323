package io.tallystick.protocol.cluster;

import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.Lines;
import io.tallystick.protocol.crypto.Keys;
import io.tallystick.protocol.crypto.SigningKey;
import java.util.Optional;

/** The contents of a {@code client.conf}: a client's private key, how to reach the store, and the cluster file. */
public final class ClientConfig {
    private static final String FORMAT = "tallystick-client";
    private static final int FORMAT_VERSION = 1;

    private final SigningKey key;
    private final Contact contact;
    private final ClusterFile cluster;
    private final Optional<DataKeyName> dataKey;

    public ClientConfig(SigningKey key, Contact contact, ClusterFile cluster) {
        this(key, Optional.empty(), contact, cluster);
    }

    private ClientConfig(SigningKey key, Optional<DataKeyName> dataKey, Contact contact, ClusterFile cluster) {
        this.dataKey = dataKey;
        this.key = key;
        this.contact = contact;
        this.cluster = cluster;
    }

    public static ClientConfig parse(String text) {
        var lines = new Lines(text);
        lines.header(FORMAT, FORMAT_VERSION);
        var key = new SigningKey(lines.hex(lines.take("key"), Keys.BYTES));
        return new ClientConfig(key, DataKeyName.parse(lines), Contact.parse(lines), ClusterFile.parse(lines));
    }

    /** The same client, with news of the store. */
    public ClientConfig with(Contact newContact, ClusterFile newCluster) {
        return new ClientConfig(key, dataKey, newContact, newCluster);
    }

    public ClientConfig with(DataKeyName name) {
        return new ClientConfig(key, Optional.of(name), contact, cluster);
    }

    public Optional<DataKeyName> dataKey() {
        return dataKey;
    }

    /** The file's text, private key included. */
    public String revealText() {
        return FORMAT + " " + FORMAT_VERSION + "\nkey " + Bytes.hex(key.revealSeed()) + "\n"
                + dataKey.map(DataKeyName::text).orElse("") + contact.text() + "\n" + cluster.text();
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
