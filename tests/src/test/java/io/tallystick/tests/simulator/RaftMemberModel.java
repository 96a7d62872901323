package io.tallystick.tests.simulator;

import static io.tallystick.node.peer.NodeStatus.NOBODY;

import io.tallystick.node.cluster.OpenGroup;
import io.tallystick.node.peer.NodeStatus;
import io.tallystick.protocol.cluster.Address;
import io.tallystick.recovery.replica.Replica.Role;
import io.tallystick.recovery.replica.ReplicatedLog.Point;
import io.tallystick.tests.simulator.RaftHistory.Configuration;
import io.tallystick.tests.simulator.RaftHistory.Entry;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;

/**
 * A running member of a Raft group, with pre-votes and joint consensus as Ratis has them. Unlike {@link ModelledRaft}, it
 * keeps Raft's promises only for as long as the members keep their files. A call takes no time, but it or its answer can be lost.
 */
final class RaftMemberModel implements OpenGroup {
    private static final int ENTRIES_PER_CALL = 16;

    boolean alive = true;

    private final SimulatedGroupFiles files;
    private final ReconcilerSimulation world;
    private final int self;
    private final List<Entry> log;
    private final Configuration founders;
    private int leader = NOBODY;
    private int commitIndex = -1;
    private int ticksToLoad;
    private long leaderTrustedUntil;

    /** When a follower stands for election, or a leader that hears no majority steps down. */
    private long timeoutAt;

    private final Map<Integer, Integer> matchIndex = new HashMap<>();
    private CompletableFuture<?> change = CompletableFuture.allOf();
    private int catchingUp = NOBODY;
    private long catchUpDeadline;

    RaftMemberModel(SimulatedGroupFiles files, Set<Integer> founders) {
        this.files = files;
        this.world = files.node.world;
        this.self = files.node.number();
        this.log = files.log;
        this.founders = new Configuration(founders, Set.of());
        this.ticksToLoad = world.random.nextInt(30);
        this.timeoutAt = configuration().all().contains(self) ? world.after(1000, 2000) : Long.MAX_VALUE;
    }

    private Configuration configuration() {
        return log.isEmpty() ? founders : files.lastConfiguration();
    }

    private Optional<RaftMemberModel> call(int node) {
        return world.delivers(self, node)
                ? Optional.ofNullable(files.history.members.get(node).member).filter(RaftMemberModel::works)
                : Optional.empty();
    }

    private boolean works() {
        return alive && !files.lostVote;
    }

    void tick() {
        if (commitIndex >= 0 && --ticksToLoad < 0) {
            files.hasCopy = true;
        }
        if (works() && leader == self) {
            lead();
        } else if (works() && world.scheduler.now() > timeoutAt) {
            stepDown();
            // Ratis shuts down a candidate that is not in its own configuration.
            alive = configuration().all().contains(self);
            if (alive && configuration().isQuorum(node -> node == self || wouldGetVoteOf(node))) {
                standForElection();
            }
        }
    }

    private boolean wouldGetVoteOf(int node) {
        return call(node)
                .filter(voter -> voter.leader != node && world.scheduler.now() > voter.leaderTrustedUntil)
                .filter(voter -> voter.accepts(this))
                .isPresent();
    }

    /** A member that has never heard of the group votes for nobody. */
    private boolean accepts(RaftMemberModel candidate) {
        long newer = candidate.files.lastLogTerm() - files.lastLogTerm();
        return !configuration().all().isEmpty() && (newer > 0 || (newer == 0 && candidate.log.size() >= log.size()));
    }

    private void standForElection() {
        if (files.atOdds || !files.saveVote(files.term + 1, self)) {
            return;
        }
        long term = files.term;
        var votes = new TreeSet<>(Set.of(self));
        for (int node : configuration().all()) {
            call(node)
                    .filter(voter -> voter != this && files.term == term && voter.follows(this) && voter.accepts(this))
                    .filter(voter -> voter.files.votedFor == NOBODY && voter.files.saveVote(term, self))
                    .filter(voter -> world.delivers(node, self))
                    .ifPresent(voter -> votes.add(node));
        }
        if (files.term == term && configuration().isQuorum(votes::contains)) {
            files.history.elected(term, self, log);
            leader = self;
            matchIndex.clear();
            append(configuration());
        }
    }

    /** Brings whichever of the two has the older term up to the other's, and says whether the caller's term holds. */
    private boolean follows(RaftMemberModel caller) {
        if (files.term == caller.files.term) {
            return true;
        }
        RaftMemberModel older = files.term < caller.files.term ? this : caller;
        older.stepDown();
        return older.files.saveVote(Math.max(files.term, caller.files.term), NOBODY) && older == this;
    }

    private void stepDown() {
        leader = NOBODY;
        timeoutAt = world.after(1000, 2000);
        abandonChange();
    }

    void abandonChange() {
        catchingUp = NOBODY;
        change.completeExceptionally(new IOException("the members were not changed"));
    }

    private void append(Configuration configuration) {
        alive &= files.node.canWrite();
        if (alive) {
            log.add(new Entry(files.term, configuration));
        }
    }

    private void lead() {
        Configuration current = configuration();
        if (world.random.nextInt(5) == 0) {
            append(current);
        }
        var heard = new TreeSet<Integer>();
        for (int node : files.history.members.keySet()) {
            if (leader == self && (current.all().contains(node) || node == catchingUp) && replicateTo(node)) {
                heard.add(node);
            }
        }
        if (current.isQuorum(heard::contains)) {
            // Ratis lets a leader that has lost its majority stay for as long as requests keep coming.
            timeoutAt = world.after(1000, world.random.nextBoolean() ? 60_000 : 3000);
        }
        if (leader != self || world.scheduler.now() > timeoutAt) {
            stepDown();
            return;
        }
        for (int index = log.size() - 1; index > commitIndex && log.get(index).term() == files.term; index--) {
            int least = index;
            if (current.isQuorum(node -> matchIndex.getOrDefault(node, -1) >= least)) {
                commit(index);
            }
        }
        continueChange(current);
    }

    private boolean replicateTo(int node) {
        RaftMemberModel follower = node == self ? this : call(node).orElse(null);
        if (follower == null || !follower.follows(this)) {
            return false;
        }
        // Ratis never goes back behind what a follower has acknowledged.
        boolean hasForgotten = follower.log.size() <= matchIndex.getOrDefault(node, -1);
        int last = follower == this ? log.size() - 1 : follower.appendFrom(this, hasForgotten);
        boolean answered = world.delivers(node, self);
        if (answered) {
            matchIndex.merge(node, last, Math::max);
        }
        return answered;
    }

    /** Returns the last index at which this log is known to match the leader's. */
    private int appendFrom(RaftMemberModel from, boolean hasForgotten) {
        leader = from.self;
        leaderTrustedUntil = world.after(900, 1000);
        timeoutAt = world.after(1000, 2000);
        alive = files.node.canWrite();
        if (!alive || hasForgotten || files.atOdds) {
            return -1;
        }
        int same = Math.min(log.size(), from.log.size());
        while (same > 0 && log.get(same - 1).term() != from.log.get(same - 1).term()) {
            same--;
        }
        log.subList(same, log.size()).clear();
        log.addAll(from.log.subList(same, Math.min(from.log.size(), same + ENTRIES_PER_CALL)));
        commit(Math.min(from.commitIndex, log.size() - 1));
        return log.size() - 1;
    }

    private void commit(int index) {
        if (index > commitIndex) {
            commitIndex = index;
            files.appliedMembers = log.get(index).configuration().all();
            files.history.committed(log.subList(0, index + 1));
        }
    }

    private boolean isCommitted(Configuration configuration) {
        return commitIndex >= 0 && log.get(commitIndex).equals(new Entry(files.term, configuration));
    }

    private void continueChange(Configuration current) {
        if (catchingUp != NOBODY) {
            if (matchIndex.getOrDefault(catchingUp, -1) >= commitIndex) {
                append(current.toggle(catchingUp));
                catchingUp = NOBODY;
            } else if (world.scheduler.now() > catchUpDeadline) {
                abandonChange();
            }
        } else if (isCommitted(current) && current.isJoint()) {
            append(new Configuration(current.voters(), Set.of()));
        } else if (isCommitted(current)) {
            change.complete(null);
            alive &= current.voters().contains(self);
        }
    }

    private CompletableFuture<?> beginChange(Runnable firstStep) {
        if (leader != self || !change.isDone() || configuration().isJoint() || !isCommitted(configuration())) {
            return CompletableFuture.failedFuture(new IOException("another change is under way"));
        }
        change = new CompletableFuture<>();
        firstStep.run();
        return change;
    }

    @Override
    public CompletableFuture<?> addMember(int node, Address address) {
        return beginChange(() -> {
            matchIndex.remove(node);
            catchingUp = node;
            catchUpDeadline = world.after(5000, 6000);
        });
    }

    @Override
    public CompletableFuture<?> removeMember(int node) {
        return beginChange(() -> {
            files.history.movingOff(node, configuration().toggle(node).voters());
            append(configuration().toggle(node));
        });
    }

    void removeAtOwnRequest(int node) {
        if (part().role() == Role.LEADING && configuration().voters().contains(node)) {
            var unused = beginChange(() -> append(configuration().toggle(node)));
        }
    }

    @Override
    public void transferLeadership(int successor) {
        call(successor).filter(next -> next.log.equals(log)).ifPresent(next -> {
            next.stepDown();
            next.standForElection();
        });
    }

    @Override
    public boolean isAlive() {
        return alive;
    }

    @Override
    public NodeStatus.Part part() {
        Point applied =
                commitIndex < 0 ? Point.START : new Point(log.get(commitIndex).term(), commitIndex);
        Role loaded = leader == self && applied.term() == files.term ? Role.LEADING : Role.FOLLOWING;
        Role role = ticksToLoad < 0 ? loaded : Role.LOADING;
        return new NodeStatus.Part(role, false, leader, configuration().all(), applied);
    }
}
