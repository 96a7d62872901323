package io.tallystick.protocol.request;

import io.tallystick.protocol.Limits;
import io.tallystick.protocol.bytes.Bytes;
import java.util.Arrays;

/**
 * A named part of a value that is made of fields, end to end. No encrypted or escaped value is, since its mark would be too
 * long a name.
 *
 * <pre>
 * field := name length:u16 | name | length:i32 | bytes
 * </pre>
 */
public final class Field {
    public static final int NAME_BYTES = Limits.KEY_BYTES;

    static final int NONE = -1;

    private Field() {}

    /** Where the field that starts at {@code at} ends, or {@link #NONE} unless a whole one lies before {@code limit}. */
    public static int end(byte[] bytes, int at, int limit) {
        int name = limit - at < Short.BYTES ? Integer.MAX_VALUE : Bytes.u16(bytes, at);
        if (name > NAME_BYTES || limit - at < Short.BYTES + name + Integer.BYTES) {
            return NONE;
        }
        int contents = at + Short.BYTES + name + Integer.BYTES;
        int length = Bytes.i32(bytes, contents - Integer.BYTES);
        return length < 0 || length > limit - contents ? NONE : contents + length;
    }

    /**
     * Where a value's last field with the name of {@code field} starts. Returns {@code limit} if there is no such field, and
     * {@link #NONE} if the value is not made of fields.
     */
    static int find(byte[] value, int at, int limit, byte[] field, int fieldAt) {
        int name = Short.BYTES + Bytes.u16(field, fieldAt);
        int found = limit;
        for (int start = at, end; start < limit; start = end) {
            end = end(value, start, limit);
            if (end == NONE) {
                return NONE;
            }
            if (end - start > name && Arrays.equals(value, start, start + name, field, fieldAt, fieldAt + name)) {
                found = start;
            }
        }
        return found;
    }
}
