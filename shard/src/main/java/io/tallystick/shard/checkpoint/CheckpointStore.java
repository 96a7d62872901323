package io.tallystick.shard.checkpoint;

import java.io.Closeable;
import java.io.IOException;
import java.util.function.Consumer;

/** Where a shard's checkpoints are kept, each as a sequence of blocks. Every call may block. */
public interface CheckpointStore {
    /** A checkpoint being written. Closing it before it is published throws it away. */
    interface Draft extends Closeable {
        void append(byte[] block) throws IOException;

        /** Makes it durable and the newest, and only then removes older ones and the log up to {@code lsn}. */
        void publish(long lsn) throws IOException;
    }

    boolean exists() throws IOException;

    /** Gives the newest checkpoint's blocks to {@code reader}, as far as they are whole. */
    void read(Consumer<byte[]> reader) throws IOException;

    Draft create() throws IOException;
}
