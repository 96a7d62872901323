package io.tallystick.node.cluster;

import io.tallystick.node.peer.NodeStatus;
import io.tallystick.protocol.cluster.Address;
import io.tallystick.recovery.ratis.Member;
import io.tallystick.recovery.replica.Replica;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;

/** This node's member of one Ratis group, with whatever runs on that group's log. Thread-safe. */
interface LocalGroup extends OpenGroup {
    Member member();

    /** Begins its work, once its member is open. */
    void start();

    Replica.Role role();

    default boolean isRolledBack() {
        return false;
    }

    /** Hands over any leadership that it has, and does not lead again. Completes when it may be stopped. */
    CompletableFuture<?> retire(OptionalInt successor);

    /** Returns once it no longer uses its member or its files. */
    void stop();

    @Override
    default CompletableFuture<?> addMember(int node, Address address) {
        return member().admit(node, address);
    }

    @Override
    default CompletableFuture<?> removeMember(int node) {
        return member().evict(node);
    }

    @Override
    default NodeStatus.Part part() {
        Member member = member();
        return new NodeStatus.Part(
                role(), isRolledBack(), member.leader().orElse(NodeStatus.NOBODY), member.members(), member.applied());
    }
}
