package io.tallystick.node.cluster;

import io.tallystick.node.peer.NodeStatus;
import io.tallystick.protocol.cluster.Address;
import java.util.concurrent.CompletableFuture;

/** This node's running member of one Raft group, as the reconcilers see it. No method blocks. */
public interface OpenGroup {
    NodeStatus.Part part();

    /** False once the member has failed in a way that it cannot mend by itself. */
    boolean isAlive();

    /** Whether the log waits for a checkpoint from another node, which may take long. */
    default boolean isFetching() {
        return false;
    }

    /** For the leader. Completes once the new member has caught up and votes. */
    CompletableFuture<?> addMember(int node, Address address);

    /** For the leader. */
    CompletableFuture<?> removeMember(int node);

    /** Transfers the leadership without losing a request. */
    void transferLeadership(int successor);
}
