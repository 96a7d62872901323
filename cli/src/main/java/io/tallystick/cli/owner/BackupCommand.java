package io.tallystick.cli.owner;

import io.tallystick.cli.common.Exit;
import io.tallystick.cli.common.Subcommand;
import io.tallystick.cli.common.Text;
import io.tallystick.cli.common.Ticker;
import io.tallystick.node.home.Home;
import io.tallystick.owner.backup.Backup;
import io.tallystick.owner.backup.BackupCheck;
import io.tallystick.owner.backup.Manifest;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.recovery.backup.Progress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.temporal.ChronoUnit;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "backup",
        description = {
            "Copy all that is final to one file, and check it. The server may be running.",
            "Run it on a single server's machine, or on the home of a cluster's owner."
        })
public final class BackupCommand extends Subcommand {
    @Parameters(paramLabel = "FILE")
    Path file = Path.of("");

    @Option(
            names = "--check",
            description = "Only check an existing backup. That needs no server, and of the home only owner/.")
    boolean check;

    @Option(names = "--force", description = "Replace the file if it exists.")
    boolean force;

    @Option(
            names = "--unconfirmed",
            description =
                    "For a cluster whose counter is lost: take the longest history that any replica shows. Nothing vouches that it is the latest.")
    boolean unconfirmed;

    @Override
    protected int run() throws IOException {
        if (!check) {
            requireUsableTarget();
        }
        Manifest manifest;
        try (var ticker = new Ticker(terminal(), "opening the files")) {
            manifest = check ? BackupCheck.run(home(), file, ticker) : take(ticker);
        }
        if (check && isOfAnOldSecret(manifest)) {
            tell("the backup is from before the store got a new secret, so only 'tally restore --new-secret' takes it");
            tell(LossReport.FORGEABLE);
        }
        var heads = manifest.logHeads();
        println(file + ": a good backup of " + heads.size() + " shard(s), taken "
                + manifest.takenAt().truncatedTo(ChronoUnit.SECONDS) + ", " + Text.size(Files.size(file)));
        for (int shard = 0; shard < heads.size(); shard++) {
            println("shard " + shard + ": up to record " + heads.get(shard).position());
        }
        return Exit.DONE;
    }

    private boolean isOfAnOldSecret(Manifest manifest) throws IOException {
        for (Path path : List.of(home().ownerClusterFile(), home().clusterFile())) {
            ClusterFile known = Files.exists(home().ownerSecrets()) && Files.exists(path)
                    ? Home.readClusterFile(path)
                    : manifest.cluster();
            if (known.supersedes(manifest.cluster())
                    && known.topology().hasOtherKeysThan(manifest.cluster().topology())) {
                return true;
            }
        }
        return false;
    }

    private Manifest take(Progress progress) throws IOException {
        if (unconfirmed && !home().isOfCluster()) {
            throw new IllegalArgumentException(
                    "--unconfirmed is for a cluster; a single server that has lost its counter needs 'tally recover'");
        }
        Manifest taken = Backup.take(home(), file, unconfirmed, progress);
        if (unconfirmed && taken.logHeads().size() > 1) {
            tell(LossReport.HALF_APPLIED);
        }
        return taken;
    }

    private void requireUsableTarget() {
        Path parent = file.toAbsolutePath().getParent();
        if (parent == null || (Files.exists(file) && !Files.isRegularFile(file))) {
            throw new IllegalArgumentException(file + " is not a plain file; name the file to write");
        }
        if (!Files.isDirectory(parent)) {
            throw new IllegalArgumentException(
                    "there is no directory " + parent + "; create it, or choose another path");
        }
        if (Files.exists(file) && !force) {
            throw new IllegalArgumentException(file + " exists; choose another name, or replace it with --force");
        }
    }
}
