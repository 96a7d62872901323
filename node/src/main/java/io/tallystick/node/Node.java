package io.tallystick.node;

import static java.util.Objects.requireNonNull;

import io.tallystick.node.cluster.ClusterNode;
import io.tallystick.node.home.ArchivedGenerations;
import io.tallystick.node.home.GenerationSwap;
import io.tallystick.node.home.Home;
import io.tallystick.node.home.SetupException;
import io.tallystick.node.lifecycle.Resources;
import io.tallystick.node.monitor.Overview;
import io.tallystick.node.net.Server;
import io.tallystick.node.pages.PageStoreFactory;
import io.tallystick.node.peer.NodeConfig;
import io.tallystick.node.runner.Deployment;
import io.tallystick.node.runner.NodeOptions;
import io.tallystick.node.runner.RefusedHistoryException;
import io.tallystick.node.runner.ShardAlarm;
import io.tallystick.node.verifier.VerifierClient;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.recovery.ratis.Credentials;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A running server: a single one, or a node of a cluster. */
public final class Node implements Closeable {
    private final Resources resources = new Resources();
    private InetSocketAddress address;
    private @Nullable Deployment deployment;

    private Node(NodeOptions options) {
        this.address = options.address();
    }

    /**
     * Starts a single server. It creates the home if that is empty, recovers every shard, and returns once clients can connect.
     *
     * @throws SetupException if the home or the port cannot be used
     * @throws RefusedHistoryException if a verifier refuses a shard's data
     * @throws ShardUnavailableException if a shard cannot start for another reason
     */
    public static Node start(NodeOptions options, LocalOwner owner) throws IOException {
        return new Node(options).open(options, node -> new SingleServer(options, owner, node.address, node.resources));
    }

    /**
     * Starts a cluster's node, and returns once it listens. Its shards serve when enough other nodes run too.
     *
     * @throws SetupException if the home or a port cannot be used
     */
    public static Node start(NodeOptions options, NodeConfig config, Consumer<ShardAlarm> alarms) throws IOException {
        return new Node(options).open(options, node -> new ClusterNode(options, config, alarms, node.resources));
    }

    private Node open(NodeOptions options, Function<Node, Deployment> deployments) throws IOException {
        Home home = options.home();
        try {
            resources.add(home.lock());
            GenerationSwap.finish(home);
            // The port is bound first, so that a port in use is reported before a long replay rather than after it.
            Server server = resources.add(new Server(address));
            address = server.address();

            Deployment starting = deployments.apply(this);
            PageStoreFactory pageStores = PageStoreFactory.of(home, options.store(), starting.isNew());
            int shards = starting.prepare(pageStores);
            pageStores.warnUnlessFitting(shards);
            ClusterFile cluster = home.readClusterFile();
            VerifierClient verifiers =
                    resources.add(new VerifierClient(home, cluster, options.verifierOptions(), shards));
            Optional<Credentials> tls = starting.start(pageStores, verifiers);
            deployment = starting;
            server.accept(
                    cluster.topology(),
                    ArchivedGenerations.lastVersionOfAnOldSecret(options.home(), cluster),
                    tls,
                    pageStores.plan(1).heapBytes(),
                    starting);
            return this;
        } catch (IOException | RuntimeException e) {
            resources.closeAfter(e);
            throw e;
        }
    }

    public InetSocketAddress address() {
        return address;
    }

    /** Thread-safe. */
    public Overview overview() {
        return requireNonNull(deployment).overview();
    }

    /** Makes every served result final, transfers any Raft leadership, and releases the ports and the home. */
    @Override
    public void close() throws IOException {
        resources.close();
    }
}
