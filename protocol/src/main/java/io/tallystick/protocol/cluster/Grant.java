package io.tallystick.protocol.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.Lines;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Arrays;

/**
 * Leave to read, or to read and write, the keys that start with a prefix. There is no leave to write alone: an insert
 * or a delete tells the writer whether the key was there.
 */
public final class Grant {
    private final boolean writes;
    private final byte[] prefix;
    private final byte[] end;

    public Grant(boolean writes, byte[] prefix) {
        this.writes = writes;
        this.prefix = prefix.clone();
        this.end = Bytes.endOfPrefix(prefix);
    }

    static Grant parse(String field, Lines lines) {
        if (!field.matches("(read|write):[!-~]*")) {
            throw lines.error("a grant is read:PREFIX or write:PREFIX");
        }
        try {
            String prefix = URLDecoder.decode(field.substring(field.indexOf(':') + 1), ISO_8859_1);
            return new Grant(field.startsWith("write"), prefix.getBytes(ISO_8859_1));
        } catch (IllegalArgumentException e) {
            throw lines.error("a grant's prefix has a bad % escape");
        }
    }

    boolean allowsKey(boolean write, byte[] key, int at, int length) {
        return (writes || !write)
                && length >= prefix.length
                && Arrays.equals(prefix, 0, prefix.length, key, at, at + prefix.length);
    }

    /** Whether the whole range lies under the prefix. An empty upper bound stands for none. */
    boolean allowsRange(byte[] bounds, int fromAt, int fromLength, int toAt, int toLength) {
        return Bytes.compare(bounds, fromAt, fromLength, prefix, 0, prefix.length) >= 0
                && (end.length == 0
                        || (toLength > 0 && Bytes.compare(bounds, toAt, toLength, end, 0, end.length) <= 0));
    }

    /** The form in the cluster file, with the prefix's bytes URL-encoded. */
    @Override
    public String toString() {
        return (writes ? "write:" : "read:") + URLEncoder.encode(new String(prefix, ISO_8859_1), ISO_8859_1);
    }
}
