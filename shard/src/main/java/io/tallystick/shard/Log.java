package io.tallystick.shard;

import java.io.IOException;

/** The end of a shard's durable history, which the shard's thread appends to once it has replayed the rest. */
public interface Log {
    /** Cuts off whatever follows the last record read. Call it only once the verifier has accepted the history. */
    void beginAppending() throws IOException;

    /** Queues the record {@code seal | body}. It is synced in the background, together with any others queued. */
    void append(long lsn, byte[] seal, byte[] body);

    /** Keeps the records from here on apart from those before, which a checkpoint is about to cover. */
    void startSegment();

    /**
     * The last record appended that would survive a power cut, or 0.
     *
     * @throws UncheckedIOException if a write or sync has failed, after which nothing more becomes durable
     */
    long durableLsn();

    /** The size of the records that are queued and not yet durable. */
    long pendingBytes();
}
