package io.tallystick.protocol.crypto;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.SecureRandom;
import org.bouncycastle.crypto.digests.SHA256Digest;
import org.bouncycastle.crypto.generators.HKDFBytesGenerator;
import org.bouncycastle.crypto.params.HKDFParameters;

/** Makes key material, at random or from other key material. */
public final class Keys {
    public static final int BYTES = 32;

    private Keys() {}

    public static byte[] random(SecureRandom random, int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }

    /** HKDF-SHA256. Keys for different purposes or salts are unrelated. */
    public static byte[] derive(byte[] secret, byte[] salt, String purpose) {
        var hkdf = new HKDFBytesGenerator(new SHA256Digest());
        hkdf.init(new HKDFParameters(secret, salt, ("tallystick " + purpose).getBytes(UTF_8)));
        byte[] key = new byte[BYTES];
        hkdf.generateBytes(key, 0, BYTES);
        return key;
    }
}
