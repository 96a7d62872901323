package io.tallystick.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tallystick.protocol.Position;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.Lines;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cluster.Topology;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The highest final position seen on each shard, kept across runs. Several processes and clusters may share one file:
 * it only ever rises.
 *
 * <pre>
 * tallystick-client-state 1
 * final CLUSTER SHARD POSITION
 * </pre>
 */
final class StateFile {
    private static final String FORMAT = "tallystick-client-state";
    private static final int FORMAT_VERSION = 1;
    /** A file lock keeps out other processes, but not other threads. */
    private static final Object JVM_LOCK = new Object();

    private final Path path;
    private final String cluster;
    private Map<Integer, Position> saved = Map.of();

    StateFile(Path path, Topology topology) {
        this.path = path;
        this.cluster = Bytes.hex(topology.clusterId());
    }

    Map<Integer, Position> load() throws IOException {
        return read().getOrDefault(cluster, Map.of());
    }

    synchronized void save(Map<Integer, Position> positions) throws IOException {
        if (positions.equals(saved) || positions.values().stream().allMatch(Position.NONE::equals)) {
            return;
        }
        synchronized (JVM_LOCK) {
            try (var lock = FileChannel.open(sibling(".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
                    FileLock held = lock.lock()) {
                Map<String, Map<Integer, Position>> all = read();
                Map<Integer, Position> own = all.computeIfAbsent(cluster, id -> new TreeMap<>());
                var before = new TreeMap<>(own);
                positions.forEach((shard, position) -> own.merge(shard, position, Position::max));
                if (!own.equals(before)) {
                    write(all);
                }
            }
        }
        saved = positions;
    }

    private Map<String, Map<Integer, Position>> read() throws IOException {
        var all = new TreeMap<String, Map<Integer, Position>>();
        try {
            var lines = new Lines(Files.readString(path, ISO_8859_1));
            lines.header(FORMAT, FORMAT_VERSION);
            while (lines.at("final")) {
                List<String> fields = lines.fields("final", 3);
                Position position = Position.read(new Reader(lines.hex(fields.get(2), 2 * Long.BYTES)));
                all.computeIfAbsent(fields.get(0), id -> new TreeMap<>()).put(lines.number(fields.get(1)), position);
            }
            lines.expectEnd();
        } catch (NoSuchFileException firstRun) {
            return all;
        } catch (MalformedException e) {
            throw new IOException(
                    path + " is not a client state file (" + e.getMessage()
                            + "); restore it, or delete it to forget what this client has seen",
                    e);
        }
        return all;
    }

    private void write(Map<String, Map<Integer, Position>> all) throws IOException {
        var text = new StringBuilder(FORMAT + " " + FORMAT_VERSION + "\n");
        all.forEach((id, shards) -> shards.forEach((shard, position) -> text.append("final " + id + " " + shard + " "
                + Bytes.hex(position.write(new Buffer()).toArray()) + "\n")));
        Path temporary = sibling(".new");
        Files.writeString(
                temporary,
                text,
                StandardOpenOption.CREATE,
                StandardOpenOption.TRUNCATE_EXISTING,
                StandardOpenOption.WRITE,
                StandardOpenOption.SYNC);
        Files.move(temporary, path, StandardCopyOption.ATOMIC_MOVE);
    }

    private Path sibling(String suffix) {
        return path.resolveSibling(path.getFileName() + suffix);
    }
}
