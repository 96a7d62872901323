package io.tallystick.shard;

import java.io.Closeable;
import java.io.IOException;

/** A shard's durable history. It is read to its end once, and from then on appended to, by the shard's thread. */
public interface Log extends LogSource, Closeable {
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
