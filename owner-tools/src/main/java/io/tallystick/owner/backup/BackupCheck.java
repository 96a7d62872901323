package io.tallystick.owner.backup;

import io.tallystick.node.home.Home;
import io.tallystick.node.home.SetupException;
import io.tallystick.owner.Secrets;
import io.tallystick.protocol.LogHead;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.bytes.NewerFormatException;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.protocol.crypto.Hmac;
import io.tallystick.protocol.verifier.CheckpointSeal;
import io.tallystick.protocol.verifier.RecordHeader;
import io.tallystick.recovery.backup.BackupFile;
import io.tallystick.recovery.backup.Progress;
import io.tallystick.shard.LogSource;
import io.tallystick.shard.checkpoint.CheckpointImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/**
 * Checks every byte of a backup, without holding its data. The manifest names records that were certified, and
 * each tag covers all that came before it, so no request has to be run again.
 */
public final class BackupCheck {
    static final String NOT_AS_SEALED = "has a checkpoint that does not hold what was sealed";

    private BackupCheck() {}

    /** Throws a {@link BadBackupException} unless the backup is whole. The home supplies only the store's secrets. */
    public static Manifest run(Home home, Path file, Progress progress) throws IOException {
        List<ClusterSecret> secrets = Secrets.readAll(home);
        try {
            return check(secrets, file, progress);
        } catch (NewerFormatException e) {
            throw Home.unusable(file, e);
        } catch (MalformedException e) {
            throw bad(file, String.valueOf(e.getMessage()), e);
        }
    }

    public static BadBackupException bad(Path file, String reason, RuntimeException cause) {
        return new BadBackupException(
                file + " is not a good backup: " + reason + ". Nothing was changed; use another copy.", cause);
    }

    /** Throws a {@link MalformedException} that says what is wrong. */
    public static Manifest check(List<ClusterSecret> secrets, Path file, Progress progress) throws IOException {
        if (Files.isDirectory(file)) {
            throw new SetupException(file + " is a directory, and a backup is one file");
        }
        progress.begin("checking the backup", Files.size(file));
        try (var backup = new BackupFile(file, progress)) {
            Manifest manifest = Manifest.open(backup.manifest(), secrets);
            ClusterSecret secret = Secrets.find(secrets, manifest.cluster()).orElseThrow();
            for (int shard = 0; shard < manifest.logHeads().size(); shard++) {
                BackupFile.Section section = backup.nextSection();
                LogHead end = followLog(secret, shard, section, base(secret, shard, section));
                LogHead certified = manifest.logHeads().get(shard);
                // Stops a genuine history that is shorter than the certified one, or has forked from it.
                String otherwise = "does not lead to record " + certified.position() + ", which was final";
                require(end.equals(certified), shard, otherwise);
            }
            backup.expectEnd();
            return manifest;
        }
    }

    private static LogHead base(ClusterSecret secret, int shard, BackupFile.Section section) throws IOException {
        if (!section.exists()) {
            return LogHead.start(section.firstClusterFile());
        }
        var seal = new CheckpointSeal(sealOf(secret, shard, section));
        // The pages take a second pass, since the seal comes last and says how they were tagged.
        var table = new TableOfPages(secret, seal);
        section.read(block -> CheckpointImage.unpack(block, table));
        require(table.matchesSeal(), shard, NOT_AS_SEALED);
        return seal.logHead();
    }

    /** Checks all of a checkpoint but its pages. */
    static byte[] sealOf(ClusterSecret secret, int shard, BackupFile.Section section) throws IOException {
        require(section.firstClusterFile().length == 0, shard, "has a block too many");
        var image = new CheckpointImage();
        section.read(image::add);
        image.finish();
        boolean sealed = secret.checkpointKey(shard).endsWithTag(image.seal());
        require(sealed, shard, "has a checkpoint that its verifier did not seal");
        require(image.matchesSeal(), shard, NOT_AS_SEALED);
        return image.seal();
    }

    private static LogHead followLog(ClusterSecret secret, int shard, LogSource log, LogHead base) throws IOException {
        Hmac key = secret.logKey(shard);
        LogHead end = base;
        for (byte[] record = log.read(); record != null; record = log.read()) {
            end = follow(key, shard, end, record);
        }
        return end;
    }

    /** Checks that the record is the next after {@code end}, and returns the new end. */
    static LogHead follow(Hmac key, int shard, LogHead end, byte[] record) {
        require(RecordHeader.isAuthentic(key, record), shard, "has a record that its verifier did not write");
        require(Arrays.equals(RecordHeader.previousTag(record), end.tag()), shard, "has a record out of its place");
        return RecordHeader.logHead(record);
    }

    static void require(boolean holds, int shard, String otherwise) {
        if (!holds) {
            throw new MalformedException("shard " + shard + " " + otherwise);
        }
    }
}
