package io.tallystick.protocol.past;

import io.tallystick.protocol.Limits;
import io.tallystick.protocol.Position;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.crypto.PublicKey;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The snapshots that are open on one shard, oldest first, and within their limits. */
public final class Snapshots {
    /** An open snapshot. */
    public static final class Snapshot {
        /** That of the request which opened it. */
        public final Position version;

        public final PublicKey client;
        public final Span range;
        private long retainedBytes;

        Snapshot(Position version, PublicKey client, Span range) {
            this.version = version;
            this.client = client;
            this.range = range;
        }

        /** The size of the past cells that cannot be dropped while it is open. */
        public long retainedBytes() {
            return retainedBytes;
        }
    }

    private final List<Snapshot> open = new ArrayList<>();
    private final Pass tidying;

    Snapshots(Pass tidying) {
        this.tidying = tidying;
    }

    public boolean isEmpty() {
        return open.isEmpty();
    }

    public List<Snapshot> all() {
        return Collections.unmodifiableList(open);
    }

    /** Stops one client from filling trusted memory, or from leaving the others no snapshots. */
    public boolean hasRoomFor(PublicKey client) {
        return open.size() < Limits.SHARD_SNAPSHOTS
                && open.stream()
                                .filter(snapshot -> snapshot.client.equals(client))
                                .count()
                        < Limits.CLIENT_SNAPSHOTS;
    }

    public void open(Position version, PublicKey client, Span range) {
        open.add(new Snapshot(version, client, range));
    }

    /** Null if it has ended, or if this history never had it. */
    public @Nullable Snapshot get(Position version) {
        return open.stream()
                .filter(snapshot -> snapshot.version.equals(version))
                .findAny()
                .orElse(null);
    }

    public void end(Snapshot snapshot) {
        open.remove(snapshot);
        // An older snapshot of the same keys holds all its cells, so a pass would find nothing to drop.
        boolean held = open.stream()
                .anyMatch(
                        older -> older.version.lsn() < snapshot.version.lsn() && older.range.encloses(snapshot.range));
        if (snapshot.retainedBytes > 0 && !held) {
            tidying.want();
        }
    }

    /** The sequence number of the newest snapshot that has this key in its range, or 0. */
    public long newestOver(byte[] key, int at, int length) {
        for (int i = open.size() - 1; i >= 0; i--) {
            if (open.get(i).range.contains(key, at, length)) {
                return open.get(i).version.lsn();
            }
        }
        return 0;
    }

    /** Counts a new past cell of this key. A snapshot that then retains too much ends, so that no writer has to be refused. */
    public void retain(byte[] key, int at, int length, int cellBytes) {
        for (int i = open.size() - 1; i >= 0; i--) {
            Snapshot snapshot = open.get(i);
            snapshot.retainedBytes += snapshot.range.contains(key, at, length) ? cellBytes : 0;
            if (snapshot.retainedBytes > Limits.RETAINED_BYTES) {
                end(snapshot);
            }
        }
    }

    /** Whether a read of some open snapshot may reach the past cell with this subject and mark. */
    public boolean need(byte[] subject, long mark) {
        return open.stream().anyMatch(snapshot -> snapshot.version.lsn() < mark && snapshot.range.contains(subject));
    }

    void write(Buffer out) {
        out.i32(open.size());
        for (Snapshot snapshot : open) {
            snapshot.version.write(out).raw(snapshot.client.bytes());
            out.sized(snapshot.range.from).sized(snapshot.range.to).i64(snapshot.retainedBytes);
        }
    }

    void read(Reader in) {
        for (int left = in.i32(); left > 0; left--) {
            open(Position.read(in), new PublicKey(in.raw(PublicKey.BYTES)), new Span(in.sized(), in.sized()));
            open.get(open.size() - 1).retainedBytes = in.i64();
        }
    }
}
