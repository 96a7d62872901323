package io.tallystick.protocol.commit;

import io.tallystick.protocol.Position;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * What a decider remembers of a transaction, as the value of a cell whose key is the {@link Id}.
 *
 * <pre>
 * ruling:u8 | [ changed:u8 | version:16 | time:i64 | (shard:u16 | prepare's version:16)* ]
 * </pre>
 */
public final class Decision {
    public static final Decision ABORT = new Decision(false, false, Position.NONE, 0, new TreeMap<>());

    public final boolean committed;

    /** Whether the decider's own part changed anything. */
    public final boolean changed;

    public final Position version;
    public final long time;

    /** The prepare that each other shard voted for. */
    public final SortedMap<Integer, Position> prepares;

    public Decision(
            boolean committed, boolean changed, Position version, long time, SortedMap<Integer, Position> prepares) {
        this.committed = committed;
        this.changed = changed;
        this.version = version;
        this.time = time;
        this.prepares = prepares;
    }

    public static Decision parse(byte[] value) {
        var in = new Reader(value);
        if (in.u8() != Ruling.COMMITTED.code()) {
            return ABORT;
        }
        var commit = new Decision(true, in.u8() != 0, Position.read(in), in.i64(), new TreeMap<>());
        while (in.hasMore()) {
            commit.prepares.put(in.u16(), Position.read(in));
        }
        return commit;
    }

    public byte[] bytes() {
        Buffer out = writeRuling(new Buffer());
        if (committed) {
            out.i64(time);
            prepares.forEach((shard, prepare) -> prepare.write(out.u16(shard)));
        }
        return out.toArray();
    }

    /** Appends the part that a client is told. */
    public Buffer writeRuling(Buffer out) {
        return committed
                ? version.write(out.u8(Ruling.COMMITTED.code()).u8(changed ? 1 : 0))
                : out.u8(Ruling.ABORTED.code());
    }
}
