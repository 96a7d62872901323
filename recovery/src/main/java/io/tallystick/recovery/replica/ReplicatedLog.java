package io.tallystick.recovery.replica;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import java.io.IOException;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;

/**
 * One member's view of a shard's Raft group: a log of entries that a majority agree on. The hosts can forge
 * the log, so no record in it is trusted before a verifier has replayed that record. Thread-safe.
 */
public interface ReplicatedLog {
    /** A position in the group's log. */
    record Point(long term, long index) {
        public static final Point START = new Point(0, -1);

        public static Point read(Reader in) {
            return new Point(in.i64(), in.i64());
        }

        public Buffer write(Buffer out) {
            return out.i64(term).i64(index);
        }
    }

    /** The entries up to here may have been purged, since this member's checkpoint covers them. */
    Point base();

    long committed();

    /** The last entry that this member holds. After a restart, it may not know that its last entries were committed. */
    long end();

    /** An entry after the {@link #base}, up to the {@link #end}. Raft's own entries have no bytes. */
    byte[] entry(long index) throws IOException;

    /** The term in which this member leads, or 0 if it does not lead or is transferring the leadership. */
    long leadingTerm();

    /**
     * Completes with the entry's index once the entry is committed. If the append fails, the entry may still be
     * committed, but never after an entry that is appended later.
     */
    CompletableFuture<Long> append(byte[] entry);

    /** Moves the base, once a checkpoint that covers the entries up to {@code index} is durable. */
    void release(long index);

    /** Present when the leader has purged entries that this member lacks: the lowest index that a fetched checkpoint must cover. */
    OptionalLong neededBase();

    /** Moves the base to meet {@link #neededBase}, once another member's checkpoint is durable here. */
    void rebase(Point point) throws IOException;

    /** Lets another member lead, if this one does. */
    void abdicate();
}
