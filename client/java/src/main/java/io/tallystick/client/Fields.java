package io.tallystick.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.request.Field;
import java.util.LinkedHashMap;
import java.util.Map;

/** Makes and reads a value that consists of named fields, which {@link Tallystick#setField} can change one at a time. */
public final class Fields {
    private Fields() {}

    /** Returns a value with these fields, in the map's order. A name may take up to 4 KiB of UTF-8. */
    public static byte[] encode(Map<String, byte[]> fields) {
        var value = new Buffer();
        fields.forEach((name, contents) -> {
            byte[] encoded = name.getBytes(UTF_8);
            if (!new String(encoded, UTF_8).equals(name)) {
                throw new IllegalArgumentException(
                        "a field's name has half of a surrogate pair, and so no UTF-8; correct it");
            }
            if (encoded.length > Field.NAME_BYTES) {
                throw Operands.tooLong("a field's name", encoded.length, Field.NAME_BYTES);
            }
            value.u16(encoded.length).raw(encoded).sized(contents);
        });
        return value.toArray();
    }

    /**
     * Returns a value's fields in their order, as a map that the caller may change.
     *
     * @throws IllegalArgumentException if the value is not made of fields
     */
    public static Map<String, byte[]> decode(byte[] value) {
        var fields = new LinkedHashMap<String, byte[]>();
        for (var in = new Reader(value); in.hasMore(); ) {
            if (Field.end(value, in.position(), value.length) < 0) {
                throw new IllegalArgumentException("the value is not made of fields; store it with Fields.encode");
            }
            int length = in.u16();
            fields.put(new String(value, in.skip(length), length, UTF_8), in.sized());
        }
        return fields;
    }
}
