package io.tallystick.recovery.backup;

import io.tallystick.recovery.checkpoint.OpenCheckpoint;
import io.tallystick.recovery.file.BlockReader;
import io.tallystick.recovery.file.ShardFiles;
import io.tallystick.recovery.log.FileLog;
import io.tallystick.shard.checkpoint.BlockSink;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A shard's newest checkpoint and the log after it, held open so that a running server can delete them meanwhile. */
public final class FrozenShard implements Closeable {
    private final Path directory;
    private final List<BlockReader> segments = new ArrayList<>();
    private @Nullable OpenCheckpoint checkpoint;
    private long checkpointLsn;

    private FrozenShard(Path directory) {
        this.directory = directory;
    }

    /** Opens every record that was durable before the call. Empty if a checkpoint was published meanwhile; try again. */
    public static Optional<FrozenShard> tryOpen(Path directory) throws IOException {
        var frozen = new FrozenShard(directory);
        boolean whole = false;
        try {
            whole = frozen.open(new ShardFiles(directory));
        } catch (NoSuchFileException deletedMeanwhile) {
            return Optional.empty();
        } finally {
            if (!whole) {
                frozen.close();
            }
        }
        return whole ? Optional.of(frozen) : Optional.empty();
    }

    private boolean open(ShardFiles files) throws IOException {
        Map.Entry<Long, Path> newest = files.checkpoints().lastEntry();
        Object identity = null;
        if (newest != null) {
            checkpointLsn = newest.getKey();
            identity = identityOf(newest);
            checkpoint = new OpenCheckpoint(newest.getValue(), true);
        }
        for (Path segment : files.segments().tailMap(checkpointLsn, false).values()) {
            segments.add(new BlockReader(FileLog.SEGMENT, segment));
        }
        // Segments and frozen pages are deleted only after a newer checkpoint has been published.
        return Objects.equals(identity, identityOf(files.checkpoints().lastEntry()));
    }

    /** A checkpoint may be replaced by one of the same name, with other frozen pages. */
    private static @Nullable Object identityOf(Map.@Nullable Entry<Long, Path> checkpoint) throws IOException {
        return checkpoint == null
                ? null
                : List.of(checkpoint.getKey(), Files.getLastModifiedTime(checkpoint.getValue()));
    }

    /** The last record that the checkpoint covers, or 0. */
    public long checkpointLsn() {
        return checkpointLsn;
    }

    public long bytes() {
        return (checkpoint == null ? 0 : checkpoint.bytes())
                + segments.stream().mapToLong(BlockReader::size).sum();
    }

    /** Copies the history up to record {@code lastLsn}, or as much of it as is whole, as one section of a backup. */
    public void copyTo(BlockSink backup, long lastLsn) throws IOException {
        backup.add(checkpoint == null ? FileLog.readGenesis(directory) : new byte[0]);
        copyCheckpoint(backup);
        backup.add(new byte[0]);
        long left = lastLsn - checkpointLsn;
        for (BlockReader segment : segments) {
            for (byte[] block; left > 0 && (block = segment.next()) != null; left--) {
                backup.add(block);
            }
        }
        backup.add(new byte[0]);
    }

    public void copyCheckpoint(BlockSink sink) throws IOException {
        if (checkpoint != null) {
            checkpoint.copyTo(sink);
        }
    }

    @Override
    public void close() throws IOException {
        if (checkpoint != null) {
            checkpoint.close();
        }
        for (BlockReader segment : segments) {
            segment.close();
        }
    }
}
