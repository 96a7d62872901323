package io.tallystick.protocol.past;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A stretch of one key's history: what the key held at one time, and every change after that up to and including a later time.
 *
 * <pre>
 * after:i64 | through:i64 | more:u8 | what a get found | {@link Write}*
 * </pre>
 */
public final class HistoryPage {
    /** In a request, stands for the key's horizon, wherever that is. */
    public static final long FROM_HORIZON = Long.MIN_VALUE;

    public final long after;
    public final long through;

    /** Whether the period that was asked for has more changes, beyond the end that the request walked towards. */
    public final boolean more;

    /** Null if the key was absent. */
    public final @Nullable Row held;

    /** Oldest first. */
    public final List<Write> changes;

    public HistoryPage(long after, long through, boolean more, @Nullable Row held, List<Write> changes) {
        this.after = after;
        this.through = through;
        this.more = more;
        this.held = held;
        this.changes = changes;
    }

    /** The argument of a request for a page. */
    public static byte[] argument(long after, long through, int limit, boolean newestFirst) {
        return new Buffer()
                .i64(after)
                .i64(through)
                .i32(limit)
                .u8(newestFirst ? 1 : 0)
                .toArray();
    }

    public static HistoryPage read(byte[] key, Reader in) {
        var page = new HistoryPage(in.i64(), in.i64(), in.u8() != 0, Row.readFound(key, in), new ArrayList<>());
        while (in.hasMore()) {
            page.changes.add(Write.read(in));
        }
        return page;
    }

    public Buffer write(Buffer out) {
        Row.writeFound(held, out.i64(after).i64(through).u8(more ? 1 : 0));
        changes.forEach(change -> change.write(out));
        return out;
    }
}
