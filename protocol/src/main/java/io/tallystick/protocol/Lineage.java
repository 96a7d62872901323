package io.tallystick.protocol;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.crypto.Sha256;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;

/**
 * The incarnations that wrote a log, each with its last LSN. Comparing positions is not enough to tell what a log
 * holds: a later incarnation reuses the LSNs of a tail that was lost. Nor are a generation's positions its own, since
 * restoring one backup twice gives <em>twins</em> of the same number. So a lineage also names its generations by hash.
 *
 * <pre>
 * lineage := count:i32 | position*
 * names   := count:i32 | (generation:i32 | topology's hash:32)*
 * </pre>
 */
public final class Lineage {
    private final TreeMap<Long, Long> lastLsnByEra = new TreeMap<>();
    private final TreeMap<Integer, byte[]> hashByGeneration = new TreeMap<>();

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

    public void readNames(Reader in) {
        for (int left = in.length(Integer.MAX_VALUE); left > 0; left--) {
            name(in.i32(), in.raw(Sha256.BYTES));
        }
    }

    public Buffer writeNames(Buffer out) {
        out.i32(hashByGeneration.size());
        hashByGeneration.forEach((generation, hash) -> out.i32(generation).raw(hash));
        return out;
    }

    /** Notes that the history runs through this generation. */
    public void name(int generation, byte[] hash) {
        hashByGeneration.put(generation, hash);
    }

    /** Whether it runs through a twin of this generation. One that ended under the first semantics has no name. */
    public boolean hasTwinOf(int generation, byte[] hash) {
        return !Arrays.equals(hashByGeneration.getOrDefault(generation, hash), hash);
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
