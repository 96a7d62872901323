package io.tallystick.node;

import io.tallystick.node.pages.Paging;
import io.tallystick.node.pages.StoreFile;
import io.tallystick.node.pages.StoreOptions;
import io.tallystick.protocol.Mark;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.recovery.backup.BackupFile;
import io.tallystick.recovery.backup.Progress;
import io.tallystick.shard.LogSource;
import io.tallystick.shard.checkpoint.CheckpointSource;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Predicate;

/** Makes a backup the state of a stopped home, or of one that holds only the owner's files, in a new generation. */
public final class Restore {
    private Restore() {}

    /** Throws a {@link BadBackupException} before it has touched the home, unless the backup is whole. */
    public static void run(Home home, Path file, StoreOptions store, Progress progress, LossListener listener)
            throws IOException {
        ClusterSecret secret = home.readAnySecret();
        Owner owner = Owner.read(home);
        try (Closeable lock = home.lockWithTrust();
                Closeable ownersLock = owner.lock()) {
            Manifest manifest = BackupCheck.run(home, file, progress);
            GenerationSwap.finish(home);
            try (var next = new NewGeneration(
                    home,
                    owner,
                    secret,
                    manifest.cluster(),
                    new Paging(home, StoreFile.of(home, store.store()), store))) {
                next.prepare();
                carry(next::carry, file, manifest, progress);
                for (int shard = 0; shard < manifest.marks().size(); shard++) {
                    listener.carried(shard, manifest.marks().get(shard), next.certified(shard), Optional.empty());
                }
                next.commit(listener);
            }
        }
    }

    /** Begins one shard's next generation. The owner may sign only for a history whose end {@code approval} accepts. */
    public interface Carrier {
        void carry(int shard, CheckpointSource checkpoint, LogSource log, Predicate<Mark> approval) throws IOException;
    }

    /** Gives {@code next} each shard of a backup that has been checked. */
    public static void carry(Carrier next, Path file, Manifest manifest, Progress progress) throws IOException {
        progress.begin("restoring", Files.size(file));
        try (var backup = new BackupFile(file, progress)) {
            backup.manifest();
            for (int shard = 0; shard < manifest.marks().size(); shard++) {
                BackupFile.Section section = backup.nextSection();
                // The file can change after the check, so the owner signs only for the state that was checked.
                next.carry(shard, section, section, manifest.marks().get(shard)::equals);
            }
        } catch (RefusedHistoryException | MalformedException e) {
            throw BackupCheck.bad(file, "it changed while it was being restored", e);
        }
    }
}
