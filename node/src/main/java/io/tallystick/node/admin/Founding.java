package io.tallystick.node.admin;

import io.tallystick.enclave.verifier.Verifier;
import io.tallystick.node.Home;
import io.tallystick.node.Owner;
import io.tallystick.node.Restore;
import io.tallystick.node.ShardRunner;
import io.tallystick.node.cluster.LocalGroups;
import io.tallystick.node.pages.Paging;
import io.tallystick.node.pages.StoreChoice;
import io.tallystick.node.pages.StoreFile;
import io.tallystick.node.pages.StoreOptions;
import io.tallystick.node.peer.Layout;
import io.tallystick.node.peer.Site;
import io.tallystick.protocol.Mark;
import io.tallystick.protocol.cluster.ClientConfig;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.protocol.crypto.PublicKey;
import io.tallystick.recovery.checkpoint.FileCheckpoints;
import io.tallystick.recovery.counter.JointCounter;
import io.tallystick.recovery.counter.LocalCounter;
import io.tallystick.recovery.log.FileLog;
import io.tallystick.shard.Counter;
import io.tallystick.shard.DurableFiles;
import io.tallystick.shard.engine.Origin;
import io.tallystick.shard.engine.ShardOptions;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Begins a generation of a cluster on the owner's machine, where the owner's key and all the first endorsers are at
 * hand. Each shard's first checkpoint goes into the bundles, so that a node never needs the owner in order to start.
 * The bundles are made aside, and closing it without a commit removes them.
 */
final class Founding implements Closeable {
    private final Home home;
    private final Home stage;
    private final Owner owner;
    private final ClusterSecret secret;
    private final List<Bundle> bundles;

    /** Endorsers without a disk do not exist yet, so one of the owner's stands in until it can hand over to them. */
    private final List<Bundle> firstSet;

    private final Layout layout;
    private final StoreOptions store;
    private final KnownStores known;
    private final Paging paging;

    /** The bundles get the store that {@code store} names, or else those that the nodes are known to have had. */
    Founding(Home home, Owner owner, ClusterSecret secret, Shape shape, int shards, StoreOptions store)
            throws IOException {
        this.store = store;
        this.known = KnownStores.recall(home);
        // The nodes' Redis may be out of reach from here, and its data too large for memory.
        boolean fits = store.store().map(StoreChoice.CHRONICLE::equals).orElseGet(known::areAllResident);
        this.paging = new Paging(home, StoreFile.fresh(fits ? StoreChoice.CHRONICLE : StoreChoice.ROCKSDB), store);
        this.home = home;
        this.stage = new Home(home.root().resolve("next-nodes"));
        this.owner = owner;
        this.secret = secret;
        this.bundles = IntStream.range(0, shape.hosts().size())
                .mapToObj(node -> new Bundle(node, shape.hosts().get(node), secret, shards))
                .toList();
        this.layout = Layout.first(
                bundles.stream().map(bundle -> bundle.site).toList(),
                shape.tls(),
                shape.diskless(),
                shards,
                shape.replicas(),
                shape.counterSize());
        this.firstSet = shape.diskless()
                ? List.of(new Bundle(0, shape.hosts().get(0), secret, shards))
                : layout.counter().stream().map(bundles::get).toList();
        DurableFiles.deleteTree(stage.root());
        DurableFiles.createDirectory(stage.root());
        for (Site site : layout.sites()) {
            DurableFiles.createDirectory(stage.node(site.number()).root());
            DurableFiles.createDirectory(stage.node(site.number()).data());
        }
    }

    List<PublicKey> endorsers() {
        return firstSet.stream().map(bundle -> bundle.site.endorser()).toList();
    }

    /** Begins a shard with no keys. */
    void begin(ClusterFile cluster, int shard) throws IOException {
        ShardRunner runner = runner(cluster, shard);
        runner.seal(runner.origin(
                cluster, (request, reached) -> owner.signGenesis(request, cluster, Mark.start(cluster.bytes()))));
        distribute(shard);
    }

    Restore.Carrier carrier(ClusterFile cluster) {
        return (shard, checkpoint, log, approval) -> {
            runner(cluster, shard)
                    .seal(new Origin(
                            cluster,
                            checkpoint,
                            log,
                            (request, reached) -> approval.test(reached)
                                    ? owner.signGenesis(request, cluster, reached)
                                    : new byte[0]));
            distribute(shard);
        };
    }

    private ShardRunner runner(ClusterFile cluster, int shard) throws IOException {
        DurableFiles.createDirectory(stage.data());
        FileLog.create(stage.shard(shard), cluster);
        List<Counter> members = firstSet.stream()
                .map(bundle -> bundle.endorser)
                .<Counter>map(endorser -> new LocalCounter(endorser::answer, endorser::promisedEra, Runnable::run))
                .toList();
        return new ShardRunner(
                shard,
                stage.shard(shard),
                1,
                paging,
                ShardOptions.defaults(Duration.ofSeconds(1), 1),
                new Verifier(secret, shard, new SecureRandom()),
                new JointCounter(members));
    }

    private void distribute(int shard) throws IOException {
        for (int node : layout.nodesOf(shard)) {
            new FileCheckpoints(stage.shard(shard)).copyTo(stage.node(node).shard(shard));
        }
        DurableFiles.deleteTree(stage.shard(shard));
    }

    /** Puts the bundles in the home, and returns where any that were there have gone. Every shard must have begun. */
    Optional<Path> commit(ClientConfig client) throws IOException {
        ClusterFile cluster = client.cluster();
        for (int group : layout.groups()) {
            for (int node : layout.nodesOf(group)) {
                LocalGroups.markFounder(stage.node(node), group);
            }
        }
        for (Bundle bundle : bundles) {
            bundle.write(
                    stage.node(bundle.site.number()),
                    home,
                    cluster,
                    layout,
                    store.store().or(() -> known.successorOf(bundle.site)));
        }
        // From here on, an attempt that fails is mended by making another, which takes the generation after this.
        owner.remember(cluster);
        Path replaced =
                home.root().resolve("before-generation-" + cluster.topology().generation());
        for (Home old : home.nodes()) {
            DurableFiles.createDirectory(replaced);
            DurableFiles.rename(old.root(), replaced.resolve(old.root().getFileName()));
        }
        for (Site site : layout.sites()) {
            DurableFiles.rename(
                    stage.node(site.number()).root(), home.node(site.number()).root());
        }
        if (layout.diskless()) {
            firstSet.get(0).writeEndorser(home.foundingCounterFile());
        }
        DurableFiles.replace(home.ownerLayoutFile(), layout.bytes(), false);
        owner.publish(cluster);
        home.writeClientConfig(client.with(Admin.contact(home, layout), cluster));
        return Optional.of(replaced).filter(Files::exists);
    }

    Layout layout() {
        return layout;
    }

    @Override
    public void close() throws IOException {
        DurableFiles.deleteTree(stage.root());
    }
}
