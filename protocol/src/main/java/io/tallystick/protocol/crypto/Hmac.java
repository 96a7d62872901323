package io.tallystick.protocol.crypto;

import io.tallystick.protocol.bytes.Bytes;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** HMAC-SHA256 under one key, which serves one purpose. Not thread-safe. */
public final class Hmac {
    public static final int TAG_BYTES = 32;

    private final Mac mac;
    private final byte[] word = new byte[Long.BYTES];

    public Hmac(byte[] key) {
        try {
            mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(key, "HmacSHA256"));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("every JDK has HMAC-SHA256", e);
        }
    }

    public Hmac add(byte[] bytes) {
        return add(bytes, 0, bytes.length);
    }

    public Hmac add(byte[] bytes, int from, int length) {
        mac.update(bytes, from, length);
        return this;
    }

    public Hmac addI64(long value) {
        Bytes.putI64(word, 0, value);
        return add(word);
    }

    /** Returns the tag of what was added, and starts afresh. */
    public byte[] tag() {
        return mac.doFinal();
    }

    /** Compares the tag of what was added with {@code claimed} in constant time, and starts afresh. */
    public boolean matches(byte[] claimed) {
        return MessageDigest.isEqual(tag(), claimed);
    }

    /** Whether the message ends with the tag of what was added and the rest of the message. Starts afresh. */
    public boolean endsWithTag(byte[] message) {
        int end = Math.max(0, message.length - TAG_BYTES);
        return add(message, 0, end).matches(Arrays.copyOfRange(message, end, message.length));
    }
}
