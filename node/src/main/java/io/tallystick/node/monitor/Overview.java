package io.tallystick.node.monitor;

import io.tallystick.shard.engine.ShardMetrics;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * A node's own account of itself. Nothing in it is verified.
 *
 * @param nodes the cluster's nodes, as this node last heard from them; empty for a single server
 * @param alarms how many alarms its verifiers have raised since it started
 */
public record Overview(int node, List<NodeView> nodes, List<ShardView> shards, int alarms, String lastAlarm) {
    /** Before the node has started. */
    public static final Overview STARTING = new Overview(0, List.of(), List.of(), 0, "");

    public record NodeView(int number, String address, boolean up, int alarms) {}

    /**
     * One shard, as this node sees it.
     *
     * @param role this node's role in the shard
     * @param ready whether the shard is served, and any replica here is keeping up
     * @param metrics the shard's metrics, present only if this node leads it
     */
    public record ShardView(
            int number, String role, boolean ready, OptionalInt leader, Optional<ShardMetrics> metrics) {}

    boolean isReady() {
        return !shards.isEmpty() && shards.stream().allMatch(ShardView::ready);
    }
}
