package io.tallystick.shard.checkpoint;

import java.io.Closeable;
import java.io.IOException;

/** Where a shard's checkpoints are kept, each as a sequence of blocks. The newest is the one that is read. */
public interface CheckpointStore extends CheckpointSource {
    /** A checkpoint being written. Closing it before it is published throws it away. */
    interface Draft extends Closeable {
        void append(byte[] block) throws IOException;

        /** Makes it durable and the newest, and only then removes older ones and the log up to {@code lsn}. */
        void publish(long lsn) throws IOException;
    }

    Draft create() throws IOException;
}
