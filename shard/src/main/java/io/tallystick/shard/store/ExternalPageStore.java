package io.tallystick.shard.store;

import java.util.Map;

/**
 * Keeps a shard's pages and page table nodes outside the server's memory. It need not be honest, since the verifier checks
 * what is read, nor durable, since the checkpoint and the log can rebuild it.
 * Every call may block, and throws a {@link io.tallystick.shard.ShardUnavailableException} if the store fails.
 */
public interface ExternalPageStore extends AutoCloseable {
    /** Stands for something that is missing, or is to be deleted. */
    byte[] NOTHING = new byte[0];

    /** The id of a page table node. A page's id is its page number, which is lower than any node's id. */
    static long nodeId(int slot) {
        return 1L << Integer.SIZE | slot;
    }

    static boolean isNode(long id) {
        return id >>> Integer.SIZE != 0;
    }

    /** Opens the store, with no pages in it. */
    void open();

    /** How many reads are worth having under way at once. */
    int parallelReads();

    /** Any thread may read. A read sees every {@link #write} that has returned. */
    byte[][] read(long[] ids);

    /** Only one thread writes at a time. */
    void write(Map<Long, byte[]> changes);

    /** Called when an entry that should exist is missing. A store that can lose entries innocently throws an outage. */
    default void lost() {}

    @Override
    void close();
}
