package io.tallystick.tests.cluster;

import io.tallystick.node.home.Home;
import io.tallystick.node.peer.ClusterLayout;
import io.tallystick.node.peer.NodeConfig;
import io.tallystick.node.peer.NodeInfo;
import io.tallystick.owner.Secrets;
import io.tallystick.protocol.cluster.Address;
import io.tallystick.protocol.cluster.ClientConfig;
import io.tallystick.protocol.cluster.Contact;
import io.tallystick.tests.support.Proxy;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A proxy in front of each node for clients, and one on the way from each node to each other. */
final class Wiring implements Closeable {
    private record Link(int from, int to) {}

    final List<Proxy> fronts = new ArrayList<>();
    private final Map<Link, Proxy> links = new HashMap<>();

    /** Addresses are only hints, so each node can be given its own. They hold until the layout changes. */
    Wiring(Home owners) throws IOException {
        ClusterLayout layout = NodeConfig.read(owners.node(0)).layout();
        for (NodeInfo nodeInfo : layout.nodeInfos()) {
            fronts.add(new Proxy(nodeInfo.client()));
        }
        for (NodeInfo own : layout.nodeInfos()) {
            var nodeInfos = new ArrayList<>(layout.nodeInfos());
            for (NodeInfo other : layout.nodeInfos()) {
                if (!other.equals(own)) {
                    var link = new Proxy(other.peer());
                    links.put(new Link(own.number(), other.number()), link);
                    Address front = fronts.get(other.number()).address();
                    var proxied = new NodeInfo(other.number(), front, link.address(), other.endorser(), false);
                    nodeInfos.set(other.number(), proxied);
                }
            }
            new NodeConfig(own.number(), layout.withNodes(nodeInfos)).write(owners.node(own.number()));
        }
        ClientConfig config = Secrets.readClientConfig(owners);
        List<Address> addresses = fronts.stream().map(Proxy::address).toList();
        var contact = new Contact(addresses, true, config.contact().authority());
        Secrets.writeClientConfig(owners, new ClientConfig(config.key(), contact, config.cluster()));
    }

    /** Cuts a node off from the others. Clients still reach it. */
    void isolate(int node) {
        cutWhere(link -> link.from == node || link.to == node);
    }

    /** Silences, for good, the connections that a node has with the others now. */
    void strand(int node) {
        proxiesOf(node).forEach(Proxy::strand);
    }

    void separate(int one, int other) {
        cutWhere(link -> Set.of(link.from, link.to).equals(Set.of(one, other)));
    }

    /** Loses whatever a node has sent that a cut is holding up. */
    void dropWhatIsFrom(int node) throws IOException {
        for (Map.Entry<Link, Proxy> link : links.entrySet()) {
            if (link.getKey().from == node) {
                link.getValue().reset();
            }
        }
    }

    /** Tells {@code listener} all that passes between a node and the others, and holds it up meanwhile. */
    void watchLinksOf(int node, Consumer<byte[]> listener) {
        proxiesOf(node).forEach(proxy -> proxy.record(listener));
    }

    private Stream<Proxy> proxiesOf(int node) {
        return links.keySet().stream()
                .filter(link -> link.from == node || link.to == node)
                .map(links::get);
    }

    void mend() {
        cutWhere(link -> false);
    }

    private void cutWhere(Predicate<Link> isCut) {
        links.forEach((link, proxy) -> proxy.cut(isCut.test(link)));
    }

    @Override
    public void close() throws IOException {
        for (Proxy proxy :
                Stream.concat(fronts.stream(), links.values().stream()).toList()) {
            proxy.close();
        }
    }
}
