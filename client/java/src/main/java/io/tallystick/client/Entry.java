package io.tallystick.client;

import static java.nio.charset.StandardCharsets.UTF_8;

/** A key with its value and version. Immutable: the arrays that it returns are copies. */
public final class Entry {
    private final byte[] key;
    private final byte[] value;
    private final Version version;

    Entry(byte[] key, byte[] value, Version version) {
        this.key = key;
        this.value = value;
        this.version = version;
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
        return version;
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
