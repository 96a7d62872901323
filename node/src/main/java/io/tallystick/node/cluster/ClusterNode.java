package io.tallystick.node.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tallystick.node.Home;
import io.tallystick.node.Resources;
import io.tallystick.node.Server;
import io.tallystick.node.SetupException;
import io.tallystick.node.ShardAlarm;
import io.tallystick.node.Threads;
import io.tallystick.node.TlsFiles;
import io.tallystick.node.monitor.Overview;
import io.tallystick.node.pages.Paging;
import io.tallystick.node.pages.StoreOptions;
import io.tallystick.node.peer.Layout;
import io.tallystick.node.peer.NodeConfig;
import io.tallystick.node.peer.PeerProtocol;
import io.tallystick.node.peer.Peers;
import io.tallystick.node.peer.Site;
import io.tallystick.node.trust.Trust;
import io.tallystick.node.trust.TrustOptions;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.Topology;
import io.tallystick.recovery.counter.ClusterCounter;
import io.tallystick.recovery.ratis.Credentials;
import io.tallystick.recovery.ratis.GroupNames;
import io.tallystick.recovery.ratis.Member;
import io.tallystick.recovery.ratis.RatisServer;
import io.tallystick.recovery.replica.Replica;
import io.tallystick.shard.Connection;
import io.tallystick.shard.DurableFiles;
import io.tallystick.shard.engine.Session;
import io.tallystick.shard.engine.ShardOptions;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running node of a cluster. */
public final class ClusterNode implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterNode.class);
    private static final long RETIRE_SECONDS = 8;

    private final Resources resources = new Resources();
    private @Nullable LocalGroups localGroups;

    private ClusterNode() {}

    /**
     * Returns once it listens. Its shards serve when enough other nodes do too.
     *
     * @param options those of each shard, given how many the node has
     * @throws SetupException if the home or a port cannot be used
     */
    public static ClusterNode start(
            Home home,
            NodeConfig config,
            InetAddress bind,
            IntFunction<ShardOptions> options,
            TrustOptions trusted,
            StoreOptions store,
            Consumer<ShardAlarm> alarms)
            throws IOException {
        var node = new ClusterNode();
        try {
            node.open(home, config, bind, options, trusted, store, alarms);
            return node;
        } catch (IOException | RuntimeException e) {
            node.resources.closeAfter(e);
            throw e;
        }
    }

    private void open(
            Home home,
            NodeConfig config,
            InetAddress bind,
            IntFunction<ShardOptions> options,
            TrustOptions trusted,
            StoreOptions store,
            Consumer<ShardAlarm> alarms)
            throws IOException {
        resources.add(home.lock());
        DurableFiles.createDirectory(home.data());
        // The store that the owner put in a bundle can be overruled until the node has been served.
        Paging paging = Paging.of(home, store, !Files.exists(home.storeFile()) || !Files.exists(home.raft()));
        paging.file().write(home);
        DurableFiles.createDirectory(home.raft());
        ClusterFile cluster = home.readClusterFile();
        Topology topology = cluster.topology();
        Optional<Credentials> tls = TlsFiles.readIf(config.layout().tls(), home.tls());
        Server server = resources.add(
                new Server(new InetSocketAddress(bind, config.site().client().port())));
        Peers peers = resources.add(new Peers(topology, config.layout(), tls));
        lastLayout(home).ifPresent(peers::offer);
        var names = new GroupNames(topology.hash(), PeerProtocol.VERSION);
        Upgrade.ensure(home, config, peers, names);
        paging.warnUnlessFitting(peers.layout().shardsOn(config.number()));
        Trust trust =
                resources.add(new Trust(home, cluster, trusted, peers.layout().shardsOn(config.number())));
        // One that runs elsewhere may come later, or have no secret yet.
        if (trusted.verifier().isEmpty()
                && !config.layout().diskless()
                && !config.site().endorser().equals(trust.inquire().endorser)) {
            throw new SetupException(home.counterFile() + " is not the counter of " + config.site()
                    + "; put back the one that was replaced");
        }
        trust.refresh();

        ScheduledExecutorService timer = Threads.timer("retries");
        ExecutorService transfers = Threads.many("transfer");
        resources.<Closeable>add(timer::shutdownNow);
        resources.<Closeable>add(transfers::shutdown);
        var services = new Services(
                config.number(),
                home,
                trust,
                peers,
                new ClusterCounter(peers, Threads.later(timer)),
                options,
                paging,
                transfers,
                new AlarmCount(alarms));
        var groups = new LocalGroups(services);
        localGroups = groups;
        var answers = new PeerService(services, groups);
        peers.answerLocally(config.number(), answers);

        var peerAddress = new InetSocketAddress(bind, config.site().peer().port());
        Server.requireFree(peerAddress);
        RatisServer ratis = resources.add(new RatisServer(
                config.number(),
                peerAddress,
                home.raft(),
                names,
                tls,
                Math.min(
                        services.shardOptions().checkpointLogBytes(),
                        paging.room().backlogBytes() / 2),
                answers,
                transfers));
        ratis.introduce(peers.layout().sites().stream()
                .filter(site -> site.number() != config.number())
                .collect(Collectors.toMap(Site::number, Site::peer)));
        resources.<Closeable>add(() -> retire(groups));
        var reconciler = new ClusterReconciler(services, groups, ratis, config.layout());
        ScheduledExecutorService rounds = Threads.timer("reconciler");
        resources.<Closeable>add(() -> Threads.finish(rounds));
        var unused = rounds.scheduleWithFixedDelay(
                reconciler::reconcile, 0, ClusterReconciler.PERIOD.toNanos(), TimeUnit.NANOSECONDS);

        server.accept(
                topology,
                tls,
                paging.plan(1).heapBytes(),
                (shard, connection) -> connect(services, groups, shard, connection));
        DurableFiles.replace(home.pidFile(), (ProcessHandle.current().pid() + "\n").getBytes(UTF_8), false);
        resources.<Closeable>add(() -> Files.deleteIfExists(home.pidFile()));
    }

    /** Thread-safe. */
    public Overview overview() {
        return requireNonNull(localGroups).overview();
    }

    /** It is only a copy of what the other nodes have, so a damaged one is passed over. */
    public static Optional<Layout> lastLayout(Home home) throws IOException {
        try {
            return Files.exists(home.layoutFile())
                    ? Optional.of(Home.parse(home.layoutFile(), Layout::parse))
                    : Optional.empty();
        } catch (SetupException e) {
            LOG.warn("{} cannot be read, so the layout will be taken from another node", home.layoutFile());
            return Optional.empty();
        }
    }

    private static Optional<Session> connect(Services services, LocalGroups groups, int shard, Connection connection) {
        Optional<Replica> replica = groups.replica(shard);
        if (replica.isPresent()) {
            return replica.get().connect(connection);
        }
        // Any of the shard's nodes knows its leader, and the first may be down.
        List<Integer> holders = services.peers().layout().nodesOf(shard);
        int holder = holders.get(ThreadLocalRandom.current().nextInt(holders.size()));
        connection.send(services.goodbye("it does not keep the shard", holder), new byte[0], () -> {});
        connection.close();
        return Optional.empty();
    }

    /** The shards go first, since they need the counter to make their last results final. */
    private static void retire(LocalGroups groups) {
        Map<Integer, LocalGroup> all = groups.all();
        for (boolean counter : List.of(false, true)) {
            CompletableFuture<?>[] passed = all.entrySet().stream()
                    .filter(local -> (local.getKey() == Member.COUNTER) == counter)
                    .map(local -> local.getValue().retire(groups.successor(local.getKey())))
                    .toArray(CompletableFuture<?>[]::new);
            CompletableFuture.allOf(passed)
                    .orTimeout(RETIRE_SECONDS, TimeUnit.SECONDS)
                    .exceptionally(failure -> null)
                    .join();
        }
        all.values().forEach(LocalGroup::stop);
    }

    /** Makes every result that it served final, passes on what it leads, and releases the ports and the home. */
    @Override
    public void close() throws IOException {
        resources.close();
    }
}
