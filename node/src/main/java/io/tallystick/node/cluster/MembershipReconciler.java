package io.tallystick.node.cluster;

import io.tallystick.node.peer.ClusterLayout;
import io.tallystick.node.peer.ClusterView;
import io.tallystick.node.peer.NodeStatus;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.cluster.Address;
import io.tallystick.recovery.ratis.Member;
import io.tallystick.recovery.replica.ReplicatedLog;
import io.tallystick.shard.Disk;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps this node in one Raft group, or out of it, as the layout says.
 *
 * <p>A member whose Raft log is lost, damaged or at odds with the leader's comes back as a new member. The leader first
 * removes it from the group, so that nobody counts on a vote or an entry that it has forgotten. Files are deleted only
 * while a leader serves without this node. A full disk does not mean that the files are damaged, so they are opened again
 * once there is room.
 */
final class MembershipReconciler {
    private static final Logger LOG = LoggerFactory.getLogger(MembershipReconciler.class);
    private static final long STALL_NANOS = TimeUnit.SECONDS.toNanos(Long.getLong("tallystick.stallSeconds", 20));
    private static final long REOPEN_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final int group;
    private final String name;
    private final int self;
    private final Disk disk;
    private final ManagedGroup local;
    private final LongSupplier clock;
    private final Map<Integer, Address> founders = new TreeMap<>();

    // While the member is open: the last entry that it applied, and when it last kept up with the leader.
    private ReplicatedLog.Point applied = ReplicatedLog.Point.START;
    private long keptUpAt;

    // While the member is closed: why, and since when. The first three can hold together, and reconcile() gives their
    // precedence.
    private boolean awaitsRoom;
    private boolean lostVote;
    private OptionalLong closedAt = OptionalLong.empty();
    private Set<Integer> storedMembers = Set.of();
    private boolean warnedOfNoFiles;

    MembershipReconciler(int group, ManagedNode node, ClusterLayout first, LongSupplier clock) {
        this.group = group;
        this.name = ClusterLayout.name(group);
        this.self = node.number();
        this.disk = node.disk();
        this.local = node.group(group);
        this.clock = clock;
        first.nodesOf(group).forEach(founder -> founders.put(founder, first.peerAddress(founder)));
    }

    /** Whether this node has the group's files, or should have. */
    boolean isConcerned(ClusterLayout layout) {
        return isWanted(layout) || hasFiles();
    }

    private boolean isWanted(ClusterLayout layout) {
        return layout.nodesOf(group).contains(self);
    }

    private boolean hasFiles() {
        return local.hasRaftLog() || local.isFounder();
    }

    /** The nodes that this one may have voted for. */
    Set<Integer> possibleCandidates(ClusterLayout layout) {
        var nodes = new TreeSet<>(layout.nodesOf(group));
        // A founder votes among the other founders before its log names any member.
        Set<Integer> fellowFounders = lostVote && local.isFounder() ? founders.keySet() : Set.of();
        Stream.concat(storedMembers.stream(), fellowFounders.stream())
                .filter(node -> layout.nodeInfo(node).isPresent())
                .forEach(nodes::add);
        return nodes;
    }

    /** Takes one step. The view must have been requested after the last step ended. */
    void reconcile(ClusterView view) throws IOException {
        Optional<OpenGroup> open = local.opened();
        Optional<NodeStatus.Part> leader = view.leadersPart(group);
        boolean isRemoved = leader.isPresent() && !leader.get().members().contains(self);
        if (!isWanted(view.layout()) && isRemoved) {
            leave(open.isPresent());
        } else if (open.isPresent()) {
            checkHealth(open.get(), leader);
        } else if (!disk.hasRoomFor(Disk.Use.STARTING)) {
            awaitsRoom = true;
        } else if (awaitsRoom) {
            reopen();
        } else if (isRemoved) {
            joinEmpty(view);
        } else if (lostVote && hasHeardEveryTerm(view)) {
            restoreVote(view);
        } else if (view.isLedByAMajority(group)) {
            local.requestRemoval(view.leader(group).orElseThrow());
        } else if (!lostVote && closedAt.isPresent() && clock.getAsLong() - closedAt.getAsLong() > REOPEN_NANOS) {
            // No leader can remove this member, and the group may need its files to elect one.
            reopen();
        } else if (!hasFiles() && !warnedOfNoFiles) {
            warnedOfNoFiles = true;
            LOG.warn("This node has no files for {}, and waits for a leader to take it in", name);
        }
    }

    /** Opens the member if it has files, and the disk has room. */
    void reopen() {
        awaitsRoom = !disk.hasRoomFor(Disk.Use.STARTING);
        if (hasFiles() && !awaitsRoom) {
            open(local.isFounder() ? founders : Map.of());
        } else {
            readClosedFiles();
        }
    }

    private boolean hasHeardEveryTerm(ClusterView view) {
        return possibleCandidates(view.layout()).stream()
                .allMatch(node -> view.term(node, group).isPresent());
    }

    /** The member goes on from a term that no candidate has reached, and so never has to guess how it voted. */
    private void restoreVote(ClusterView view) throws IOException {
        long highest = possibleCandidates(view.layout()).stream()
                .mapToLong(node -> view.term(node, group).orElseThrow())
                .max()
                .orElseThrow();
        long term = highest + 1;
        LOG.info("This node has heard every member of {}, and goes on there in term {}", name, term);
        local.restoreVote(term);
        reopen();
    }

    /** Waits while the group has a member whose address another node has taken; see {@link ClusterLayout#isDisplaced}. */
    private void joinEmpty(ClusterView view) throws IOException {
        if (view.leadersPart(group).orElseThrow().members().stream().noneMatch(view.layout()::isDisplaced)) {
            LOG.info("This node joins {}", name);
            // The shard's checkpoint stays, since a verifier checks it whatever log comes with it.
            deleteRaftLog();
            open(Map.of());
        }
    }

    private void checkHealth(OpenGroup open, Optional<NodeStatus.Part> leader) throws IOException {
        if (!open.isAlive()) {
            closeAsFailed("it has stopped");
            return;
        }
        NodeStatus.Part own = open.part();
        // Ratis never holds another election once it has failed to save a vote, and yet leaves the member running.
        boolean isElecting = leader.isEmpty() && own.leader() == NodeStatus.NOBODY;
        if (local.hasLostVote() || (isElecting && !disk.hasRoomFor(Disk.Use.STARTING))) {
            closeAsFailed("it cannot save a vote");
            return;
        }
        boolean lags = leader.isPresent() && !leader.get().applied().equals(own.applied());
        if (!lags || !own.applied().equals(applied) || open.isFetching()) {
            keptUpAt = clock.getAsLong();
        }
        applied = own.applied();
        if (applied.index() >= 0) {
            // From here on, the group's own log says who its members are.
            local.clearFounderMark();
        }
        if (clock.getAsLong() - keptUpAt > STALL_NANOS) {
            closeAsFailed("its Raft log does not follow the leader's");
        }
    }

    private void open(Map<Integer, Address> members) {
        try {
            local.open(members);
            closedAt = OptionalLong.empty();
            lostVote = false;
            storedMembers = Set.of();
            keptUpAt = clock.getAsLong();
        } catch (IOException e) {
            noteFailure(String.valueOf(e.getMessage()));
            readClosedFiles();
        }
    }

    private void closeAsFailed(String reason) throws IOException {
        awaitsRoom = !disk.hasRoomFor(Disk.Use.NEW_VALUES);
        noteFailure(reason);
        local.close();
        readClosedFiles();
    }

    private void noteFailure(String reason) {
        LOG.warn(
                "This node's part in {} is closed until {}: {}",
                name,
                awaitsRoom ? "its disk has room" : "a leader takes it in again, or every member answers",
                reason);
        closedAt = OptionalLong.of(clock.getAsLong());
    }

    private void readClosedFiles() {
        try {
            lostVote = local.hasLostVote();
            storedMembers = local.storedMembers();
            local.reportStoredTerm();
        } catch (IOException | MalformedException | IllegalArgumentException e) {
            LOG.warn("This node cannot tell what term {} had reached here: {}", name, e.getMessage());
        }
    }

    /**
     * A leader with a newer layout may have added a running member again since it answered. So the member stops first, and its
     * files are deleted only if the next view agrees.
     */
    private void leave(boolean isOpen) throws IOException {
        if (isOpen) {
            closedAt = OptionalLong.of(clock.getAsLong());
            local.close();
            readClosedFiles();
            return;
        }
        if (group != Member.COUNTER) {
            local.deleteShardDirectory();
        }
        deleteRaftLog();
        LOG.info("This node has left {}", name);
    }

    /** The founder's mark goes first, since with the mark and no log this node would found the group again. */
    private void deleteRaftLog() throws IOException {
        local.clearFounderMark();
        local.deleteRaftLog();
        readClosedFiles();
    }
}
