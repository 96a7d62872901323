package io.tallystick.owner.cluster;

import io.tallystick.node.cluster.ClusterNode;
import io.tallystick.node.home.Home;
import io.tallystick.node.home.SetupException;
import io.tallystick.node.home.TlsFiles;
import io.tallystick.node.peer.Census;
import io.tallystick.node.peer.Layout;
import io.tallystick.node.peer.NodeConfig;
import io.tallystick.node.peer.Peers;
import io.tallystick.node.peer.Site;
import io.tallystick.owner.Secrets;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.Contact;
import io.tallystick.shard.DurableFiles;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;

/** A client of a cluster's nodes, run from its owner's home, or from the home of one of them. */
public final class Admin implements Closeable {
    /** The first call of a command also loads TLS and connects. */
    private static final Duration CENSUS_TIMEOUT = Duration.ofSeconds(5);

    private static final Duration POLL = Duration.ofMillis(200);

    final Home home;
    public final ClusterFile cluster;
    public final Peers peers;
    private int savedVersion;

    public Admin(Home home) throws IOException {
        this.home = home;
        if (!home.isOfCluster()) {
            throw new SetupException("there is no cluster in " + home.root()
                    + "; check --home, or make one with 'tally cluster create'");
        }
        boolean isOwner = home.isClusterOwners();
        Layout known = isOwner
                ? Home.parse(home.ownerLayoutFile(), Layout::parse)
                : NodeConfig.read(home).layout();
        this.savedVersion = known.version();
        this.cluster = Home.readClusterFile(isOwner ? home.ownerClusterFile() : home.clusterFile());
        this.peers = new Peers(
                cluster.topology(), known, TlsFiles.readIf(known.tls(), isOwner ? home.ownerTls() : home.tls()));
        ClusterNode.lastLayout(home).ifPresent(peers::offer);
    }

    /** Returns the newest layout seen so far, without asking any node. */
    public Layout knownLayout() {
        return peers.layout();
    }

    /** Asks every node for its status, and repeats that whenever a node has a newer layout. */
    public Census census() throws IOException {
        Census census;
        do {
            census = peers.census(
                    peers.layout().sites().stream().map(Site::number).toList(), CENSUS_TIMEOUT);
        } while (census.layout().version() < peers.layout().version());
        remember(census.layout());
        return census;
    }

    /** Asks one node, and those that share a group with it. */
    public Census censusAround(int node) {
        Layout layout = peers.layout();
        var nodes = new TreeSet<>(Set.of(node));
        layout.groups().stream()
                .map(layout::nodesOf)
                .filter(group -> group.contains(node))
                .forEach(nodes::addAll);
        return peers.census(nodes, CENSUS_TIMEOUT);
    }

    /** Returns the first cluster view that meets the condition, or the last one taken before the timeout. */
    public Census await(Predicate<Census> condition, Duration timeout) throws IOException {
        long start = System.nanoTime();
        Census census = census();
        while (!condition.test(census) && System.nanoTime() - start < timeout.toNanos()) {
            LockSupport.parkNanos(POLL.toNanos());
            census = census();
        }
        return census;
    }

    /** Keeps the owner's copy of the layout, and the addresses in the home's {@code client.conf}, up to date. */
    void remember(Layout layout) throws IOException {
        if (home.isClusterOwners() && layout.version() > savedVersion) {
            Secrets.updateContact(home, contact(home, layout));
            DurableFiles.replace(home.ownerLayoutFile(), layout.bytes(), false);
            savedVersion = layout.version();
        }
    }

    public static Contact contact(Home ownerHome, Layout layout) throws IOException {
        return new Contact(
                layout.sites().stream().map(Site::client).toList(),
                true,
                TlsFiles.authorityOf(TlsFiles.readIf(layout.tls(), ownerHome.ownerTls())));
    }

    public void requireOwner() {
        if (!home.isClusterOwners()) {
            throw new SetupException(home.root() + " is the home of a node; run this on the owner's home");
        }
    }

    @Override
    public void close() {
        peers.close();
    }
}
