package io.tallystick.protocol.cluster;

import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.Lines;

/**
 * Leave to read, or to read and write, the keys that start with a prefix. There is no leave to write alone: an insert
 * or a delete tells the writer whether the key was there. Leave to prune their history is a grant of its own, which allows nothing else.
 */
public final class Grant {
    private final boolean writes;
    private final boolean prunes;
    private final byte[] prefix;
    private final byte[] end;

    public Grant(boolean writes, byte[] prefix) {
        this(writes, false, prefix);
    }

    private Grant(boolean writes, boolean prunes, byte[] prefix) {
        this.writes = writes;
        this.prunes = prunes;
        this.prefix = prefix.clone();
        this.end = Bytes.endOfPrefix(prefix);
    }

    public static Grant toPrune(byte[] prefix) {
        return new Grant(false, true, prefix);
    }

    static Grant parse(String field, Lines lines) {
        if (!field.matches("(read|write|prune):[!-~]*")) {
            throw lines.error("a grant is read:PREFIX, write:PREFIX or prune:PREFIX");
        }
        return new Grant(field.startsWith("write"), field.startsWith("prune"), Prefixes.parse(field, lines));
    }

    public boolean prunes() {
        return prunes;
    }

    boolean allowsKey(boolean write, byte[] key, int at, int length) {
        return (writes || (!write && !prunes)) && Bytes.startsWith(key, at, length, prefix);
    }

    /** Whether the whole range lies under the prefix. An empty upper bound stands for none. */
    boolean allowsRange(boolean prune, byte[] bounds, int fromAt, int fromLength, int toAt, int toLength) {
        return prunes == prune
                && Bytes.compare(bounds, fromAt, fromLength, prefix, 0, prefix.length) >= 0
                && (end.length == 0
                        || (toLength > 0 && Bytes.compare(bounds, toAt, toLength, end, 0, end.length) <= 0));
    }

    /** The form in the cluster file, with the prefix's bytes URL-encoded. */
    @Override
    public String toString() {
        return Prefixes.text(prunes ? "prune" : writes ? "write" : "read", prefix);
    }
}
