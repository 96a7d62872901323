package io.tallystick.node.cluster;

import io.tallystick.node.Home;
import io.tallystick.node.peer.Peers;
import io.tallystick.protocol.channel.Goodbye;
import io.tallystick.recovery.counter.ClusterCounter;
import io.tallystick.shard.ShardOptions;
import java.util.concurrent.Executor;
import java.util.function.IntFunction;

/**
 * What the seats of one node share.
 *
 * @param self the node's number
 * @param options those of each shard, given how many the node has
 * @param transfers runs copies of checkpoints, each on a thread of its own
 */
record Services(
        int self,
        Home home,
        NodeTrust trust,
        Peers peers,
        ClusterCounter counter,
        IntFunction<ShardOptions> options,
        Executor transfers,
        AlarmCount alarms) {
    ShardOptions shardOptions() {
        long shards = peers.layout().shards().stream()
                .filter(nodes -> nodes.contains(self))
                .count();
        return options.apply((int) Math.max(1, shards));
    }

    /** Turns a client away, and points it to {@code node} if that is another. */
    byte[] goodbye(String reason, int node) {
        return peers.layout()
                .site(node)
                .filter(site -> node != self)
                .map(site -> Goodbye.of(reason, site.client()))
                .orElseGet(() -> Goodbye.of(reason));
    }
}
