package io.tallystick.tests.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.protocol.cluster.Address;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.IntPredicate;

/** What has really happened in one Raft group, whatever its members remember. It checks the reconcilers' promises. */
final class RaftHistory {
    /** While the members change, a quorum needs a majority of the {@code outgoing} voters too. */
    record Configuration(Set<Integer> voters, Set<Integer> outgoing, Set<Integer> all) {
        Configuration(Set<Integer> voters, Set<Integer> outgoing) {
            this(voters, outgoing, new TreeSet<>(voters));
            all.addAll(outgoing);
        }

        boolean isJoint() {
            return !outgoing.isEmpty();
        }

        boolean isQuorum(IntPredicate agrees) {
            return isMajority(voters, agrees) && (!isJoint() || isMajority(outgoing, agrees));
        }

        private static boolean isMajority(Set<Integer> nodes, IntPredicate agrees) {
            return 2 * nodes.stream().filter(agrees::test).count() > nodes.size();
        }

        /** The joint configuration that adds the node, or removes it if it votes already. */
        Configuration toggle(int node) {
            var next = new TreeSet<>(voters);
            if (!next.remove(node)) {
                next.add(node);
            }
            return new Configuration(next, voters);
        }
    }

    /** Each entry carries the configuration that holds from it on. */
    record Entry(long term, Configuration configuration) {}

    private record Ballot(int voter, long term) {}

    final Map<Integer, SimulatedGroupFiles> members = new TreeMap<>();

    private final List<Entry> committed = new ArrayList<>();
    private final Map<Ballot, Integer> votes = new HashMap<>();
    private final Map<Long, Integer> leaders = new HashMap<>();
    private Configuration configuration;

    RaftHistory(List<Integer> founders) {
        configuration = new Configuration(new TreeSet<>(founders), Set.of());
    }

    void voted(int voter, long term, int candidate) {
        assertThat(votes.put(new Ballot(voter, term), candidate))
                .as("an earlier vote of node %d in term %d", voter, term)
                .isIn(null, candidate);
    }

    void voteRestored(int voter, long term) {
        assertThat(votes.keySet())
                .as("node %d, which goes on in term %d, could vote again in a later one", voter, term)
                .noneMatch(ballot -> ballot.voter == voter && ballot.term > term);
    }

    /** Votes for a candidate that has lost its term without winning it can never be counted. */
    void termForgotten(int candidate) {
        votes.entrySet()
                .removeIf(vote ->
                        vote.getValue() == candidate && !vote.getValue().equals(leaders.get(vote.getKey().term)));
    }

    void elected(long term, int leader, List<Entry> log) {
        Integer earlier = leaders.put(term, leader);
        assertThat(earlier).as("another leader of term %d", term).isNull();
        assertThat(Collections.indexOfSubList(log, committed))
                .as("where node %d, elected in term %d, has the committed entries", leader, term)
                .isZero();
    }

    void committed(List<Entry> prefix) {
        if (prefix.size() > committed.size()) {
            committed.addAll(prefix.subList(committed.size(), prefix.size()));
            configuration = committed.get(committed.size() - 1).configuration;
        } else if (prefix.get(prefix.size() - 1).term != committed.get(prefix.size() - 1).term) {
            throw new AssertionError("committed entry " + (prefix.size() - 1) + " was replaced");
        }
    }

    void deleting(int node, String what) {
        assertThat(configuration.voters)
                .as("the committed voters, when node %d deletes its %s", node, what)
                .doesNotContain(node);
    }

    /** A node at the address of an older member would answer under both names, and Raft would count it twice. */
    void opening(int node) {
        assertThat(configuration.voters)
                .as("the committed voters, when node %d opens the group at the address of one", node)
                .noneMatch(voter -> voter != node && addressOf(voter).equals(addressOf(node)));
    }

    private Address addressOf(int node) {
        return members.get(node).node.nodeInfo.peer();
    }

    /** A node that is gone for good is no copy, so removing it leaves no fewer. */
    void movingOff(int node, Set<Integer> remaining) {
        if (!members.get(node).node.gone) {
            assertThat(remaining.stream().filter(voter -> members.get(voter).hasCopy))
                    .as("the copies that remain without node %d", node)
                    .hasSizeGreaterThanOrEqualTo(ReconcilerSimulation.REPLICAS);
        }
    }

    /** Whether the group is sure to recover if any one member now loses its files. */
    boolean canLoseAMember() {
        return !committed.isEmpty()
                && configuration.voters.size() >= ReconcilerSimulation.REPLICAS
                && configuration.all.stream().map(members::get).allMatch(files -> files.isSoundIn(configuration));
    }
}
