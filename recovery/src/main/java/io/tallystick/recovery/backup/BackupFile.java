package io.tallystick.recovery.backup;

import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.verifier.RecordHeader;
import io.tallystick.recovery.file.BlockFormat;
import io.tallystick.recovery.file.BlockReader;
import io.tallystick.shard.LogSource;
import io.tallystick.shard.checkpoint.Blocks;
import io.tallystick.shard.checkpoint.CheckpointSource;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A backup, as blocks. This class does not authenticate them. The manifest names the last record of each shard, and
 * the verifiers' tags chain all the rest to that record.
 *
 * <pre>
 * backup  := manifest | section*
 * section := first cluster file, or an empty block | checkpoint's block* | empty block | record* | empty block
 * </pre>
 */
public final class BackupFile implements Closeable {
    static final BlockFormat FORMAT =
            new BlockFormat("backup", "TALLYBAK", 2, Math.max(RecordHeader.MAX_RECORD_BYTES, Blocks.MAX_BYTES));

    /** One shard's history. Each way of reading it throws {@link MalformedException} where the file is not whole. */
    public final class Section implements CheckpointSource, LogSource {
        private final byte[] firstClusterFile;
        private final long checkpointAt;
        private final boolean hasCheckpoint;
        private boolean checkpointPassed;

        private Section() throws IOException {
            firstClusterFile = next();
            checkpointAt = blocks.wholeBytes();
            hasCheckpoint = next().length > 0;
            checkpointPassed = !hasCheckpoint;
        }

        @Override
        public boolean exists() {
            return hasCheckpoint;
        }

        @Override
        public void read(Consumer<byte[]> reader) throws IOException {
            blocks.close();
            blocks = new BlockReader(FORMAT, path, checkpointAt);
            for (byte[] block = next(); block.length > 0; block = next()) {
                reader.accept(block);
            }
            checkpointPassed = true;
        }

        @Override
        public byte[] firstClusterFile() {
            return firstClusterFile;
        }

        /** A section holds no record that its checkpoint covers. */
        @Override
        public void skipThrough(long lsn) {}

        @Override
        public byte @Nullable [] read() throws IOException {
            if (!checkpointPassed) {
                read(block -> {});
            }
            byte[] record = next();
            return record.length == 0 ? null : record;
        }
    }

    private final Path path;
    private final Progress progress;
    private BlockReader blocks;
    private long furthest;

    public BackupFile(Path path, Progress progress) throws IOException {
        this.path = path;
        this.progress = progress;
        this.blocks = new BlockReader(FORMAT, path);
    }

    /** The first block. Read it before any section. */
    public byte[] manifest() throws IOException {
        return next();
    }

    /** The section before must have been read to its end. */
    public Section nextSection() throws IOException {
        return new Section();
    }

    public void expectEnd() {
        if (!blocks.isAtCleanEnd()) {
            throw new MalformedException("it goes on past its end, at byte " + blocks.wholeBytes());
        }
    }

    private byte[] next() throws IOException {
        byte[] block = blocks.next();
        if (block == null) {
            throw new MalformedException(
                    blocks.wholeBytes() == 0
                            ? "it does not start as a Tallystick backup does"
                            : "it is cut short or damaged after byte " + blocks.wholeBytes());
        }
        progress.advance(Math.max(0, blocks.wholeBytes() - furthest));
        furthest = Math.max(furthest, blocks.wholeBytes());
        return block;
    }

    @Override
    public void close() throws IOException {
        blocks.close();
    }
}
