package io.tallystick.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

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
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * The highest final position seen on each shard, kept across runs. Several processes and clusters may share one file:
 * it only ever rises.
 *
 * <pre>
 * tallystick-client-state 1
 * final CLUSTER[:HELD:SEEN] SHARD POSITION
 * </pre>
 *
 * HELD is the hash of the generation whose cluster file the client had. SEEN is the hash of the generation in which it
 * saw the position, which is the same or a later one. Both go in the cluster's field, so that an older client can use
 * the file and keeps the line.
 */
final class StateFile {
    private static final String FORMAT = "tallystick-client-state";
    private static final int FORMAT_VERSION = 1;
    private static final Pattern NAME = Pattern.compile("[^:]+((:[0-9a-f]{64}){2})?");
    /** A file lock keeps out other processes, but not other threads. */
    private static final Object JVM_LOCK = new Object();

    private final Path path;
    private final String cluster;
    private final Topology topology;
    private final String held;
    private Map<Integer, HistoryPosition> saved = Map.of();

    StateFile(Path path, Topology topology) {
        this.path = path;
        this.topology = topology;
        this.held = Bytes.hex(topology.hash());
        this.cluster = Bytes.hex(topology.clusterId());
    }

    Map<Integer, HistoryPosition> load() throws IOException {
        var highest = new TreeMap<Integer, HistoryPosition>();
        read().forEach((name, shards) -> shards.forEach((shard, position) -> {
            List<String> parts = List.of(name.split(":", -1));
            var seen = new HistoryPosition(position, parts.size() == 1 ? "" : parts.get(2));
            if (parts.get(0).equals(cluster) && binds(seen, parts.subList(1, parts.size()))) {
                highest.merge(shard, seen, HistoryPosition::max);
            }
        }));
        return highest;
    }

    /**
     * Whether a saved position applies to this client. Whoever gave it a later generation's cluster file has accepted
     * the loss of what that generation lacks. A position that was seen with the cluster file of a twin, or of a
     * rehearsed restore, says nothing about this client's store.
     */
    private boolean binds(HistoryPosition seen, List<String> hashes) {
        return hashes.isEmpty() ? seen.generation() >= topology.generation() : hashes.contains(held);
    }

    synchronized void save(Map<Integer, HistoryPosition> highest) throws IOException {
        if (highest.equals(saved) || highest.values().stream().allMatch(HistoryPosition.NOTHING::equals)) {
            return;
        }
        synchronized (JVM_LOCK) {
            try (var lock = FileChannel.open(sibling(".lock"), CREATE, WRITE);
                    FileLock locked = lock.lock()) {
                Map<String, Map<Integer, Position>> all = read();
                boolean rose = false;
                for (Map.Entry<Integer, HistoryPosition> shard : highest.entrySet()) {
                    rose |= raise(all, shard.getKey(), shard.getValue());
                }
                if (rose) {
                    write(all);
                }
            }
        }
        saved = highest;
    }

    private boolean raise(Map<String, Map<Integer, Position>> all, int shard, HistoryPosition seen) {
        String name =
                seen.generationHash().isEmpty() ? cluster : String.join(":", cluster, held, seen.generationHash());
        Map<Integer, Position> shards = all.computeIfAbsent(name, unused -> new TreeMap<>());
        boolean higher = seen.position().compareTo(shards.getOrDefault(shard, Position.NONE)) > 0;
        if (higher) {
            shards.put(shard, seen.position());
        }
        return higher;
    }

    private Map<String, Map<Integer, Position>> read() throws IOException {
        var all = new TreeMap<String, Map<Integer, Position>>();
        try {
            var lines = new Lines(Files.readString(path, ISO_8859_1));
            lines.header(FORMAT, FORMAT_VERSION);
            while (lines.at("final")) {
                List<String> fields = lines.fields("final", 3);
                Position position = Position.read(new Reader(lines.hex(fields.get(2), 2 * Long.BYTES)));
                if (!NAME.matcher(fields.get(0)).matches()) {
                    throw lines.error("a cluster's id was expected, alone or with two generations' hashes");
                }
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
        Files.writeString(temporary, text, CREATE, TRUNCATE_EXISTING, WRITE, SYNC);
        Files.move(temporary, path, StandardCopyOption.ATOMIC_MOVE);
    }

    private Path sibling(String suffix) {
        return path.resolveSibling(path.getFileName() + suffix);
    }
}
