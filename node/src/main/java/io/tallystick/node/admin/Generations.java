package io.tallystick.node.admin;

import io.tallystick.node.BackupCheck;
import io.tallystick.node.GenerationFile;
import io.tallystick.node.Home;
import io.tallystick.node.HomeCreation;
import io.tallystick.node.LossListener;
import io.tallystick.node.Manifest;
import io.tallystick.node.NodeOptions;
import io.tallystick.node.Owner;
import io.tallystick.node.Restore;
import io.tallystick.node.SetupException;
import io.tallystick.node.pages.StoreOptions;
import io.tallystick.node.peer.Census;
import io.tallystick.node.peer.Layout;
import io.tallystick.node.peer.Site;
import io.tallystick.protocol.cluster.ClientConfig;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.protocol.cluster.Contact;
import io.tallystick.protocol.cluster.Placement;
import io.tallystick.protocol.cluster.Topology;
import io.tallystick.protocol.crypto.SigningKey;
import io.tallystick.recovery.backup.Progress;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.List;
import java.util.Optional;

/** The two ways in which a cluster's generation begins: empty, or from a backup. Each leaves a bundle for every node. */
public final class Generations {
    private Generations() {}

    /** Makes an empty home that of a new cluster's owner. */
    public static Layout create(Home home, Shape given, Placement placement, int shards, Progress progress)
            throws IOException {
        Shape shape = given.in(placement);
        try (Closeable lock = home.lock()) {
            var creation = new HomeCreation(home);
            // A bundle may have been copied and run, whatever the marker says.
            if (!creation.isNeeded() || !home.nodes().isEmpty()) {
                throw new SetupException(home.root() + " already holds a store, or part of one; use an empty --home");
            }
            creation.mark();
            var random = new SecureRandom();
            Owner owner = Owner.create(home, random);
            ClusterSecret secret = owner.createSecret(random);
            SigningKey client = SigningKey.generate(random);
            try (var founding = new Founding(home, owner, secret, shape, shards, StoreOptions.defaults())) {
                ClusterFile cluster = owner.sign(
                        1,
                        Topology.first(secret, placement, shards, founding.endorsers()),
                        List.of(Owner.administrator("admin", client)));
                for (int shard = 0; shard < shards; shard++) {
                    progress.begin("creating shard " + shard, 0);
                    founding.begin(cluster, shard);
                }
                creation.finish();
                founding.commit(
                        new ClientConfig(client, Contact.plain("127.0.0.1", NodeOptions.DEFAULT_PORT), cluster));
                return founding.layout();
            }
        }
    }

    /**
     * Makes a backup, of a cluster or of a single node, the state of a cluster whose nodes are all stopped.
     *
     * @param shape empty for the hosts that the cluster has
     */
    public static Layout restore(
            Home home, Path file, Optional<Shape> shape, StoreOptions store, Progress progress, LossListener listener)
            throws IOException {
        if (Files.exists(home.trust())) {
            throw new SetupException(home.root()
                    + " is the home of a node; copy the owner's files to owner/ in an empty home, and restore there");
        }
        ClusterSecret secret = home.readAnySecret();
        Owner owner = Owner.read(home);
        try (Closeable lock = home.lock();
                Closeable ownersLock = owner.lock()) {
            Manifest manifest = BackupCheck.run(home, file, progress);
            requireStopped(home);
            int shards = manifest.marks().size();
            Shape wanted =
                    shape.isPresent() ? shape.get() : Shape.of(Home.parse(home.ownerLayoutFile(), Layout::parse));
            try (var founding = new Founding(
                    home, owner, secret, wanted.in(manifest.cluster().topology().placement()), shards, store)) {
                var next = new GenerationFile(home, secret, manifest.cluster());
                ClientConfig client = next.sign(owner, founding.endorsers(), false);
                Restore.carry(founding.carrier(client.cluster()), file, manifest, progress);
                for (int shard = 0; shard < shards; shard++) {
                    listener.carried(shard, manifest.marks().get(shard), Optional.empty(), Optional.empty());
                }
                next.archive(client.cluster());
                listener.begun(client.cluster().topology().generation(), founding.commit(client));
                return founding.layout();
            }
        }
    }

    /** Old nodes would go on taking writes from clients that have not heard of the new generation. */
    private static void requireStopped(Home home) throws IOException {
        for (Home node : home.nodes()) {
            node.lock().close();
        }
        if (home.isClusterOwners()) {
            try (var admin = new Admin(home)) {
                Census census = admin.census();
                List<Integer> running = census.layout().sites().stream()
                        .map(Site::number)
                        .filter(census::isRunning)
                        .toList();
                if (!running.isEmpty()) {
                    throw new SetupException(
                            "nodes " + running + " are still running; stop every node before a restore");
                }
            }
        }
    }
}
