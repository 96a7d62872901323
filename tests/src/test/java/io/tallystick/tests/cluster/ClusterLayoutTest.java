package io.tallystick.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.node.peer.ClusterLayout;
import io.tallystick.node.peer.ClusterView;
import io.tallystick.node.peer.NodeInfo;
import io.tallystick.node.peer.NodeStatus;
import io.tallystick.node.peer.NodeStatus.Part;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.bytes.NewerFormatException;
import io.tallystick.protocol.cluster.Address;
import io.tallystick.protocol.crypto.SigningKey;
import io.tallystick.recovery.replica.Replica.Role;
import io.tallystick.recovery.replica.ReplicatedLog;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Where shards are put, the file that says so, and what a node concludes from its neighbours' reports. */
class ClusterLayoutTest {
    @Test
    void replicasAndLeadersStayEvenAsNodesComeAndGo() {
        for (int seed = 0; seed < 300; seed++) {
            var random = new Random(seed);
            int nodes = 3 + random.nextInt(8);
            ClusterLayout layout = layout(nodes, nodes * (1 + random.nextInt(4)) + random.nextInt(3));
            for (int step = 0; step < 6; step++) {
                assertEven(layout, "seed " + seed);
                List<NodeInfo> active = layout.activeNodes();
                if (active.size() > 3 && random.nextBoolean()) {
                    NodeInfo leaving = active.get(random.nextInt(active.size()));
                    layout = layout.withLeaving(leaving.number()).rebalanced();
                } else {
                    layout = layout.adding(nodeInfo(layout.nextNode())).rebalanced();
                }
            }
        }
    }

    private static void assertEven(ClusterLayout layout, String seed) {
        List<Integer> active =
                layout.activeNodes().stream().map(NodeInfo::number).toList();
        assertThat(layout.shards())
                .as(seed)
                .allSatisfy(nodes ->
                        assertThat(nodes).hasSize(3).doesNotHaveDuplicates().isSubsetOf(active));
        List<Integer> replicas = layout.shards().stream().flatMap(List::stream).toList();
        List<Integer> leaders =
                layout.shards().stream().map(nodes -> nodes.get(0)).toList();
        for (List<Integer> duties : List.of(replicas, leaders)) {
            List<Integer> shares = active.stream()
                    .map(node -> Collections.frequency(duties, node))
                    .toList();
            assertThat(Collections.max(shares) - Collections.min(shares))
                    .as(seed)
                    .isLessThanOrEqualTo(1);
        }
    }

    @Test
    void newNodeTakesOnlyItsShareAndNothingElseMoves() {
        ClusterLayout before = layout(5, 20);
        ClusterLayout after = before.adding(nodeInfo(5)).rebalanced();
        List<Integer> arrivals = IntStream.range(0, 20)
                .boxed()
                .flatMap(shard -> after.nodesOf(shard).stream()
                        .filter(node -> !before.nodesOf(shard).contains(node)))
                .toList();
        assertThat(arrivals).hasSize(10).containsOnly(5);
    }

    @Test
    void textIsReadBackAndANodeThatIsNotListedIsRefused() {
        ClusterLayout layout = layout(4, 3).withLeaving(3).rebalanced().nextVersion();
        assertThat(ClusterLayout.parse(layout.text())).isEqualTo(layout);
        for (String wrong : List.of("counter 0 1 7", "counter 0 1 1")) {
            assertThatThrownBy(() -> ClusterLayout.parse(layout.text().replace("counter 0 1 2", wrong)))
                    .isInstanceOf(MalformedException.class)
                    .hasMessageContaining("line 10");
        }
        assertThatThrownBy(() -> ClusterLayout.parse(layout.text().replace("layout 1", "layout 2")))
                .isInstanceOf(NewerFormatException.class);
    }

    @Test
    void replicaKeepsItsHistoryOnlyWhileOthersAreRolledBackAndNobodyServes() {
        Part behind = part(Role.REBUILDING, false);
        Part rolledBack = part(Role.REBUILDING, true);
        assertThat(firstMayHoldTheOnlyCopy(behind, rolledBack, behind)).isTrue();
        assertThat(firstMayHoldTheOnlyCopy(behind, rolledBack, part(Role.LEADING, false)))
                .isFalse();
        assertThat(firstMayHoldTheOnlyCopy(rolledBack, rolledBack, behind)).isFalse();
        // A leader may need this replica to catch up before it can serve.
        assertThat(firstMayHoldTheOnlyCopy(behind, part(Role.FOLLOWING, false))).isFalse();
    }

    private static Part part(Role role, boolean rolledBack) {
        return new Part(role, rolledBack, NodeStatus.NOBODY, Set.of(0, 1, 2), ReplicatedLog.Point.START);
    }

    private static boolean firstMayHoldTheOnlyCopy(Part... parts) {
        var nodes = new TreeMap<Integer, NodeStatus>();
        for (Part part : parts) {
            var storage = new NodeStatus.Storage(false, Map.of());
            nodes.put(nodes.size(), new NodeStatus(nodes.size(), 1, 0, 0, "", Map.of(0, part), storage));
        }
        return new ClusterView(layout(3, 1), nodes).mayHoldTheOnlyCopy(0, 0);
    }

    private static ClusterLayout layout(int nodes, int shards) {
        return ClusterLayout.first(
                IntStream.range(0, nodes).mapToObj(ClusterLayoutTest::nodeInfo).toList(), true, false, shards, 3, 3);
    }

    private static NodeInfo nodeInfo(int number) {
        String host = "db" + number;
        var endorser = new SigningKey(new byte[32]).publicKey();
        return new NodeInfo(number, new Address(host, 7420), new Address(host, 7421), endorser, false);
    }
}
