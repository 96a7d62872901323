package io.tallystick.node.monitor;

import io.tallystick.shard.engine.Vitals;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * A node's own account of itself. Nothing in it is verified.
 *
 * @param nodes the cluster's, as this one last heard from them; none for a single server
 * @param alarms how many its verifiers have raised since it started
 */
public record Overview(int node, List<NodeView> nodes, List<ShardView> shards, int alarms, String lastAlarm) {
    /** Before the node has started. */
    public static final Overview STARTING = new Overview(0, List.of(), List.of(), 0, "");

    /** A node of the cluster. */
    public record NodeView(int number, String address, boolean up, int alarms) {}

    /**
     * A shard.
     *
     * @param role this node's part in it
     * @param ready whether it is served, and any replica here is keeping up
     * @param vitals only where it is led from this node
     */
    public record ShardView(int number, String role, boolean ready, OptionalInt leader, Optional<Vitals> vitals) {}

    boolean isReady() {
        return !shards.isEmpty() && shards.stream().allMatch(ShardView::ready);
    }
}
