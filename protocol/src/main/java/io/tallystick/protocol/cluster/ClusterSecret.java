package io.tallystick.protocol.cluster;

import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.Lines;
import io.tallystick.protocol.crypto.Hmac;
import io.tallystick.protocol.crypto.Keys;
import io.tallystick.protocol.crypto.PageTags;
import io.tallystick.protocol.crypto.PublicKey;
import io.tallystick.protocol.crypto.SigningKey;
import java.security.SecureRandom;
import java.util.Arrays;

/** What the owner gives a verifier or endorser that it trusts: whom to obey, and the root of every shared key. */
public final class ClusterSecret {
    /** A field of the stored formats. A generation has only one secret, so it never varies. */
    public static final int KEY_ID = 0;

    private static final String FORMAT = "tallystick-secret";
    private static final int FORMAT_VERSION = 1;

    private final byte[] clusterId;
    private final PublicKey owner;
    private final byte[] secret;

    private ClusterSecret(byte[] clusterId, PublicKey owner, byte[] secret) {
        this.clusterId = clusterId;
        this.owner = owner;
        this.secret = secret;
    }

    public static ClusterSecret generate(PublicKey owner, SecureRandom random) {
        return new ClusterSecret(Keys.random(random, Topology.ID_BYTES), owner, Keys.random(random, Keys.BYTES));
    }

    /** Another secret for the same cluster, which tells nothing of this one. */
    public ClusterSecret successor(SecureRandom random) {
        return new ClusterSecret(clusterId, owner, Keys.random(random, Keys.BYTES));
    }

    public static ClusterSecret parse(String text) {
        return parse(new Lines(text));
    }

    public static ClusterSecret parse(Lines lines) {
        lines.header(FORMAT, FORMAT_VERSION);
        var parsed = new ClusterSecret(
                lines.hex(lines.take("cluster"), Topology.ID_BYTES),
                new PublicKey(lines.hex(lines.take("owner"), PublicKey.BYTES)),
                lines.hex(lines.take("secret"), Keys.BYTES));
        lines.expectEnd();
        return parsed;
    }

    /** The secret itself, for writing to the file that keeps it. */
    public String revealText() {
        return FORMAT + " " + FORMAT_VERSION + "\ncluster " + Bytes.hex(clusterId) + "\nowner " + owner + "\nsecret "
                + Bytes.hex(secret) + "\n";
    }

    public byte[] clusterId() {
        return clusterId.clone();
    }

    public PublicKey owner() {
        return owner;
    }

    /** Whether the file is for this cluster and from its owner. */
    public boolean recognizes(ClusterFile file) {
        return file.topology().owner().equals(owner)
                && Arrays.equals(file.topology().clusterId(), clusterId);
    }

    /** Whether the file is also of a generation that has this secret, and not an earlier or a later one. */
    public boolean isOf(ClusterFile file) {
        return recognizes(file)
                && shardKey(0).publicKey().equals(file.topology().shards().get(0));
    }

    public SigningKey shardKey(int shard) {
        return new SigningKey(derive("shard " + shard));
    }

    public Hmac logKey(int shard) {
        return new Hmac(derive("log " + shard));
    }

    public Hmac checkpointKey(int shard) {
        return new Hmac(derive("checkpoint " + shard));
    }

    /** The salt is random, and goes with a shard's history from checkpoint to checkpoint. */
    public PageTags pageTags(byte[] salt) {
        return new PageTags(derive("pages " + Bytes.hex(salt)));
    }

    public Hmac voucherKey(Topology topology, int shard) {
        return new Hmac(derive("voucher " + shard + " " + Bytes.hex(topology.hash())));
    }

    /** For what one shard's verifier tells another. */
    public Hmac commitKey(Topology topology) {
        return new Hmac(derive("commit " + Bytes.hex(topology.hash())));
    }

    public Hmac backupKey() {
        return new Hmac(derive("backup"));
    }

    /** Requests that name no generation were made under another key, so none of those is ever granted. */
    public Hmac counterKey() {
        return new Hmac(derive("counter 2"));
    }

    public Hmac endorsementKey() {
        return new Hmac(derive("endorsement"));
    }

    public Hmac handoverKey() {
        return new Hmac(derive("handover"));
    }

    private byte[] derive(String purpose) {
        return Keys.derive(secret, clusterId, purpose);
    }
}
