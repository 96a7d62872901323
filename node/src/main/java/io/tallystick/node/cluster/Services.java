package io.tallystick.node.cluster;

import io.tallystick.node.home.Home;
import io.tallystick.node.pages.PageStoreFactory;
import io.tallystick.node.peer.ClusterLayout;
import io.tallystick.node.peer.NodeInfo;
import io.tallystick.node.peer.Peers;
import io.tallystick.node.verifier.VerifierClient;
import io.tallystick.protocol.channel.Goodbye;
import io.tallystick.protocol.crypto.PublicKey;
import io.tallystick.protocol.verifier.VerifierPort;
import io.tallystick.recovery.counter.ClusterCounter;
import io.tallystick.shard.ShardUnavailableException;
import io.tallystick.shard.engine.ShardOptions;
import java.util.concurrent.Executor;
import java.util.function.IntFunction;

/**
 * What the local groups of one node share.
 *
 * @param self the node's number
 * @param options those of each shard, given how many the node has
 * @param transfers runs copies of checkpoints, each on a thread of its own
 */
record Services(
        int self,
        Home home,
        VerifierClient verifiers,
        Peers peers,
        ClusterCounter counter,
        IntFunction<ShardOptions> options,
        PageStoreFactory pageStores,
        Executor transfers,
        AlarmCount alarms) {
    ShardOptions shardOptions() {
        int shards = peers.layout().shardsOn(self);
        return pageStores.fit(verifiers.fit(options.apply(shards), shards), shards);
    }

    /** A verifier of another store, or one with a counter that is not this node's, would raise a false alarm. */
    VerifierPort newVerifier(int shard) {
        ClusterLayout layout = peers.layout();
        PublicKey endorser = verifiers
                .about()
                .map(about -> about.endorser)
                .orElseThrow(() -> ShardUnavailableException.outage("its verifier is not ready"));
        PublicKey listed = layout.nodeInfo(self).map(NodeInfo::endorser).orElse(endorser);
        if (!layout.diskless() && !listed.equals(endorser)) {
            throw ShardUnavailableException.outage("the verifier's process does not have this node's trust directory");
        }
        return verifiers.newVerifier(shard);
    }

    /** Turns a client away, and points it to {@code node} if that is another. */
    byte[] goodbye(String reason, int node) {
        NodeInfo other = node == self ? null : peers.layout().nodeInfo(node).orElse(null);
        return other == null ? Goodbye.of(reason) : Goodbye.of(reason, other.client());
    }
}
