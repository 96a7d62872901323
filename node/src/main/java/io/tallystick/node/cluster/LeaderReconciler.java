package io.tallystick.node.cluster;

import io.tallystick.node.peer.Census;
import io.tallystick.node.peer.Layout;
import io.tallystick.recovery.ratis.Member;
import io.tallystick.recovery.replica.Replica;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a group's leader does to bring the group into line with the layout. Newcomers are added, and have loaded the
 * shard, before anyone is removed, so a move never leaves fewer copies.
 */
final class LeaderReconciler {
    private static final Logger LOG = LoggerFactory.getLogger(LeaderReconciler.class);

    /** A node that has only just come back may be about to fail again, and each change of leader stalls clients. */
    private static final long STEADY_NANOS = TimeUnit.SECONDS.toNanos(2);

    private static final long HAND_OVER_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(10);

    /**
     * A leader that is elected in the middle of a removal keeps its sender to the removed node, and Ratis then refuses it
     * every later change. The next leader starts afresh.
     */
    private static final int MOST_FAILED_CHANGES = 10;

    private final int group;
    private final int self;
    private CompletableFuture<?> change = CompletableFuture.allOf();
    private int failedChanges;
    private long handOverAt = System.nanoTime();

    LeaderReconciler(int group, int self) {
        this.group = group;
        this.self = self;
    }

    void reconcile(LocalGroup local, Census census) {
        List<Integer> wanted = census.layout().nodesOf(group);
        if (!census.isFit(wanted.get(0), group)) {
            postponeHandOver(STEADY_NANOS);
        }
        if (local.role() != Replica.Role.LEADING || !change.isDone()) {
            return;
        }
        failedChanges = change.isCompletedExceptionally() ? failedChanges + 1 : 0;
        change = CompletableFuture.allOf();
        Set<Integer> members = local.member().members();
        Optional<Integer> successor = members.stream()
                .filter(node -> node != self && census.isFit(node, group))
                .findFirst();
        Optional<Integer> newcomer = wanted.stream()
                .filter(node ->
                        !members.contains(node) && census.part(node, group).isPresent())
                .findFirst();
        Optional<Integer> leaver = members.stream()
                .filter(node -> !wanted.contains(node) && node != self)
                .findFirst();
        Optional<Integer> displaced = members.stream()
                .filter(node -> node != self && census.layout().isDisplaced(node))
                .findFirst();
        if (failedChanges >= MOST_FAILED_CHANGES && successor.isPresent()) {
            LOG.warn("This node cannot change the members of {}, and passes the lead on", Layout.name(group));
            local.handOver(successor.get());
        } else if (displaced.isPresent()) {
            change = local.member().evict(displaced.get());
        } else if (newcomer.isPresent()) {
            LOG.info("Node {} is being added to {}", newcomer.get(), Layout.name(group));
            change = local.member()
                    .admit(
                            newcomer.get(),
                            census.layout().site(newcomer.get()).orElseThrow().peer());
        } else if (leaver.isPresent() && wanted.stream().allMatch(node -> census.isFit(node, group))) {
            LOG.info("Node {} is being removed from {}", leaver.get(), Layout.name(group));
            change = local.member().evict(leaver.get());
        } else if (shouldYield(wanted) && System.nanoTime() - handOverAt >= 0) {
            LOG.info("The lead of {} is passed to node {}", Layout.name(group), wanted.get(0));
            local.handOver(wanted.get(0));
            postponeHandOver(HAND_OVER_PAUSE_NANOS);
        }
    }

    /** Any of its members may lead the counter. */
    private boolean shouldYield(List<Integer> wanted) {
        return group == Member.COUNTER ? !wanted.contains(self) : wanted.get(0) != self;
    }

    private void postponeHandOver(long nanos) {
        long earliest = System.nanoTime() + nanos;
        handOverAt = earliest - handOverAt > 0 ? earliest : handOverAt;
    }
}
