package io.tallystick.node.cluster;

import io.tallystick.node.home.Home;
import io.tallystick.node.home.SetupException;
import io.tallystick.node.peer.NodeConfig;
import io.tallystick.node.peer.PeerProtocol;
import io.tallystick.node.peer.Peers;
import io.tallystick.recovery.ratis.GroupNames;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Takes over a node's home from an earlier release. A crash at any point is mended by the next start. */
final class Upgrade {
    /** The first call of a process also loads TLS and connects. */
    private static final Duration VIEW_TIMEOUT = Duration.ofSeconds(10);

    private Upgrade() {}

    /** Call it before any group is opened. */
    static void ensure(Home home, NodeConfig config, Peers peers, GroupNames names) throws IOException {
        if (NodeConfig.isOfEarlierRelease(home)) {
            requireEarlierNodesStopped(config, peers);
            // From here the earlier release refuses the home by name, and never finds its groups gone.
            config.write(home);
        }
        for (int group : config.layout().groups()) {
            names.takeOver(home.raft(), group);
        }
    }

    /** Ends an upgrade of one node at a time at its first node, while that can still go back and the rest still serve. */
    private static void requireEarlierNodesStopped(NodeConfig config, Peers peers) {
        List<Integer> others = peers.layout().nodeNumbers().stream()
                .filter(node -> node != config.number())
                .toList();
        List<Integer> earlier = peers.view(others, VIEW_TIMEOUT).otherProtocols().entrySet().stream()
                .filter(node -> node.getValue() < PeerProtocol.VERSION)
                .map(Map.Entry::getKey)
                .toList();
        if (!earlier.isEmpty()) {
            throw new SetupException("nodes " + earlier
                    + " run an earlier release, which cannot serve with this one; stop every node before you start any"
                    + " upgraded one, as docs/upgrading.md says. This node's data is unchanged");
        }
    }
}
