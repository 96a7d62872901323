package io.tallystick.shard.checkpoint;

import java.io.IOException;
import java.util.function.Consumer;

/** A stored checkpoint, or the lack of one. Every call may block. */
public interface CheckpointSource {
    boolean exists() throws IOException;

    /** Gives the checkpoint's blocks to {@code reader}, as far as they are whole. It may be called again. */
    void read(Consumer<byte[]> reader) throws IOException;

    /** Like {@link #read}, but may give {@link FrozenPages} in place of the pages. */
    default void readFrozen(Consumer<byte[]> reader) throws IOException {
        read(reader);
    }
}
