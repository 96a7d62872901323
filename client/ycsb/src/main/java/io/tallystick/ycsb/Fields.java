package io.tallystick.ycsb;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A YCSB record as one value: {@code (name length:u16 | name | value length:i32 | value)*}. */
final class Fields {
    private Fields() {}

    static byte[] encode(Map<String, byte[]> fields) {
        var bytes = new ByteArrayOutputStream(1280);
        try (var out = new DataOutputStream(bytes)) {
            for (Map.Entry<String, byte[]> field : fields.entrySet()) {
                byte[] name = field.getKey().getBytes(UTF_8);
                out.writeShort(name.length);
                out.write(name);
                out.writeInt(field.getValue().length);
                out.write(field.getValue());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    /** The fields that are {@code wanted}, or all of them if that is null. */
    static Map<String, byte[]> decode(byte[] record, @Nullable Set<String> wanted) {
        var fields = new LinkedHashMap<String, byte[]>();
        for (ByteBuffer in = ByteBuffer.wrap(record); in.hasRemaining(); ) {
            String name = new String(take(in, Short.BYTES), UTF_8);
            byte[] value = take(in, Integer.BYTES);
            if (wanted == null || wanted.contains(name)) {
                fields.put(name, value);
            }
        }
        return fields;
    }

    private static byte[] take(ByteBuffer in, int lengthBytes) {
        int length = in.remaining() < lengthBytes ? -1 : lengthBytes == Short.BYTES ? in.getChar() : in.getInt();
        if (length < 0 || length > in.remaining()) {
            throw new IllegalArgumentException("a value under the table's prefix is not a YCSB record");
        }
        byte[] bytes = new byte[length];
        in.get(bytes);
        return bytes;
    }
}
