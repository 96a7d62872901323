package io.tallystick.protocol.crypto;

import io.tallystick.protocol.bytes.Bytes;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;

/** SHA-256 of a stream that may arrive in small pieces. Not thread-safe. */
public final class Sha256 {
    public static final int BYTES = 32;

    private final MessageDigest digest;
    // A call into the digest costs more than hashing a small request does, so small pieces wait here.
    private final byte[] waiting = new byte[2048];
    private int waitingBytes;

    public Sha256() {
        try {
            digest = MessageDigest.getInstance("SHA-256");
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("every JDK has SHA-256", e);
        }
    }

    public static byte[] of(byte[] bytes) {
        return new Sha256().add(bytes).finish();
    }

    public Sha256 add(byte[] bytes) {
        return add(bytes, 0, bytes.length);
    }

    public Sha256 add(byte[] bytes, int from, int length) {
        if (length > waiting.length / 8) {
            drain();
            digest.update(bytes, from, length);
        } else {
            Bytes.copy(bytes, from, waiting, room(length), length);
        }
        return this;
    }

    public Sha256 addI32(int value) {
        Bytes.putI32(waiting, room(Integer.BYTES), value);
        return this;
    }

    /** Returns the hash and starts afresh. */
    public byte[] finish() {
        drain();
        return digest.digest();
    }

    /** Writes the hash into {@code out}, and starts afresh. */
    public void finish(byte[] out, int at) {
        drain();
        try {
            digest.digest(out, at, BYTES);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("there is room for a whole hash", e);
        }
    }

    private int room(int length) {
        if (length > waiting.length - waitingBytes) {
            drain();
        }
        waitingBytes += length;
        return waitingBytes - length;
    }

    private void drain() {
        if (waitingBytes > 0) {
            digest.update(waiting, 0, waitingBytes);
            waitingBytes = 0;
        }
    }
}
