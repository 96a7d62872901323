package io.tallystick.protocol.crypto;

import io.tallystick.protocol.bytes.MalformedException;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** AES-256-GCM with a fixed nonce, which is safe only because each key encrypts one message. */
public final class OneUseCipher {
    private static final int TAG_BITS = 128;
    private static final int NONCE_BYTES = 12;

    private OneUseCipher() {}

    public static byte[] encrypt(byte[] freshKey, byte[] message) {
        return run(Cipher.ENCRYPT_MODE, freshKey, message);
    }

    /** Throws a {@link MalformedException} unless it was encrypted under this key, and is unchanged. */
    public static byte[] decrypt(byte[] key, byte[] encrypted) {
        // JDK 11 and 17 fail in other ways on less than a tag.
        return run(
                Cipher.DECRYPT_MODE, key, Arrays.copyOf(encrypted, Math.max(encrypted.length, TAG_BITS / Byte.SIZE)));
    }

    private static byte[] run(int mode, byte[] key, byte[] input) {
        try {
            Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
            cipher.init(mode, new SecretKeySpec(key, "AES"), new GCMParameterSpec(TAG_BITS, new byte[NONCE_BYTES]));
            return cipher.doFinal(input);
        } catch (AEADBadTagException e) {
            throw new MalformedException("it was changed, or encrypted for someone else");
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("every JDK has AES-GCM", e);
        }
    }
}
