package io.tallystick.protocol;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A place in a shard's log, ordered by generation, incarnation and log sequence number (LSN). */
public final class Position implements Comparable<Position> {
    /** Before the first record. */
    public static final Position NONE = new Position(0, 0);

    private final long era;
    private final long lsn;

    public Position(long era, long lsn) {
        this.era = era;
        this.lsn = lsn;
    }

    public static Position read(Reader in) {
        return new Position(in.i64(), in.i64());
    }

    public Buffer write(Buffer out) {
        return out.i64(era).i64(lsn);
    }

    public long era() {
        return era;
    }

    public long lsn() {
        return lsn;
    }

    public Position max(Position other) {
        return compareTo(other) >= 0 ? this : other;
    }

    @Override
    public int compareTo(Position other) {
        return era != other.era ? Long.compare(era, other.era) : Long.compare(lsn, other.lsn);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Position && compareTo((Position) other) == 0;
    }

    @Override
    public int hashCode() {
        return Objects.hash(era, lsn);
    }

    @Override
    public String toString() {
        return Era.toString(era) + "." + lsn;
    }
}
