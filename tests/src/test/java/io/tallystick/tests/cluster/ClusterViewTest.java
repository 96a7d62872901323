package io.tallystick.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.node.peer.ClusterView;
import io.tallystick.node.peer.NodeStatus;
import io.tallystick.recovery.replica.Replica;
import io.tallystick.recovery.replica.ReplicatedLog;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** What a node concludes from what its neighbours say. */
class ClusterViewTest {
    private static final NodeStatus.Part BEHIND = part(Replica.Role.REBUILDING, false);
    private static final NodeStatus.Part ROLLED_BACK = part(Replica.Role.REBUILDING, true);

    @Test
    void replicaKeepsItsHistoryOnlyWhileOthersAreRolledBackAndNobodyServes() {
        assertThat(view(BEHIND, ROLLED_BACK, BEHIND).mayHoldTheOnlyCopy(0, 0)).isTrue();
        assertThat(view(BEHIND, ROLLED_BACK, part(Replica.Role.LEADING, false)).mayHoldTheOnlyCopy(0, 0))
                .isFalse();
        assertThat(view(ROLLED_BACK, ROLLED_BACK, BEHIND).mayHoldTheOnlyCopy(0, 0))
                .isFalse();
        // A leader may need this replica to catch up before it can serve.
        assertThat(view(BEHIND, part(Replica.Role.FOLLOWING, false)).mayHoldTheOnlyCopy(0, 0))
                .isFalse();
    }

    private static NodeStatus.Part part(Replica.Role role, boolean rolledBack) {
        return new NodeStatus.Part(role, rolledBack, NodeStatus.NOBODY, Set.of(0, 1, 2), ReplicatedLog.Point.START);
    }

    private static ClusterView view(NodeStatus.Part... parts) {
        var nodes = new TreeMap<Integer, NodeStatus>();
        for (NodeStatus.Part part : parts) {
            nodes.put(
                    nodes.size(),
                    new NodeStatus(
                            nodes.size(), 1, 0, 0, "", Map.of(0, part), new NodeStatus.Storage(false, Map.of())));
        }
        return new ClusterView(ClusterLayoutTest.layout(3, 1), nodes);
    }
}
