package io.tallystick.node;

import io.tallystick.protocol.Mark;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.recovery.BackupFile;
import io.tallystick.recovery.Progress;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Makes a backup the state of a stopped home, or of one that holds only the owner's files, in a new generation. */
public final class Restore {
    private Restore() {}

    /** Throws a {@link BadBackupException} before it has touched the home, unless the backup is whole. */
    public static Rebirth run(Home home, Path file, Progress progress) throws IOException {
        ClusterSecret secret = home.readAnySecret();
        Owner owner = Owner.read(home);
        try (Closeable lock = home.lock();
                Closeable ownersLock = owner.lock()) {
            Manifest manifest = BackupCheck.run(home, file, progress);
            GenerationSwap.finish(home);
            try (var next = new NewGeneration(home, owner, secret, manifest.cluster());
                    var backup = new BackupFile(file, progress)) {
                Optional<List<Mark>> certified = Rebirth.certifiedIn(home, secret);
                next.prepare();
                progress.begin("restoring", Files.size(file));
                backup.manifest();
                var shards = new ArrayList<Rebirth.Shard>();
                for (int shard = 0; shard < manifest.marks().size(); shard++) {
                    int number = shard;
                    BackupFile.Section section = backup.nextSection();
                    // The file can change after the check, so the owner signs only for the state that was checked.
                    Mark kept =
                            next.carry(shard, section, section, manifest.marks().get(shard)::equals);
                    shards.add(new Rebirth.Shard(
                            kept.position(),
                            certified.map(marks -> marks.get(number).position()),
                            Optional.empty()));
                }
                next.commit();
                return Rebirth.of(home, next.cluster(), shards);
            } catch (RefusedHistoryException | MalformedException e) {
                throw BackupCheck.bad(file, "it changed while it was being restored", e);
            }
        }
    }
}
