package io.tallystick.recovery.replica;

import io.tallystick.recovery.checkpoint.FileCheckpoints;
import io.tallystick.shard.checkpoint.CheckpointStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;

/** A replica's checkpoints, which let the group purge its log when one is published. */
final class ReleasingCheckpoints implements CheckpointStore {
    private final FileCheckpoints files;
    private final Runnable published;

    ReleasingCheckpoints(Path directory, Runnable published) {
        this.files = new FileCheckpoints(directory);
        this.published = published;
    }

    @Override
    public boolean exists() throws IOException {
        return files.exists();
    }

    @Override
    public void read(Consumer<byte[]> reader) throws IOException {
        files.read(reader);
    }

    @Override
    public void readFrozen(Consumer<byte[]> reader) throws IOException {
        files.readFrozen(reader);
    }

    @Override
    public Draft create() throws IOException {
        Draft draft = files.create();
        return new Draft() {
            @Override
            public void append(byte[] block) throws IOException {
                draft.append(block);
            }

            @Override
            public void publish(long lsn) throws IOException {
                draft.publish(lsn);
                published.run();
            }

            @Override
            public void close() throws IOException {
                draft.close();
            }
        };
    }
}
