package io.tallystick.protocol.cluster;

import io.tallystick.protocol.Limits;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.Lines;
import io.tallystick.protocol.bytes.MalformedException;

/** The owner's choice that the keys under a prefix have a history, and perhaps that none of them changes once it is present. */
public final class Keep {
    private final byte[] prefix;
    private final boolean appendOnly;

    public Keep(byte[] prefix, boolean appendOnly) {
        if (prefix.length > Limits.KEY_BYTES) {
            throw new MalformedException("a kept prefix may be no longer than a key, which is 4 KiB");
        }
        this.prefix = prefix.clone();
        this.appendOnly = appendOnly;
    }

    static Keep parse(Lines lines) {
        String field = lines.take("keep");
        if (!field.matches("(history|append-only):[!-~]*")) {
            throw lines.error("a kept prefix is history:PREFIX or append-only:PREFIX");
        }
        return new Keep(Prefixes.parse(field, lines), field.startsWith("append-only"));
    }

    public byte[] prefix() {
        return prefix.clone();
    }

    public boolean isAppendOnly() {
        return appendOnly;
    }

    /** Whether every key under the other prefix is under this one. */
    public boolean covers(byte[] other) {
        return Bytes.startsWith(other, 0, other.length, prefix);
    }

    @Override
    public String toString() {
        return "keep " + Prefixes.text(appendOnly ? "append-only" : "history", prefix);
    }
}
