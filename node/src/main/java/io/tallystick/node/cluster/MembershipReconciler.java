package io.tallystick.node.cluster;

import io.tallystick.node.peer.Census;
import io.tallystick.node.peer.Layout;
import io.tallystick.node.peer.NodeStatus;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.cluster.Address;
import io.tallystick.recovery.ratis.Member;
import io.tallystick.recovery.ratis.RaftFiles;
import io.tallystick.recovery.ratis.RatisServer;
import io.tallystick.recovery.replica.Group;
import io.tallystick.shard.Disk;
import io.tallystick.shard.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps this node in one group, or out of it, as the layout says. A local group whose Raft log is lost, damaged or at odds
 * with the leader's comes back as a newcomer: the leader first takes it out of the group, so that no vote or entry that
 * it has forgotten is counted on. Files are deleted only while a leader serves without them. A full disk says nothing
 * against the files, so they are opened again once there is room.
 */
final class MembershipReconciler {
    private static final Logger LOG = LoggerFactory.getLogger(MembershipReconciler.class);
    private static final long STALL_NANOS = TimeUnit.SECONDS.toNanos(Long.getLong("tallystick.stallSeconds", 20));
    private static final long REOPEN_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final int group;
    private final Services services;
    private final LocalGroups groups;
    private final RatisServer ratis;
    private final Map<Integer, Address> founders = new TreeMap<>();

    /** Its files have failed it, and are tried again only while no leader can take it back. */
    private boolean broken;

    private long brokenAt;
    private boolean awaitsRoom;
    private boolean lostVote;
    /** By its files, while the local group is closed. */
    private Set<Integer> storedMembers = Set.of();

    private boolean toldOfLoss;
    private Group.Point applied = Group.Point.START;
    private long inStepAt;

    MembershipReconciler(int group, Services services, LocalGroups groups, RatisServer ratis, Layout first) {
        this.group = group;
        this.services = services;
        this.groups = groups;
        this.ratis = ratis;
        first.nodesOf(group)
                .forEach(node ->
                        founders.put(node, first.site(node).orElseThrow().peer()));
    }

    /** Whether this node has the group's files, or should have. */
    boolean isConcerned(Layout layout) {
        return isWanted(layout) || hasFiles();
    }

    private boolean isWanted(Layout layout) {
        return layout.nodesOf(group).contains(services.self());
    }

    private boolean hasFiles() {
        return Files.exists(ratis.directoryOf(group)) || groups.isFounder(group);
    }

    /** Opens the local group if it has files. */
    void resume() {
        awaitsRoom = !hasRoomFor(Disk.Use.STARTING);
        if (hasFiles() && !awaitsRoom) {
            open(groups.isFounder(group) ? founders : Map.of());
        } else {
            readClosedFiles();
        }
    }

    private boolean hasRoomFor(Disk.Use use) {
        return services.paging().disk().hasRoomFor(use);
    }

    /** The nodes that may have had this one's vote. */
    Set<Integer> electorate(Layout layout) {
        var nodes = new TreeSet<>(layout.nodesOf(group));
        storedMembers.stream().filter(node -> layout.site(node).isPresent()).forEach(nodes::add);
        return nodes;
    }

    /** Takes one step. The census must have begun after the last step ended. */
    void reconcile(Census census) throws IOException {
        Optional<LocalGroup> local = groups.get(group);
        Optional<NodeStatus.Part> leading = census.leadersPart(group);
        boolean isOut = leading.filter(part -> !part.members().contains(services.self()))
                .isPresent();
        if (!isWanted(census.layout()) && isOut) {
            leave();
        } else if (local.isPresent()) {
            watch(local.get(), leading);
        } else if (!hasRoomFor(Disk.Use.STARTING)) {
            awaitsRoom = true;
        } else if (awaitsRoom) {
            resume();
        } else if (isOut) {
            join(census);
        } else if (lostVote && hasHeardEveryTerm(census)) {
            restoreVote(census);
        } else if (census.isLedByAMajority(group)) {
            var unused = services.peers().evict(census.leader(group).orElseThrow(), group, services.self());
        } else if (broken && !lostVote && System.nanoTime() - brokenAt > REOPEN_NANOS) {
            resume();
        } else if (!hasFiles() && !toldOfLoss) {
            toldOfLoss = true;
            LOG.warn("This node has no files for {}, and waits for a leader to take it in", Layout.name(group));
        }
    }

    private boolean hasHeardEveryTerm(Census census) {
        return electorate(census.layout()).stream()
                .allMatch(node -> census.term(node, group).isPresent());
    }

    /** It goes on from a term that no member has reached, and so never has to guess how it voted. */
    private void restoreVote(Census census) throws IOException {
        long term = 1
                + electorate(census.layout()).stream()
                        .mapToLong(node -> census.term(node, group).orElseThrow())
                        .max()
                        .orElseThrow();
        LOG.info("This node has heard every member of {}, and goes on there in term {}", Layout.name(group), term);
        ratis.filesOf(group).restoreVote(term, services.self());
        resume();
    }

    private void join(Census census) throws IOException {
        if (census.leadersPart(group).orElseThrow().members().stream().noneMatch(census.layout()::isDisplaced)) {
            LOG.info("This node joins {}", Layout.name(group));
            forget();
            open(Map.of());
        }
    }

    private void watch(LocalGroup local, Optional<NodeStatus.Part> leading) throws IOException {
        if (!local.isAlive()) {
            giveUp("it has stopped");
            return;
        }
        // Ratis never holds another election once it has failed to save a vote, and yet leaves the member running.
        boolean isElecting = leading.isEmpty() && local.member().leader().isEmpty();
        if (ratis.filesOf(group).hasLostItsVote() || (isElecting && !hasRoomFor(Disk.Use.STARTING))) {
            giveUp("it cannot save a vote");
            return;
        }
        Group.Point now = local.member().applied();
        if (!now.equals(applied)
                || leading.filter(part -> !part.applied().equals(now)).isEmpty()
                || local.isFetching()) {
            inStepAt = System.nanoTime();
        }
        applied = now;
        if (now.index() >= 0) {
            groups.founded(group);
        }
        if (System.nanoTime() - inStepAt > STALL_NANOS) {
            giveUp("its Raft log does not follow the leader's");
        }
    }

    private void open(Map<Integer, Address> members) {
        try {
            groups.open(ratis, group, members);
            broken = false;
            lostVote = false;
            storedMembers = Set.of();
            inStepAt = System.nanoTime();
        } catch (IOException e) {
            noteBroken(String.valueOf(e.getMessage()));
            readClosedFiles();
        }
    }

    private void giveUp(String reason) throws IOException {
        awaitsRoom = !hasRoomFor(Disk.Use.NEW_VALUES);
        noteBroken(reason);
        groups.close(ratis, group);
        readClosedFiles();
    }

    private void readClosedFiles() {
        RaftFiles files = ratis.filesOf(group);
        try {
            lostVote = files.hasLostItsVote();
            storedMembers = files.members();
            groups.noteClosed(group, files.highestTerm());
        } catch (IOException | MalformedException | IllegalArgumentException e) {
            LOG.warn("This node cannot tell what term {} had reached here: {}", Layout.name(group), e.getMessage());
        }
    }

    private void noteBroken(String reason) {
        LOG.warn(
                "This node's part in {} is closed until {}: {}",
                Layout.name(group),
                awaitsRoom ? "its disk has room" : "a leader takes it in again, or every member answers",
                reason);
        broken = true;
        brokenAt = System.nanoTime();
    }

    private void leave() throws IOException {
        groups.close(ratis, group);
        if (group != Member.COUNTER) {
            DurableFiles.deleteTree(services.home().shard(group));
        }
        forget();
        LOG.info("This node has left {}", Layout.name(group));
    }

    /** The checkpoint stays, since a verifier checks it whatever log comes with it. */
    private void forget() throws IOException {
        groups.founded(group);
        DurableFiles.deleteTree(ratis.directoryOf(group));
        readClosedFiles();
    }
}
