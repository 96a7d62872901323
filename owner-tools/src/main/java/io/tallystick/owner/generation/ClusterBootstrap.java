package io.tallystick.owner.generation;

import io.tallystick.enclave.counter.Endorser;
import io.tallystick.node.cluster.LocalGroups;
import io.tallystick.node.home.Home;
import io.tallystick.node.home.HomeCreation;
import io.tallystick.node.home.SetupException;
import io.tallystick.node.pages.PageStoreFactory;
import io.tallystick.node.pages.StoreChoice;
import io.tallystick.node.pages.StoreFile;
import io.tallystick.node.pages.StoreOptions;
import io.tallystick.node.peer.ClusterLayout;
import io.tallystick.node.peer.NodeInfo;
import io.tallystick.node.runner.NodeOptions;
import io.tallystick.owner.Owner;
import io.tallystick.owner.Secrets;
import io.tallystick.owner.cluster.Admin;
import io.tallystick.owner.cluster.Bundle;
import io.tallystick.owner.cluster.ClusterShape;
import io.tallystick.owner.cluster.KnownStores;
import io.tallystick.protocol.LogHead;
import io.tallystick.protocol.cluster.ClientConfig;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.protocol.cluster.Placement;
import io.tallystick.protocol.cluster.Topology;
import io.tallystick.protocol.crypto.PublicKey;
import io.tallystick.recovery.backup.Progress;
import io.tallystick.recovery.checkpoint.FileCheckpoints;
import io.tallystick.recovery.log.FileLog;
import io.tallystick.shard.DurableFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Begins a generation of a cluster on the owner's machine, where the owner's key and all the first endorsers are at
 * hand. Each shard's first checkpoint goes into the bundles, so that a node never needs the owner in order to start.
 */
public final class ClusterBootstrap extends NewGeneration {
    /** Signs the generation's first cluster file, and returns the owner's client with that file. */
    interface Signer {
        ClientConfig sign(List<PublicKey> endorsers) throws IOException;
    }

    private final Home stage;
    private final ClientConfig client;
    private final List<Bundle> bundles;

    /** Diskless endorsers do not exist yet, so an endorser of the owner's stands in until it can hand over to them. */
    private final List<Bundle> firstSet;

    private final ClusterLayout layout;
    private final StoreOptions store;
    private final KnownStores known;
    private final PageStoreFactory pageStores;

    /** The bundles get the store that {@code store} names, or else those that the nodes are known to have had. */
    ClusterBootstrap(
            Home home,
            Owner owner,
            ClusterSecret secret,
            ClusterShape shape,
            int shards,
            StoreOptions store,
            Signer signer)
            throws IOException {
        super(home, owner, secret);
        this.store = store;
        this.known = KnownStores.recall(home);
        // RocksDB is the fallback: the nodes' Redis may be unreachable from here, and too large for memory.
        boolean inMemory = store.store().map(StoreChoice.CHRONICLE::equals).orElseGet(known::areAllResident);
        this.pageStores = new PageStoreFactory(
                home, StoreFile.fresh(inMemory ? StoreChoice.CHRONICLE : StoreChoice.ROCKSDB), store);
        this.stage = new Home(home.root().resolve("next-nodes"));
        this.bundles = IntStream.range(0, shape.hosts().size())
                .mapToObj(node -> new Bundle(node, shape.hosts().get(node), secret, shards))
                .toList();
        List<NodeInfo> nodes = bundles.stream().map(bundle -> bundle.nodeInfo).toList();
        this.layout = ClusterLayout.first(
                nodes, shape.tls(), shape.diskless(), shards, shape.replicas(), shape.counterSize());
        this.firstSet = shape.diskless()
                ? List.of(new Bundle(0, shape.hosts().get(0), secret, shards))
                : layout.counter().stream().map(bundles::get).toList();
        this.client = signer.sign(
                firstSet.stream().map(bundle -> bundle.nodeInfo.endorser()).toList());
        DurableFiles.deleteTree(stage.root());
        DurableFiles.createDirectory(stage.root());
        for (NodeInfo nodeInfo : layout.nodeInfos()) {
            DurableFiles.createDirectory(stage.node(nodeInfo.number()).root());
            DurableFiles.createDirectory(stage.node(nodeInfo.number()).data());
        }
    }

    /** Turns an empty home into the home of a new cluster's owner, with a bundle for every node. */
    public static ClusterLayout create(
            Home home, ClusterShape given, Placement placement, int shards, Progress progress) throws IOException {
        ClusterShape shape = given.in(placement);
        try (Closeable lock = home.lock()) {
            var creation = new HomeCreation(home);
            // A bundle may have been copied and run, whatever the marker says.
            if (!creation.isNeeded() || !home.nodes().isEmpty()) {
                throw new SetupException(home.root() + " already holds a store, or part of one; use an empty --home");
            }
            Owner owner = Owner.create(home);
            ClusterSecret secret = owner.createSecret();
            Signer signer = endorsers ->
                    owner.signFirst(Topology.first(secret, placement, shards, endorsers), NodeOptions.DEFAULT_ADDRESS);
            try (var first =
                    new ClusterBootstrap(home, owner, secret, shape, shards, StoreOptions.defaults(), signer)) {
                for (int shard = 0; shard < shards; shard++) {
                    progress.begin("creating shard " + shard, 0);
                    first.beginEmpty(shard);
                }
                creation.finish();
                first.install();
                return first.layout;
            }
        }
    }

    @Override
    ClusterFile cluster() {
        return client.cluster();
    }

    @Override
    Optional<LogHead> certified(int shard) {
        return Optional.empty();
    }

    @Override
    void stage(int shard, Start start) throws IOException {
        DurableFiles.createDirectory(stage.data());
        FileLog.create(stage.shard(shard), cluster());
        List<Endorser> endorsers =
                firstSet.stream().map(bundle -> bundle.endorser).toList();
        start.run(offlineRunner(shard, stage.shard(shard), pageStores, secret, endorsers));
        for (int node : layout.nodesOf(shard)) {
            new FileCheckpoints(stage.shard(shard)).copyTo(stage.node(node).shard(shard));
        }
        DurableFiles.deleteTree(stage.shard(shard));
    }

    @Override
    Optional<Path> install() throws IOException {
        ClusterFile cluster = client.cluster();
        for (int group : layout.groups()) {
            for (int node : layout.nodesOf(group)) {
                LocalGroups.markFounder(stage.node(node), group);
            }
        }
        for (Bundle bundle : bundles) {
            Optional<StoreChoice> choice = store.store().or(() -> known.successorOf(bundle.nodeInfo));
            bundle.write(stage.node(bundle.nodeInfo.number()), home, cluster, layout, choice);
        }
        // After this step, a failed attempt is repaired by running another, which takes the next generation number.
        owner.remember(cluster);
        Path replaced =
                home.root().resolve("before-generation-" + cluster.topology().generation());
        for (Home old : home.nodes()) {
            DurableFiles.createDirectory(replaced);
            DurableFiles.rename(old.root(), replaced.resolve(old.root().getFileName()));
        }
        for (NodeInfo nodeInfo : layout.nodeInfos()) {
            int node = nodeInfo.number();
            DurableFiles.rename(stage.node(node).root(), home.node(node).root());
        }
        if (layout.diskless()) {
            firstSet.get(0).writeEndorser(home.foundingCounterFile());
        }
        DurableFiles.replace(home.ownerLayoutFile(), layout.bytes(), false);
        owner.publish(cluster);
        Secrets.writeClientConfig(home, client.with(Admin.contact(home, layout), cluster));
        return Optional.of(replaced).filter(Files::exists);
    }

    ClusterLayout layout() {
        return layout;
    }

    @Override
    public void close() throws IOException {
        DurableFiles.deleteTree(stage.root());
    }
}
