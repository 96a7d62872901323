package io.tallystick.protocol.past;

import io.tallystick.protocol.Position;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import org.jspecify.annotations.Nullable;

/**
 * One write of a kept key, as a result has it.
 *
 * <pre>
 * time:i64 | version:16 | {@link Author} | present:u8 | [ value:bytes ]
 * </pre>
 */
public final class Write {
    public final long time;
    public final Position version;
    public final Author author;

    /** Null for a delete. */
    public final byte @Nullable [] value;

    public Write(long time, Position version, Author author, byte @Nullable [] value) {
        this.time = time;
        this.version = version;
        this.author = author;
        this.value = value;
    }

    public static Write read(Reader in) {
        return new Write(in.i64(), Position.read(in), Author.read(in), in.u8() == 0 ? null : in.sized());
    }

    public Buffer write(Buffer out) {
        author.write(version.write(out.i64(time)));
        return value == null ? out.u8(0) : out.u8(1).sized(value);
    }
}
