package io.tallystick.node.home;

import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.cluster.ClusterFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The cluster files in a home's {@code generations/}. They are as the disk has them, and may be damaged or another cluster's. */
public final class ArchivedGenerations {
    private ArchivedGenerations() {}

    public static List<Path> filesIn(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            return List.of();
        }
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.filter(entry -> entry.toString().endsWith(".conf") && Files.isRegularFile(entry))
                    .sorted()
                    .toList();
        }
    }

    /**
     * The last version of the cluster file that had other keys for the shards, or 0. A client with such a file would take every
     * answer for a forgery, so the server tells it the real cause.
     */
    public static int lastVersionOfAnOldSecret(Home home, ClusterFile current) throws IOException {
        int last = 0;
        for (Path path : filesIn(home.generations())) {
            try {
                ClusterFile old = ClusterFile.parse(Files.readAllBytes(path));
                if (current.supersedes(old)
                        && old.version() < current.version()
                        && old.topology().hasOtherKeysThan(current.topology())) {
                    last = Math.max(last, old.version());
                }
            } catch (MalformedException damaged) {
                // It costs only the better message.
            }
        }
        return last;
    }
}
