package io.tallystick.protocol.enclave;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.protocol.cluster.Topology;
import io.tallystick.protocol.crypto.KeyExchange;
import io.tallystick.protocol.crypto.Keys;
import io.tallystick.protocol.crypto.OneUseCipher;
import io.tallystick.protocol.crypto.PublicKey;
import io.tallystick.protocol.crypto.Purpose;
import io.tallystick.protocol.crypto.Sha256;
import io.tallystick.protocol.crypto.SigningKey;
import java.security.SecureRandom;
import java.util.Arrays;

/**
 * The owner's question to an enclave, and the exchange that follows it. The enclave answers with a fresh key share and a
 * quote over both. Only if the quote passes does the owner send the secret, encrypted to that share.
 *
 * <pre>
 * challenge := cluster id:16 | owner's public key:32 | nonce:32
 * wrapped   := owner's key share:32 | charter under AES-GCM:bytes | owner's signature over all of it:64
 * </pre>
 */
public final class Challenge {
    public static final int REPORT_DATA_BYTES = 64;

    private static final int NONCE_BYTES = 32;

    private final byte[] bytes;
    private final byte[] clusterId;
    private final PublicKey owner;

    public Challenge(byte[] bytes) {
        var in = new Reader(bytes);
        this.bytes = bytes.clone();
        this.clusterId = in.raw(Topology.ID_BYTES);
        this.owner = new PublicKey(in.raw(PublicKey.BYTES));
        in.skip(NONCE_BYTES);
        in.expectEnd();
    }

    public static Challenge fresh(byte[] clusterId, PublicKey owner, SecureRandom random) {
        return new Challenge(new Buffer()
                .raw(clusterId)
                .raw(owner.bytes())
                .raw(Keys.random(random, NONCE_BYTES))
                .toArray());
    }

    public byte[] bytes() {
        return bytes.clone();
    }

    public boolean isFor(ClusterSecret secret) {
        return secret.owner().equals(owner) && Arrays.equals(secret.clusterId(), clusterId);
    }

    /** A hash that includes the enclave's own share, so the host can never choose what is quoted. */
    public byte[] reportData(byte[] enclaveShare) {
        return Arrays.copyOf(
                Sha256.of(new Buffer()
                        .text("tallystick enclave")
                        .raw(bytes)
                        .raw(enclaveShare)
                        .toArray()),
                REPORT_DATA_BYTES);
    }

    /** For the owner, once the quote over {@link #reportData} has passed. */
    public byte[] wrap(Charter charter, byte[] enclaveShare, SigningKey ownersKey, SecureRandom random) {
        var exchange = new KeyExchange(random);
        Buffer out = new Buffer()
                .raw(exchange.share())
                .sized(OneUseCipher.encrypt(key(exchange.agree(enclaveShare), enclaveShare), charter.revealBytes()));
        return out.raw(ownersKey.sign(Purpose.PROVISION, signed(enclaveShare, out.toArray())))
                .toArray();
    }

    public Charter unwrap(byte[] wrapped, KeyExchange enclaves) {
        var in = new Reader(wrapped);
        byte[] share = in.raw(KeyExchange.SHARE_BYTES);
        byte[] encrypted = in.sized();
        byte[] body = Arrays.copyOf(wrapped, in.position());
        // Stops anyone else from filling an enclave whose quotes will then name this owner.
        if (!owner.signed(Purpose.PROVISION, signed(enclaves.share(), body), in.raw(SigningKey.SIGNATURE_BYTES))) {
            throw new MalformedException("the owner has not signed that secret for this challenge");
        }
        Charter charter = Charter.parse(OneUseCipher.decrypt(key(enclaves.agree(share), enclaves.share()), encrypted));
        // Stops an impostor from signing, as itself, a secret that claims another owner or cluster.
        if (!isFor(charter.secret)) {
            throw new MalformedException("the secret is another owner's or cluster's than the challenge");
        }
        return charter;
    }

    private byte[] key(byte[] shared, byte[] enclaveShare) {
        return Keys.derive(shared, reportData(enclaveShare), "provisioning");
    }

    private byte[] signed(byte[] enclaveShare, byte[] body) {
        return new Buffer().raw(reportData(enclaveShare)).raw(body).toArray();
    }
}
