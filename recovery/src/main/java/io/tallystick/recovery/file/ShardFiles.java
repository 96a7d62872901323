package io.tallystick.recovery.file;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The names of the files in one shard's directory. Segments and checkpoints are numbered by an LSN. */
public record ShardFiles(Path directory) {
    private static final String SEGMENT = "log-";
    private static final String CHECKPOINT = "checkpoint-";

    public Path genesis() {
        return directory.resolve("genesis");
    }

    /** The log from this record on. */
    public Path segment(long firstLsn) {
        return numbered(SEGMENT, firstLsn);
    }

    /** The state after this record. */
    public Path checkpoint(long lsn) {
        return numbered(CHECKPOINT, lsn);
    }

    public Path evidence(long lsn) {
        return numbered("evidence-", lsn);
    }

    public Path draft() {
        return directory.resolve("checkpoint.new");
    }

    public NavigableMap<Long, Path> segments() throws IOException {
        return list(SEGMENT);
    }

    public NavigableMap<Long, Path> checkpoints() throws IOException {
        return list(CHECKPOINT);
    }

    private Path numbered(String prefix, long lsn) {
        return directory.resolve(String.format(Locale.ROOT, "%s%019d", prefix, lsn));
    }

    private NavigableMap<Long, Path> list(String prefix) throws IOException {
        var found = new TreeMap<Long, Path>();
        if (Files.isDirectory(directory)) {
            try (Stream<Path> files = Files.list(directory)) {
                for (Path file : files.toList()) {
                    String name = file.getFileName().toString();
                    if (name.matches(prefix + "[0-8][0-9]{18}")) {
                        found.put(Long.parseLong(name.substring(prefix.length())), file);
                    }
                }
            }
        }
        return found;
    }
}
