package io.tallystick.protocol.past;

import io.tallystick.protocol.Position;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.request.Item;
import org.jspecify.annotations.Nullable;

/** A key with its version and value, as a result has them. Nothing may change the arrays. */
public final class Row {
    public final byte[] key;
    public final Position version;
    public final byte[] value;

    public Row(byte[] key, Position version, byte[] value) {
        this.key = key;
        this.version = version;
        this.value = value;
    }

    /** Reads what a get found. Null if the key was absent. */
    public static @Nullable Row readFound(byte[] key, Reader in) {
        return in.u8() == Item.FOUND ? new Row(key, Position.read(in), in.sized()) : null;
    }

    public static Buffer writeFound(@Nullable Row row, Buffer out) {
        return row == null
                ? out.u8(Item.ABSENT)
                : row.version.write(out.u8(Item.FOUND)).sized(row.value);
    }
}
