package io.tallystick.node;

import static java.util.Objects.requireNonNull;

import io.tallystick.node.monitor.Overview;
import io.tallystick.node.pages.Paging;
import io.tallystick.node.trust.Trust;
import io.tallystick.protocol.Mark;
import io.tallystick.protocol.cluster.Address;
import io.tallystick.protocol.cluster.ClientConfig;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.Contact;
import io.tallystick.protocol.cluster.Placement;
import io.tallystick.protocol.cluster.Topology;
import io.tallystick.recovery.ratis.Credentials;
import io.tallystick.shard.engine.Origin;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.security.SecureRandom;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A running single server. */
public final class Node implements Closeable {
    private final Home home;

    private final Resources resources = new Resources();

    private InetSocketAddress address;
    private @Nullable Topology topology;
    private @Nullable ShardSet running;

    private Node(NodeOptions options) {
        this.home = options.home();
        this.address = options.address();
    }

    /**
     * Creates the home if it is empty, recovers every shard, and returns once clients can connect.
     *
     * @throws SetupException if the home or the port cannot be used
     * @throws RefusedHistoryException if a verifier refuses a shard's data
     * @throws ShardUnavailableException if a shard cannot start for another reason
     */
    public static Node start(NodeOptions options) throws IOException {
        var node = new Node(options);
        try {
            node.open(options);
            return node;
        } catch (IOException | RuntimeException e) {
            node.resources.closeAfter(e);
            throw e;
        }
    }

    private void open(NodeOptions options) throws IOException {
        resources.add(home.lock());
        GenerationSwap.finish(home);
        // Bound first, so that a port in use is reported before a long replay rather than after it.
        var server = new Server(options.address());
        resources.add(server);
        address = server.address();

        var creation = new HomeCreation(home);
        Paging paging = Paging.of(home, options.store(), creation.isNeeded());
        Owner owner = null;
        if (creation.isNeeded()) {
            Placement placement = options.placement().orElse(Placement.EMBEDDED);
            if (placement == Placement.OCCLUM || options.trust().verifier().isPresent()) {
                throw new SetupException(
                        "there is no store in " + home.root()
                                + " for that verifier; make one with 'tally cluster create', or by serving once with --placement process and no --verifier");
            }
            options.trust().requireFit(placement);
            owner = creation.begin(options.shards().orElse(1), placement, localAddress(), new SecureRandom());
        }
        ClusterFile cluster = home.readClusterFile();
        topology = cluster.topology();
        requireAsGiven(options, topology);
        paging.warnUnlessFitting(topology.shards().size());
        ShardSet shards = resources.add(new ShardSet(cluster, maker(options, cluster, paging)));
        shards.start(owner == null ? null : genesis(owner, cluster));
        running = shards;
        // Only now, so that a mistyped URL is not remembered.
        paging.file().write(home);
        if (owner != null) {
            creation.finish();
        }
        Optional<Credentials> tls = options.tls() ? Optional.of(credentials()) : Optional.empty();
        resources.add(new CheckpointRequests(home, shards::checkpoint));
        publishAddress(tls);
        server.accept(cluster.topology(), tls, paging.plan(1).heapBytes(), shards::connect);
    }

    private static Origin.Signer genesis(Owner owner, ClusterFile cluster) {
        return (request, reached) -> owner.signGenesis(request, cluster, Mark.start(cluster.bytes()));
    }

    private void requireAsGiven(NodeOptions options, Topology fixed) {
        int shards = fixed.shards().size();
        if (options.shards().orElse(shards) != shards) {
            throw new SetupException(home.root() + " has " + shards
                    + " shard(s), which was fixed when it was created; leave out --shards, or use a new --home");
        }
        if (options.placement().orElse(fixed.placement()) != fixed.placement()) {
            throw new SetupException(
                    home.root() + " has the placement " + fixed.placement().label()
                            + ", which was fixed when it was created; leave out --placement, or use a new --home");
        }
        options.trust().requireFit(fixed.placement());
    }

    private ShardSet.Maker maker(NodeOptions options, ClusterFile cluster, Paging paging) throws IOException {
        int shards = cluster.topology().shards().size();
        if (cluster.topology().placement() == Placement.EMBEDDED) {
            EmbeddedTrust trust = resources.add(EmbeddedTrust.open(home));
            return shard -> trust.runner(
                    shard,
                    home.shard(shard),
                    shards,
                    paging,
                    options.shardOptions().apply(shards));
        }
        Trust trust = resources.add(new Trust(home, cluster, options.trust(), shards));
        return shard -> {
            // Another store's verifier would raise a false alarm.
            if (!cluster.topology().endorsers().contains(trust.inquire().endorser)) {
                throw new SetupException("the verifier's process does not have the counter of generation "
                        + cluster.topology().generation() + " of this store; start it on this store's trust directory");
            }
            return new ShardRunner(
                    shard,
                    home.shard(shard),
                    shards,
                    paging,
                    trust.fit(options.shardOptions().apply(shards), shards),
                    trust.newVerifier(shard),
                    trust.counter());
        };
    }

    /** A single node has no peers, so the authority signs its one certificate and is then forgotten. */
    private Credentials credentials() throws IOException {
        if (!TlsFiles.exist(home.tls())) {
            TlsFiles.write(home.tls(), Authority.generate().issue("node", "localhost"));
        }
        return TlsFiles.read(home.tls());
    }

    /** Writes the address into the home's {@code client.conf}, which is how local clients find a port that was picked. */
    private void publishAddress(Optional<Credentials> tls) throws IOException {
        if (Files.exists(home.clientConfig())) {
            ClientConfig config = home.readClientConfig();
            var contact = new Contact(
                    List.of(new Address(localAddress().getHostString(), address.getPort())),
                    false,
                    TlsFiles.authorityOf(tls));
            if (!config.contact().text().equals(contact.text())) {
                home.writeClientConfig(config.with(contact, config.cluster()));
            }
        }
    }

    private InetSocketAddress localAddress() {
        InetAddress host =
                address.getAddress().isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : address.getAddress();
        return InetSocketAddress.createUnresolved(host.getHostAddress(), address.getPort());
    }

    public InetSocketAddress address() {
        return address;
    }

    /** Thread-safe. */
    public Overview overview() {
        return requireNonNull(running).overview();
    }

    public Topology topology() {
        return requireNonNull(topology);
    }

    /** Makes every result that was served final, tells the clients so, and releases the port and the home. */
    @Override
    public void close() throws IOException {
        resources.close();
    }
}
