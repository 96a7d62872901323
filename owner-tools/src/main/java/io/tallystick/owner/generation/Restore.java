package io.tallystick.owner.generation;

import io.tallystick.node.home.GenerationSwap;
import io.tallystick.node.home.Home;
import io.tallystick.node.home.SetupException;
import io.tallystick.node.pages.PageStoreFactory;
import io.tallystick.node.pages.StoreFile;
import io.tallystick.node.pages.StoreOptions;
import io.tallystick.node.peer.ClusterLayout;
import io.tallystick.node.peer.ClusterView;
import io.tallystick.node.peer.NodeInfo;
import io.tallystick.node.runner.RefusedHistoryException;
import io.tallystick.owner.Owner;
import io.tallystick.owner.Secrets;
import io.tallystick.owner.backup.BackupCheck;
import io.tallystick.owner.backup.BadBackupException;
import io.tallystick.owner.backup.Manifest;
import io.tallystick.owner.cluster.Admin;
import io.tallystick.owner.cluster.ClusterShape;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.protocol.cluster.Topology;
import io.tallystick.recovery.backup.BackupFile;
import io.tallystick.recovery.backup.Progress;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Makes a backup, of a single server or a cluster, the state of a stopped store in a new generation. The home may hold
 * only the owner's files. Unless the backup is whole, a {@link BadBackupException} is thrown before the home is touched.
 */
public final class Restore {
    private interface Target<G extends NewGeneration> {
        G begin(Owner owner, ClusterSecret secret, GenerationFile earlier, Topology backedUp) throws IOException;
    }

    private final Home home;
    private final Path file;
    private final StoreOptions store;
    private final Progress progress;
    private final LossListener listener;

    public Restore(Home home, Path file, StoreOptions store, Progress progress, LossListener listener) {
        this.home = home;
        this.file = file;
        this.store = store;
        this.progress = progress;
        this.listener = listener;
    }

    public void asSingleServer() throws IOException {
        run((owner, secret, earlier, backedUp) -> new SingleGeneration(
                home, owner, secret, earlier, new PageStoreFactory(home, StoreFile.of(home, store.store()), store)));
    }

    /** Leaves a bundle for every node. {@code shape} is empty to keep the cluster's present machines and settings. */
    public ClusterLayout asCluster(Optional<ClusterShape> shape) throws IOException {
        if (Files.exists(home.trust())) {
            throw new SetupException(home.root()
                    + " is the home of a node; copy the owner's files to owner/ in an empty home, and restore there");
        }
        Target<ClusterBootstrap> target = (owner, secret, earlier, backedUp) -> {
            requireStopped();
            ClusterShape wanted = shape.isPresent()
                    ? shape.get()
                    : ClusterShape.of(Home.parse(home.ownerLayoutFile(), ClusterLayout::parse));
            int shards = backedUp.shards().size();
            ClusterBootstrap.Signer signer = endorsers -> earlier.sign(owner, endorsers, false);
            return new ClusterBootstrap(home, owner, secret, wanted.in(backedUp.placement()), shards, store, signer);
        };
        return run(target).layout();
    }

    private <G extends NewGeneration> G run(Target<G> target) throws IOException {
        ClusterSecret secret = Secrets.readSecret(home);
        Owner owner = Owner.read(home);
        try (Closeable lock = Secrets.lockWithTrust(home);
                Closeable ownersLock = owner.lock()) {
            Manifest manifest = BackupCheck.run(home, file, progress);
            GenerationSwap.finish(home);
            var earlier = new GenerationFile(home, secret, manifest.cluster());
            try (G next =
                    target.begin(owner, secret, earlier, manifest.cluster().topology())) {
                carry(next, manifest);
                for (int shard = 0; shard < manifest.logHeads().size(); shard++) {
                    listener.carried(shard, manifest.logHeads().get(shard), next.certified(shard), Optional.empty());
                }
                next.succeed(earlier, listener);
                return next;
            }
        }
    }

    private void carry(NewGeneration next, Manifest manifest) throws IOException {
        progress.begin("restoring", Files.size(file));
        try (var backup = new BackupFile(file, progress)) {
            backup.manifest();
            for (int shard = 0; shard < manifest.logHeads().size(); shard++) {
                BackupFile.Section section = backup.nextSection();
                // The file can change after the check, so the owner signs only for the state that was checked.
                next.carry(shard, section, section, manifest.logHeads().get(shard)::equals);
            }
        } catch (RefusedHistoryException | MalformedException e) {
            throw BackupCheck.bad(file, "it changed while it was being restored", e);
        }
    }

    /** Old nodes would go on taking writes from clients that have not heard of the new generation. */
    private void requireStopped() throws IOException {
        for (Home node : home.nodes()) {
            node.lock().close();
        }
        if (home.isClusterOwners()) {
            try (var admin = new Admin(home)) {
                ClusterView view = admin.view();
                List<Integer> running = view.layout().nodeInfos().stream()
                        .map(NodeInfo::number)
                        .filter(view::isRunning)
                        .toList();
                if (!running.isEmpty()) {
                    throw new SetupException(
                            "nodes " + running + " are still running; stop every node before a restore");
                }
            }
        }
    }
}
