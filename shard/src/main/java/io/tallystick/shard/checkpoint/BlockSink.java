package io.tallystick.shard.checkpoint;

import java.io.IOException;

/** Takes the blocks of a checkpoint or a backup, in order. It may block. */
public interface BlockSink {
    void add(byte[] block) throws IOException;
}
