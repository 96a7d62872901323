package io.tallystick.protocol.crypto;

import java.security.SecureRandom;
import org.bouncycastle.math.ec.rfc8032.Ed25519;

/** An Ed25519 private key. */
public final class SigningKey {
    public static final int SIGNATURE_BYTES = 64;

    private final byte[] seed;
    private final byte[] publicKey = new byte[PublicKey.BYTES];

    public SigningKey(byte[] seed) {
        this.seed = seed.clone();
        Ed25519.generatePublicKey(seed, 0, publicKey, 0);
    }

    public static SigningKey generate(SecureRandom random) {
        return new SigningKey(Keys.random(random, Keys.BYTES));
    }

    public PublicKey publicKey() {
        return new PublicKey(publicKey);
    }

    public byte[] sign(Purpose purpose, byte[] message) {
        byte[] bound = purpose.bind(message);
        byte[] signature = new byte[SIGNATURE_BYTES];
        Ed25519.sign(seed, 0, publicKey, 0, bound, 0, bound.length, signature, 0);
        return signature;
    }

    /** The secret itself, for writing to the one file that keeps it. */
    public byte[] revealSeed() {
        return seed.clone();
    }
}
