package io.tallystick.node.home;

import io.tallystick.protocol.Limits;
import io.tallystick.shard.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * Tracks the creation of a new home. A marker file is written first, and removed once every shard's start record is
 * certified and before any client is served. So a home with the marker holds nobody's data, and can be made again from
 * nothing.
 */
public final class HomeCreation {
    private final Home home;

    public HomeCreation(Home home) {
        this.home = home;
    }

    /** False if any part of a finished home is there. A partly missing home is an error, never a fresh start. */
    public boolean isNeeded() {
        return Files.exists(home.unfinishedMarker())
                || Stream.of(home.clusterFile(), home.clientConfig(), home.data(), home.trust(), home.owner())
                        .allMatch(HomeCreation::isAbsentOrEmpty);
    }

    /** Marks the home as unfinished, and removes what an earlier attempt left. */
    public void markUnfinished() throws IOException {
        DurableFiles.replace(home.unfinishedMarker(), new byte[0], false);
        for (int shard = 0; Files.isDirectory(home.data()) && shard < Limits.SHARDS; shard++) {
            DurableFiles.deleteTree(home.shard(shard));
        }
    }

    public void finish() throws IOException {
        Files.delete(home.unfinishedMarker());
        DurableFiles.syncParent(home.unfinishedMarker());
    }

    /** An empty directory may be a mount point that was prepared for the store. */
    private static boolean isAbsentOrEmpty(Path path) {
        try (Stream<Path> entries = Files.list(path)) {
            return entries.allMatch(entry -> entry.endsWith("lost+found"));
        } catch (IOException e) {
            return e instanceof NoSuchFileException;
        }
    }
}
