package io.tallystick.protocol.crypto;

import io.tallystick.protocol.bytes.MalformedException;
import java.security.SecureRandom;
import org.bouncycastle.math.ec.rfc7748.X25519;

/** One side of an X25519 exchange, used for one channel and then forgotten. */
public final class KeyExchange {
    public static final int SHARE_BYTES = 32;

    private final byte[] secret = new byte[X25519.SCALAR_SIZE];

    public KeyExchange(SecureRandom random) {
        X25519.generatePrivateKey(random, secret);
    }

    public byte[] share() {
        byte[] share = new byte[SHARE_BYTES];
        X25519.generatePublicKey(secret, 0, share, 0);
        return share;
    }

    public byte[] agree(byte[] peerShare) {
        byte[] shared = new byte[SHARE_BYTES];
        if (!X25519.calculateAgreement(secret, 0, peerShare, 0, shared, 0)) {
            throw new MalformedException("the key share has small order, so anyone could compute the key");
        }
        return shared;
    }
}
