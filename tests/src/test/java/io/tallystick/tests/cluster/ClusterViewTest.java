package io.tallystick.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.node.peer.ClusterView;
import io.tallystick.node.peer.NodeStatus;
import io.tallystick.node.peer.NodeStatus.Part;
import io.tallystick.recovery.replica.Replica.Role;
import io.tallystick.recovery.replica.ReplicatedLog;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** What a node concludes from what its neighbours say. */
class ClusterViewTest {
    private static final Part BEHIND = part(Role.REBUILDING, false);
    private static final Part ROLLED_BACK = part(Role.REBUILDING, true);

    @Test
    void replicaKeepsItsHistoryOnlyWhileOthersAreRolledBackAndNobodyServes() {
        assertThat(firstMayHoldTheOnlyCopy(BEHIND, ROLLED_BACK, BEHIND)).isTrue();
        assertThat(firstMayHoldTheOnlyCopy(BEHIND, ROLLED_BACK, part(Role.LEADING, false)))
                .isFalse();
        assertThat(firstMayHoldTheOnlyCopy(ROLLED_BACK, ROLLED_BACK, BEHIND)).isFalse();
        // A leader may need this replica to catch up before it can serve.
        assertThat(firstMayHoldTheOnlyCopy(BEHIND, part(Role.FOLLOWING, false))).isFalse();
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
        return new ClusterView(ClusterLayoutTest.layout(3, 1), nodes).mayHoldTheOnlyCopy(0, 0);
    }
}
