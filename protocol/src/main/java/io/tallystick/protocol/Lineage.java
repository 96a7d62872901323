package io.tallystick.protocol;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import java.util.Map;
import java.util.TreeMap;

/**
 * The incarnations that wrote a log, each with its last LSN. Comparing positions is not enough to tell what a log
 * holds: a later incarnation reuses the LSNs of a tail that was lost.
 */
public final class Lineage {
    private final TreeMap<Long, Long> lastLsnByEra = new TreeMap<>();

    public static Lineage read(Reader in) {
        var lineage = new Lineage();
        for (int left = in.length(Integer.MAX_VALUE); left > 0; left--) {
            lineage.extend(Position.read(in));
        }
        return lineage;
    }

    public Buffer write(Buffer out) {
        out.i32(lastLsnByEra.size());
        lastLsnByEra.forEach((era, lsn) -> out.i64(era).i64(lsn));
        return out;
    }

    /** Notes that the log has reached {@code position}. */
    public void extend(Position position) {
        lastLsnByEra.put(position.era(), position.lsn());
    }

    public Position end() {
        Map.Entry<Long, Long> last = lastLsnByEra.lastEntry();
        return last == null ? Position.NONE : new Position(last.getKey(), last.getValue());
    }

    public boolean contains(Position position) {
        Long last = lastLsnByEra.get(position.era());
        return position.equals(Position.NONE) || (last != null && position.lsn() <= last);
    }
}
