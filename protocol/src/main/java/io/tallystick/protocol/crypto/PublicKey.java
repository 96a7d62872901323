package io.tallystick.protocol.crypto;

import io.tallystick.protocol.bytes.Bytes;
import java.util.Arrays;
import org.bouncycastle.math.ec.rfc8032.Ed25519;
import org.jspecify.annotations.Nullable;

/** An Ed25519 public key. */
public final class PublicKey {
    public static final int BYTES = 32;

    private final byte[] bytes;

    public PublicKey(byte[] bytes) {
        this.bytes = bytes.clone();
    }

    public boolean signed(Purpose purpose, byte[] message, byte[] signature) {
        byte[] bound = purpose.bind(message);
        return signature.length == SigningKey.SIGNATURE_BYTES
                && Ed25519.verify(signature, 0, bytes, 0, bound, 0, bound.length);
    }

    public byte[] bytes() {
        return bytes.clone();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PublicKey && Arrays.equals(bytes, ((PublicKey) other).bytes);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes);
    }

    @Override
    public String toString() {
        return Bytes.hex(bytes);
    }
}
