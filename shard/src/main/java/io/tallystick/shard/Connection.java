package io.tallystick.shard;

/** The way back to one client. The shard's thread calls it, and no call may block. */
public interface Connection {
    /** Queues the message {@code head | body}. Runs {@code gone}, on any thread, once it is written or dropped. */
    void send(byte[] head, byte[] body, Runnable gone);

    /** Starts writing what is queued. Until then a connection may hold it back, so that messages share a write. */
    default void flush() {}

    /** The shard has finished with a message that it was given, so the connection may read that much more. */
    void consumed(byte[] message);

    /** Closes the connection, after trying to write what is queued. */
    void close();
}
