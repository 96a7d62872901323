package io.tallystick.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.node.peer.Census;
import io.tallystick.node.peer.NodeStatus;
import io.tallystick.recovery.replica.Group;
import io.tallystick.recovery.replica.Replica;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** What a node concludes from what its neighbours say. */
class CensusTest {
    private static final NodeStatus.Part BEHIND = part(Replica.Role.REBUILDING, false);
    private static final NodeStatus.Part ROLLED_BACK = part(Replica.Role.REBUILDING, true);

    @Test
    void replicaKeepsItsHistoryOnlyWhileOthersAreRolledBackAndNobodyServes() {
        assertThat(census(BEHIND, ROLLED_BACK, BEHIND).mayHoldTheOnlyCopy(0, 0)).isTrue();
        assertThat(census(BEHIND, ROLLED_BACK, part(Replica.Role.LEADING, false))
                        .mayHoldTheOnlyCopy(0, 0))
                .isFalse();
        assertThat(census(ROLLED_BACK, ROLLED_BACK, BEHIND).mayHoldTheOnlyCopy(0, 0))
                .isFalse();
        // A leader may need this replica to catch up before it can serve.
        assertThat(census(BEHIND, part(Replica.Role.FOLLOWING, false)).mayHoldTheOnlyCopy(0, 0))
                .isFalse();
    }

    private static NodeStatus.Part part(Replica.Role role, boolean rolledBack) {
        return new NodeStatus.Part(role, rolledBack, NodeStatus.NOBODY, Set.of(0, 1, 2), Group.Point.START);
    }

    private static Census census(NodeStatus.Part... parts) {
        var nodes = new TreeMap<Integer, NodeStatus>();
        for (NodeStatus.Part part : parts) {
            nodes.put(
                    nodes.size(),
                    new NodeStatus(
                            nodes.size(), 1, 0, 0, "", Map.of(0, part), new NodeStatus.Storage(false, Map.of())));
        }
        return new Census(LayoutTest.layout(3, 1), nodes);
    }
}
