package io.tallystick.node.home;

import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.shard.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;

/**
 * Where a new generation's files are prepared, and how they take the place of the old one's. Until the new cluster file
 * is staged, the home is unchanged. From then on, whichever command next locks the home finishes the swap.
 */
public final class GenerationSwap {
    private GenerationSwap() {}

    public static Path stagedShard(Home home, int shard) {
        return stagedData(home).resolve(home.shard(shard).getFileName().toString());
    }

    /** Where a file of the home waits for the swap. */
    public static Path staged(Path file) {
        return file.resolveSibling(file.getFileName() + ".next");
    }

    /** Where the shard directories are kept that this generation replaced. */
    public static Path replacedData(Home home, ClusterFile generation) {
        return home.data().resolve("before-generation-" + generation.topology().generation());
    }

    public static Path replacedShard(Home home, ClusterFile generation, int shard) {
        return replacedData(home, generation)
                .resolve(home.shard(shard).getFileName().toString());
    }

    /** Removes what an attempt that was never committed left. */
    public static void discard(Home home) throws IOException {
        DurableFiles.deleteTree(stagedData(home));
        for (Path file : swappedFiles(home)) {
            DurableFiles.deleteTree(staged(file));
        }
    }

    /** Refuses now what would make the swap fail once it is committed. */
    public static void prepare(Home home, ClusterFile next) throws IOException {
        if (Files.exists(replacedData(home, next), LinkOption.NOFOLLOW_LINKS)) {
            throw new SetupException(replacedData(home, next) + " is in the way; move it elsewhere");
        }
        for (int shard = 0; shard < next.topology().shards().size(); shard++) {
            if (Files.isDirectory(home.shard(shard), LinkOption.NOFOLLOW_LINKS)
                    && !Files.getFileStore(home.shard(shard)).equals(Files.getFileStore(home.data()))) {
                throw new SetupException(home.shard(shard)
                        + " is a mount point, and cannot be replaced; mount it elsewhere, and make this a link to it");
            }
        }
        discard(home);
        for (Path directory : List.of(home.trust(), home.data(), stagedData(home))) {
            DurableFiles.createDirectory(directory);
        }
    }

    /** Everything else must be staged. */
    public static void commit(Home home, ClusterFile next) throws IOException {
        DurableFiles.replace(staged(home.clusterFile()), next.bytes(), false);
        finish(home);
    }

    public static boolean isCommitted(Home home) {
        return Files.exists(staged(home.clusterFile()));
    }

    /** Does nothing unless a swap was committed. Each step can be repeated. The caller holds the home's lock. */
    public static void finish(Home home) {
        try {
            if (isCommitted(home)) {
                swap(home);
            }
        } catch (IOException e) {
            throw new UnfinishedSwapException(home, " (" + e + ")");
        }
    }

    /** For a command that reads the home without its lock. */
    public static void requireNonePending(Home home) {
        if (isCommitted(home)) {
            throw new UnfinishedSwapException(home, "");
        }
    }

    private static void swap(Home home) throws IOException {
        ClusterFile next = Home.readClusterFile(staged(home.clusterFile()));
        DurableFiles.deleteTree(home.unfinishedMarker());
        for (int shard = 0; shard < next.topology().shards().size(); shard++) {
            if (Files.exists(stagedShard(home, shard))) {
                if (Files.exists(home.shard(shard), LinkOption.NOFOLLOW_LINKS)) {
                    DurableFiles.createDirectory(replacedData(home, next));
                    DurableFiles.rename(home.shard(shard), replacedShard(home, next, shard));
                }
                DurableFiles.rename(stagedShard(home, shard), home.shard(shard));
            }
        }
        DurableFiles.deleteTree(stagedData(home));
        for (Path file : swappedFiles(home)) {
            if (Files.exists(staged(file))) {
                DurableFiles.rename(staged(file), file);
            }
        }
        DurableFiles.rename(staged(home.clusterFile()), home.clusterFile());
    }

    private static Path stagedData(Home home) {
        return home.data().resolve("next");
    }

    /** The old counter is overwritten, which ends its generation for good. */
    private static List<Path> swappedFiles(Home home) {
        return List.of(home.secretFile(), home.counterFile(), home.clientConfig());
    }
}
