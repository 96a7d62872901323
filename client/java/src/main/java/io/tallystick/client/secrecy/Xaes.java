package io.tallystick.client.secrecy;

import java.security.GeneralSecurityException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * XAES-256-GCM (c2sp.org/XAES-256-GCM): AES-256-GCM under a key that is derived from half of a 24-byte nonce. Nonces
 * that long can be drawn at random, by any number of clients, with no count kept and no limit worth stating. Not
 * thread-safe.
 */
final class Xaes {
    static final int NONCE_BYTES = 24;
    static final int TAG_BYTES = 16;

    private static final int BLOCK_BYTES = 16;
    private static final int HALF = NONCE_BYTES / 2;

    private final Cipher derivation;
    private final Cipher gcm;

    /** CMAC's first subkey. */
    private final byte[] mask = new byte[BLOCK_BYTES];

    Xaes(byte[] key) throws GeneralSecurityException {
        derivation = blockCipher(key);
        gcm = Cipher.getInstance("AES/GCM/NoPadding");
        byte[] zeros = derivation.doFinal(new byte[BLOCK_BYTES]);
        for (int i = 0; i < BLOCK_BYTES; i++) {
            mask[i] =
                    (byte) (zeros[i] << 1 ^ (i + 1 < BLOCK_BYTES ? (zeros[i + 1] & 0xff) >>> 7 : zeros[0] >> 7 & 0x87));
        }
    }

    @SuppressWarnings("InsecureCryptoUsage") // Single blocks, as a key derivation function.
    private static Cipher blockCipher(byte[] key) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/ECB/NoPadding");
        cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(key, "AES"));
        return cipher;
    }

    /** A cipher that is ready for the one message with this nonce. */
    Cipher start(int mode, byte[] bytes, int nonceAt) throws GeneralSecurityException {
        byte[] blocks = new byte[2 * BLOCK_BYTES];
        for (int at = 0; at < blocks.length; at += BLOCK_BYTES) {
            blocks[at + 1] = (byte) (1 + at / BLOCK_BYTES);
            blocks[at + 2] = 'X';
            System.arraycopy(bytes, nonceAt, blocks, at + BLOCK_BYTES - HALF, HALF);
            for (int i = 0; i < BLOCK_BYTES; i++) {
                blocks[at + i] ^= mask[i];
            }
        }
        gcm.init(
                mode,
                new SecretKeySpec(derivation.doFinal(blocks), "AES"),
                new GCMParameterSpec(TAG_BYTES * Byte.SIZE, bytes, nonceAt + HALF, HALF));
        return gcm;
    }
}
