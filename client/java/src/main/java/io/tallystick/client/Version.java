package io.tallystick.client;

import io.tallystick.protocol.Era;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cell.Cell;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Names the write that last set a key. No version is ever used for two requests on a shard, even after a crash. */
public final class Version {
    private final long era;
    private final long sequence;

    private Version(long era, long sequence) {
        this.era = era;
        this.sequence = sequence;
    }

    static Version read(Reader in) {
        return new Version(in.i64(), in.i64());
    }

    /** The inverse of {@link #toString}. */
    public static Version parse(String text) {
        String[] parts = text.split("\\.", -1);
        if (parts.length != 3) {
            throw new IllegalArgumentException("a version is three numbers, such as 1.4.2051");
        }
        return new Version(
                Era.of(Integer.parseInt(parts[0]), Integer.parseUnsignedInt(parts[1])), Long.parseLong(parts[2]));
    }

    byte[] bytes() {
        return new Buffer(Cell.VERSION_BYTES).i64(era).i64(sequence).toArray();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Version that && era == that.era && sequence == that.sequence;
    }

    @Override
    public int hashCode() {
        return Objects.hash(era, sequence);
    }

    @Override
    public String toString() {
        return Era.toString(era) + "." + sequence;
    }
}
