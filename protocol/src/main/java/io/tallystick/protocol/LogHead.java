package io.tallystick.protocol;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.crypto.Hmac;
import io.tallystick.protocol.crypto.Sha256;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A log position with the tag of the record there. The tag is chained, so a log head stands for a whole history. */
public final class LogHead {
    public static final LogHead NONE = new LogHead(Position.NONE, new byte[Hmac.TAG_BYTES]);

    private final Position position;
    private final byte[] tag;

    public LogHead(Position position, byte[] tag) {
        this.position = position;
        this.tag = tag;
    }

    /** Where a log begins. Its chain starts from the first cluster file, so it cannot be replayed under other grants. */
    public static LogHead start(byte[] firstClusterFile) {
        return new LogHead(Position.NONE, Sha256.of(firstClusterFile));
    }

    public static LogHead read(Reader in) {
        return new LogHead(Position.read(in), in.raw(Hmac.TAG_BYTES));
    }

    public Buffer write(Buffer out) {
        return position.write(out).raw(tag);
    }

    public Position position() {
        return position;
    }

    public byte[] tag() {
        return tag;
    }

    /** The later of the two; this one if they are level. */
    public LogHead max(LogHead other) {
        return position.compareTo(other.position) >= 0 ? this : other;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof LogHead
                && position.equals(((LogHead) other).position)
                && Arrays.equals(tag, ((LogHead) other).tag);
    }

    @Override
    public int hashCode() {
        return position.hashCode();
    }
}
