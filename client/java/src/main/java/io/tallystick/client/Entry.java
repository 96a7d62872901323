package io.tallystick.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.protocol.request.EntryDigest;
import org.jspecify.annotations.Nullable;

/** A key with its value and version. Immutable: the arrays that it returns are copies. */
public final class Entry {
    /** A key and value in their stored form, which is encrypted if the client has a data key. */
    record Stored(byte[] key, byte[] value) {}

    private final byte[] key;
    private final byte[] value;
    private final Version version;

    /** Kept only after a provisional read, whose value may be false. {@link #version} hashes it. */
    private final @Nullable Stored provisional;

    Entry(byte[] key, byte[] value, Version version, @Nullable Stored provisional) {
        this.key = key;
        this.value = value;
        this.version = version;
        this.provisional = provisional;
    }

    public byte[] key() {
        return key.clone();
    }

    public byte[] value() {
        return value.clone();
    }

    /** The value, read as UTF-8. */
    public String text() {
        return new String(value, UTF_8);
    }

    public Version version() {
        if (provisional == null) {
            return version;
        }
        var digest = new EntryDigest();
        addTo(digest);
        return version.shownFor(key, digest.finish());
    }

    @Nullable
    Stored provisional() {
        return provisional;
    }

    /** Adds the key and version to the digest, and also the value if the read was provisional. */
    void addTo(EntryDigest digest) {
        byte[] storedKey = provisional == null ? key : provisional.key;
        digest.addVersion(storedKey, 0, storedKey.length, version.bytes(), 0);
        if (provisional != null) {
            digest.addValue(provisional.value, 0, provisional.value.length);
        }
    }

    byte[] sharedKey() {
        return key;
    }

    int size() {
        return key.length + value.length;
    }

    /** Leaves the value out, since it may be a secret. */
    @Override
    public String toString() {
        return new String(key, UTF_8) + " (" + value.length + " bytes, version " + version + ")";
    }
}
