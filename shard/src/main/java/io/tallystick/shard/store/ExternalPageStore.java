package io.tallystick.shard.store;

import java.util.Map;

/**
 * Keeps a shard's pages and table nodes outside the node's memory. It need not be honest, nor durable: the log and the checkpoint are.
 * Every call may block, and throws a {@link io.tallystick.shard.ShardUnavailableException} if the store fails.
 */
public interface ExternalPageStore extends AutoCloseable {
    /** Stands for something that is missing, or is to be deleted. */
    byte[] NOTHING = new byte[0];

    /** A page's id is its slot. Those of nodes are all higher. */
    static long nodeId(int level, int place) {
        return (level + 1L) << Integer.SIZE | place;
    }

    static boolean isNode(long id) {
        return id >>> Integer.SIZE != 0;
    }

    /** Starts out empty. */
    void open();

    /** How many reads are worth having under way at once. */
    int parallelReads();

    /** Any thread may call it. It sees every {@link #write} that has returned. */
    byte[][] read(long[] ids);

    /** One thread calls it at a time. */
    void write(Map<Long, byte[]> changes);

    /** Is told that something which was written and not deleted is gone. It throws if that is no sign of tampering. */
    default void lost() {}

    @Override
    void close();
}
