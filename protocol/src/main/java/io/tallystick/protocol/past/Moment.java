package io.tallystick.protocol.past;

import io.tallystick.protocol.Position;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cell.Cell;
import io.tallystick.protocol.cell.Space;

/**
 * The state that a read asks for: that of a time, or that of an open snapshot, which is named by the version of the request
 * that opened it. No version has the era 0.
 *
 * <pre>
 * 0:i64 | time:i64   or   version:16
 * </pre>
 */
public final class Moment {
    public static final int BYTES = Cell.VERSION_BYTES;

    private final Position name;

    private Moment(Position name) {
        this.name = name;
    }

    public static Moment at(long time) {
        return new Moment(new Position(0, time));
    }

    public static Moment of(Position snapshot) {
        return new Moment(snapshot);
    }

    public static Moment read(Reader in) {
        return new Moment(Position.read(in));
    }

    public Buffer write(Buffer out) {
        return name.write(out);
    }

    public boolean isSnapshot() {
        return name.era() != 0;
    }

    public Position snapshot() {
        return name;
    }

    /** The {@link Space} of its past cells. */
    public int space() {
        return isSnapshot() ? Space.RETAINED : Space.HISTORY;
    }

    /** A key held what its first past cell after this mark says, or else what it holds now. */
    public long mark() {
        return name.lsn();
    }
}
