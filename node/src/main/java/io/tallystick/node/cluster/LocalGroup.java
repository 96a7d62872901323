package io.tallystick.node.cluster;

import io.tallystick.node.peer.NodeStatus;
import io.tallystick.recovery.ratis.Member;
import io.tallystick.recovery.replica.Replica;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;

/** This node's part in one Raft group, with whatever runs on that group's log. Thread-safe. */
interface LocalGroup {
    Member member();

    /** Begins its work, once its member is open. */
    void start();

    Replica.Role role();

    /** False once it has failed in a way that it cannot mend by itself. */
    boolean isAlive();

    default boolean isRolledBack() {
        return false;
    }

    /** Whether its log waits for a checkpoint from another node, which may take long. */
    default boolean isFetching() {
        return false;
    }

    /** Passes the lead on without losing a request. */
    void handOver(int successor);

    /** Likewise, if it leads, and it will not lead again. Completes when it may be stopped. */
    CompletableFuture<?> retire(OptionalInt successor);

    /** Returns once it no longer uses its member or its files. */
    void stop();

    default NodeStatus.Part part() {
        return new NodeStatus.Part(
                role(),
                isRolledBack(),
                member().leader().orElse(NodeStatus.NOBODY),
                member().members(),
                member().applied());
    }
}
