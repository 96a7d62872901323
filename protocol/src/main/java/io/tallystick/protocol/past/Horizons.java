package io.tallystick.protocol.past;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cluster.Keep;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The kept prefixes of one shard, each with the time from which its history is whole. A key goes by the longest prefix that it
 * has. A prefix that the owner no longer lists stays here while a shorter one keeps its keys, since its horizon still holds for them.
 */
public final class Horizons {
    /** One prefix's horizon. */
    public static final class Horizon {
        final byte[] prefix;
        final Span keys;
        long time;
        long feedFloor;
        boolean appendOnly;

        Horizon(byte[] prefix, long time, long feedFloor) {
            this.prefix = prefix;
            this.keys = Span.ofPrefix(prefix);
            this.time = time;
            this.feedFloor = feedFloor;
        }

        /** Every change after this time is kept. */
        public long time() {
            return time;
        }

        /** The feed may lack changes up to this number. */
        public long feedFloor() {
            return feedFloor;
        }

        public boolean isAppendOnly() {
            return appendOnly;
        }

        public void noteDropped(long number) {
            feedFloor = Math.max(feedFloor, number);
        }
    }

    /** The longest prefix comes first. */
    private final List<Horizon> all = new ArrayList<>();

    Horizons() {}

    public boolean isEmpty() {
        return all.isEmpty();
    }

    /** Null if the key is not kept. */
    public @Nullable Horizon of(byte[] key, int at, int length) {
        for (int i = 0; i < all.size(); i++) {
            if (Bytes.startsWith(key, at, length, all.get(i).prefix)) {
                return all.get(i);
            }
        }
        return null;
    }

    public @Nullable Horizon of(byte[] key) {
        return of(key, 0, key.length);
    }

    /** The latest horizon of any key in the range. Null unless one prefix keeps all of it. */
    public @Nullable Horizon of(Span range) {
        var latest = new Horizon(range.from, 0, 0);
        for (Horizon horizon : all) {
            Span kept = horizon.keys;
            // Stops a range from being answered where a longer prefix within it has been pruned further.
            if (kept.encloses(range) || kept.overlaps(range)) {
                latest.time = Math.max(latest.time, horizon.time);
                latest.noteDropped(horizon.feedFloor);
            }
            if (kept.encloses(range)) {
                return latest;
            }
        }
        return null;
    }

    public boolean has(byte[] prefix) {
        return all.stream().anyMatch(horizon -> Arrays.equals(horizon.prefix, prefix));
    }

    /** Takes up the owner's list. Keys that were not kept are kept from this time and change on. Returns whether any prefix has gone. */
    boolean follow(List<Keep> keeps, long time, long change) {
        for (Keep keep : keeps) {
            Horizon outer = of(keep.prefix());
            if (!has(keep.prefix())) {
                all.add(new Horizon(
                        keep.prefix(), outer == null ? time : outer.time, outer == null ? change : outer.feedFloor));
                all.sort(Comparator.comparingInt(horizon -> -horizon.prefix.length));
            }
        }
        for (Horizon horizon : all) {
            horizon.appendOnly = keeps.stream().anyMatch(keep -> keep.isAppendOnly() && keep.covers(horizon.prefix));
        }
        return all.removeIf(horizon -> keeps.stream().noneMatch(keep -> keep.covers(horizon.prefix)));
    }

    /** Raises the horizon of each prefix within the range. Returns whether any was earlier. */
    boolean raise(Span range, long time) {
        boolean raised = false;
        for (Horizon horizon : all) {
            if (range.encloses(horizon.keys) && horizon.time < time) {
                horizon.time = time;
                raised = true;
            }
        }
        return raised;
    }

    void write(Buffer out) {
        out.i32(all.size());
        all.forEach(horizon -> out.sized(horizon.prefix)
                .i64(horizon.time)
                .i64(horizon.feedFloor)
                .u8(horizon.appendOnly ? 1 : 0));
    }

    void read(Reader in) {
        all.clear();
        for (int left = in.i32(); left > 0; left--) {
            var horizon = new Horizon(in.sized(), in.i64(), in.i64());
            horizon.appendOnly = in.u8() != 0;
            all.add(horizon);
        }
    }
}
