package io.tallystick.recovery.checkpoint;

import io.tallystick.pagestore.rocksdb.FrozenRocks;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.recovery.file.BlockFormat;
import io.tallystick.recovery.file.ShardFiles;
import io.tallystick.shard.DurableFiles;
import io.tallystick.shard.checkpoint.BlockSink;
import io.tallystick.shard.checkpoint.Blocks;
import io.tallystick.shard.checkpoint.CheckpointSource;
import io.tallystick.shard.checkpoint.CheckpointStore;
import io.tallystick.shard.checkpoint.FrozenPages;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Checkpoints as files beside the log. A file gets its final name only when it is whole and synced. */
public final class FileCheckpoints implements CheckpointStore {
    static final BlockFormat FORMAT = new BlockFormat("checkpoint", "TALLYCKP", 2, Blocks.MAX_BYTES);

    /** Synced this often, since one huge sync at the end would hold up the log's. */
    private static final int SYNC_BYTES = 4 << 20;

    private final ShardFiles files;
    private final Runnable published;
    private Optional<String> damage = Optional.empty();

    public FileCheckpoints(Path directory) {
        this(directory, () -> {});
    }

    /** {@code published} runs each time a new checkpoint has become durable. */
    public FileCheckpoints(Path directory, Runnable published) {
        this.files = new ShardFiles(directory);
        this.published = published;
    }

    @Override
    public boolean exists() throws IOException {
        return !files.checkpoints().isEmpty();
    }

    @Override
    public void read(Consumer<byte[]> reader) throws IOException {
        copy(true, reader::accept);
    }

    @Override
    public void readFrozen(Consumer<byte[]> reader) throws IOException {
        copy(false, reader::accept);
    }

    private void copy(boolean whole, BlockSink sink) throws IOException {
        try (var newest = new OpenCheckpoint(files.checkpoints().lastEntry().getValue(), whole)) {
            newest.copyTo(sink);
            damage = newest.damage();
        }
    }

    /** A view of these checkpoints that always gives the pages themselves, never the name of a frozen state. */
    public CheckpointSource whole() {
        return new CheckpointSource() {
            @Override
            public boolean exists() throws IOException {
                return FileCheckpoints.this.exists();
            }

            @Override
            public void read(Consumer<byte[]> reader) throws IOException {
                FileCheckpoints.this.read(reader);
            }
        };
    }

    /** Where reading stopped short of the end of the file, if it did. */
    public Optional<String> damage() {
        return damage;
    }

    @Override
    public Draft create() throws IOException {
        Files.deleteIfExists(files.draft());
        return new FileDraft(FileChannel.open(files.draft(), StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE));
    }

    /** Moves the newest checkpoint of {@code other} here, in place of all that are here, whether older or newer. */
    public void replaceWith(FileCheckpoints other) throws IOException {
        Map.Entry<Long, Path> newest = other.files.checkpoints().lastEntry();
        Path target = files.checkpoint(newest.getKey());
        DurableFiles.rename(newest.getValue(), target);
        for (Path old : files.checkpoints().values()) {
            if (!old.equals(target)) {
                Files.delete(old);
            }
        }
        DurableFiles.syncParent(target);
    }

    /** Copies the newest checkpoint, with its pages, into another directory, which is made if need be. */
    public void copyTo(Path directory) throws IOException {
        DurableFiles.createDirectory(directory);
        try (Draft draft = new FileCheckpoints(directory).create()) {
            copy(true, draft::append);
            draft.publish(files.checkpoints().lastKey());
        }
    }

    public void clear() throws IOException {
        delete(files.checkpoints());
    }

    private static void delete(Map<Long, Path> numbered) throws IOException {
        for (Path file : numbered.values()) {
            Files.delete(file);
        }
    }

    /** Renames the newest checkpoint, if there is one, so that it is kept as evidence and not read again. */
    public void setAside() throws IOException {
        if (exists()) {
            Path newest = files.checkpoints().lastEntry().getValue();
            DurableFiles.rename(newest, files.directory().resolve("refused-checkpoint"));
        }
    }

    private final class FileDraft implements Draft {
        private final FileChannel file;
        private final Buffer unwritten = new Buffer().raw(FORMAT.header());
        private long syncedBytes;
        private String frozenPages = "";
        private boolean named;

        FileDraft(FileChannel file) {
            this.file = file;
        }

        @Override
        public void append(byte[] block) throws IOException {
            frozenPages = FrozenPages.in(block).map(FrozenPages::name).orElse(frozenPages);
            BlockFormat.appendBlock(unwritten, block);
            DurableFiles.write(file, ByteBuffer.wrap(unwritten.array(), 0, unwritten.size()));
            unwritten.clear();
            if (file.position() - syncedBytes >= SYNC_BYTES) {
                file.force(false);
                syncedBytes = file.position();
            }
        }

        @Override
        public void publish(long lsn) throws IOException {
            file.force(true);
            // Set first, because the rename may take effect even if it throws.
            named = true;
            DurableFiles.rename(files.draft(), files.checkpoint(lsn));
            delete(files.checkpoints().headMap(lsn, false));
            // If a newer checkpoint exists, a start will read that one, so its frozen pages must stay.
            if (files.checkpoints().lastKey() == lsn) {
                FrozenRocks.remove(files.directory(), name -> !name.equals(frozenPages));
            }
            // A new segment begins after each checkpoint, so a segment that starts at or before this LSN is wholly
            // covered.
            delete(files.segments().headMap(lsn, true));
            published.run();
        }

        @Override
        public void close() throws IOException {
            file.close();
            Files.deleteIfExists(files.draft());
            if (!named) {
                FrozenRocks.remove(files.directory(), frozenPages::equals);
            }
        }
    }
}
