package io.tallystick.node;

import io.tallystick.protocol.Mark;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.recovery.backup.BackupWriter;
import io.tallystick.recovery.backup.FrozenShard;
import io.tallystick.recovery.backup.Progress;
import io.tallystick.shard.DurableFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Copies all that is final in a home to one file. The server may be running, and is neither asked nor stopped. */
public final class Backup implements Closeable {
    /** An attempt fails only if a checkpoint is published while its files are being opened. */
    private static final int ATTEMPTS = 100;

    private final Home home;
    private final ClusterSecret secret;
    private final ClusterFile cluster;
    private final List<FrozenShard> shards = new ArrayList<>();
    private final List<Mark> marks = new ArrayList<>();

    private Backup(Home home) throws IOException {
        GenerationSwap.requireNonePending(home);
        this.home = home;
        this.secret = home.readAnySecret();
        this.cluster = home.readClusterFileOf(secret);
    }

    /** The file gets its name only once it is synced and has passed {@link BackupCheck}. */
    public static Manifest take(Home home, Path file, Progress progress) throws IOException {
        try (var backup = new Backup(home)) {
            return publish(file, draft -> {
                backup.write(draft, progress);
                return backup.check(draft, progress);
            });
        }
    }

    /** Writes a backup to a path where there is no file, and checks it. */
    public interface Maker {
        Manifest make(Path draft) throws IOException;
    }

    /** Gives a backup its name once it has been made. */
    public static Manifest publish(Path file, Maker maker) throws IOException {
        Path draft = file.resolveSibling(
                file.getFileName() + "." + ProcessHandle.current().pid() + ".partial");
        try {
            Files.deleteIfExists(draft);
            Manifest manifest = maker.make(draft);
            DurableFiles.rename(draft, file);
            return manifest;
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    private void write(Path draft, Progress progress) throws IOException {
        Instant now = Instant.now();
        for (int shard = 0; shard < cluster.topology().shards().size(); shard++) {
            freeze(shard);
        }
        progress.begin(
                "writing the backup",
                shards.stream().mapToLong(FrozenShard::bytes).sum());
        try (var writer = new BackupWriter(draft, new Manifest(now, cluster, marks).seal(secret), progress)) {
            for (int shard = 0; shard < shards.size(); shard++) {
                writer.addShard(shards.get(shard), marks.get(shard).position().lsn());
            }
            writer.finish();
        }
    }

    /** The counter is never ahead of the disk, so files that are opened after it is read hold all that it has certified. */
    private void freeze(int shard) throws IOException {
        for (int attempt = 1; attempt <= ATTEMPTS; attempt++) {
            Mark mark = EmbeddedTrust.certified(home, secret, cluster).get(shard);
            if (mark.equals(Mark.NONE)) {
                throw new SetupException(home.root() + " has never been served; run 'tally serve' first");
            }
            FrozenShard frozen = FrozenShard.tryOpen(home.shard(shard)).orElse(null);
            // A checkpoint that stays ahead of the counter is no race, and the check will refuse it.
            if (frozen != null && (frozen.checkpointLsn() <= mark.position().lsn() || attempt == ATTEMPTS)) {
                shards.add(frozen);
                marks.add(mark);
                return;
            }
            if (frozen != null) {
                frozen.close();
            }
        }
        throw new IOException("the files in " + home.shard(shard) + " keep changing or cannot be opened; try again");
    }

    private Manifest check(Path draft, Progress progress) throws IOException {
        try {
            return BackupCheck.check(secret, draft, progress);
        } catch (MalformedException e) {
            GenerationSwap.requireNonePending(home);
            if (home.readClusterFile().topology().generation()
                    != cluster.topology().generation()) {
                throw new IOException("the home was restored meanwhile; take the backup again", e);
            }
            throw new BadBackupException(
                    "no backup was made, because " + home.data() + " is damaged or old: " + e.getMessage()
                            + ". If the server is running, write a key and stop it, which takes a new checkpoint.",
                    e);
        }
    }

    @Override
    public void close() throws IOException {
        for (FrozenShard shard : shards) {
            shard.close();
        }
    }
}
