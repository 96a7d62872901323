package io.tallystick.recovery;

import static java.util.Objects.requireNonNull;

import io.tallystick.protocol.Limits;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.verifier.RecordSeal;
import io.tallystick.shard.Log;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A shard's log as a directory of segments, each named for its first LSN. The log ends at the first record that is not
 * whole. Whether that is a torn write or lost history is not decided here: the verifier asks the counter.
 */
public final class FileLog implements Log {
    static final BlockFormat SEGMENT = new BlockFormat("log", "TALLYLOG", 1, RecordSeal.MAX_RECORD_BYTES);

    private static final BlockFormat GENESIS = new BlockFormat("genesis", "TALLYGEN", 1, Limits.CLUSTER_FILE_BYTES);
    private static final Logger LOG = LoggerFactory.getLogger(FileLog.class);

    private final Path directory;
    private final Executor syncThread;
    private final Runnable wake;
    private final ArrayDeque<Path> unread = new ArrayDeque<>();

    private @Nullable Path segment;
    private @Nullable BlockReader reader;
    private @Nullable LogWriter writer;

    /**
     * Opens the log for reading. A missing directory is an empty log.
     *
     * @param syncThread writes and syncs, one task at a time
     * @param wake is called when records have become durable, or a write has failed
     */
    public FileLog(Path directory, Executor syncThread, Runnable wake) throws IOException {
        this.directory = directory;
        this.syncThread = syncThread;
        this.wake = wake;
        if (Files.isDirectory(directory)) {
            try (Stream<Path> files = Files.list(directory)) {
                files.filter(file -> file.getFileName().toString().matches("log-[0-9]{19}"))
                        .sorted()
                        .forEach(unread::add);
            }
        }
    }

    /** Makes the directory of a shard that has no history yet. */
    public static void create(Path directory, ClusterFile cluster) throws IOException {
        DurableFiles.createDirectory(directory);
        var genesis = new Buffer().raw(GENESIS.header());
        BlockFormat.appendBlock(genesis, cluster.bytes());
        DurableFiles.replace(directory.resolve("genesis"), genesis.toArray(), false);
    }

    static Path segmentPath(Path directory, long firstLsn) {
        return directory.resolve(String.format(Locale.ROOT, "log-%019d", firstLsn));
    }

    @Override
    public byte[] firstClusterFile() throws IOException {
        Path path = directory.resolve("genesis");
        if (!Files.isRegularFile(path)) {
            return new byte[0];
        }
        try (var genesis = new BlockReader(GENESIS, path)) {
            return Objects.requireNonNullElse(genesis.next(), new byte[0]);
        }
    }

    @Override
    public byte @Nullable [] read() throws IOException {
        while (true) {
            if (reader != null) {
                byte[] record = reader.next();
                if (record != null || !reader.isAtCleanEnd()) {
                    return record;
                }
            }
            if (unread.isEmpty()) {
                return null;
            }
            if (reader != null) {
                reader.close();
            }
            segment = unread.remove();
            reader = new BlockReader(SEGMENT, segment);
        }
    }

    /** What reading found to be missing or not whole, if anything. */
    public Optional<String> damage() {
        if (!Files.isRegularFile(directory.resolve("genesis"))) {
            return Optional.of(directory.resolve("genesis") + " is missing");
        }
        return reader == null || reader.isAtCleanEnd()
                ? Optional.empty()
                : Optional.of(segment + " is not whole after byte " + reader.wholeBytes());
    }

    @Override
    public void beginAppending() throws IOException {
        damage().ifPresent(damage -> LOG.info("Cutting off an unfinished write: {}", damage));
        // Later segments go first, so that a crash in here never leaves one after a gap.
        while (!unread.isEmpty()) {
            Path later = unread.removeLast();
            Files.delete(later);
            DurableFiles.syncParent(later);
        }
        if (reader != null && segment != null) {
            reader.close();
            if (reader.wholeBytes() <= BlockFormat.HEADER_BYTES) {
                Files.delete(segment);
            } else {
                try (var file = FileChannel.open(segment, StandardOpenOption.WRITE)) {
                    file.truncate(reader.wholeBytes());
                    // The last process may have died before it synced records that have just been replayed.
                    file.force(true);
                }
            }
            DurableFiles.syncParent(segment);
        }
        writer = new LogWriter(directory, syncThread, wake);
    }

    @Override
    public void append(long lsn, byte[] seal, byte[] body) {
        requireNonNull(writer).append(lsn, seal, body);
    }

    @Override
    public long durableLsn() {
        return requireNonNull(writer).durableLsn();
    }

    @Override
    public long pendingBytes() {
        return requireNonNull(writer).pendingBytes();
    }

    @Override
    public void close() throws IOException {
        if (reader != null) {
            reader.close();
        }
        if (writer != null) {
            writer.close();
        }
    }
}
