package io.tallystick.node.peer;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Chooses the nodes of each shard, so that replicas and leaders are spread over the nodes as evenly as possible. */
final class ReplicaPlacer {
    private final List<Integer> nodes;
    private final List<List<Integer>> shards = new ArrayList<>();

    private ReplicaPlacer(List<Integer> nodes) {
        this.nodes = nodes;
    }

    /** Each shard goes to nodes that are next to each other, so that a node has few others to keep in touch with. */
    static List<List<Integer>> first(List<Integer> nodes, int shardCount, int replicas) {
        List<List<Integer>> neighbours = IntStream.range(0, shardCount)
                .mapToObj(shard -> IntStream.range(shard, shard + replicas)
                        .mapToObj(at -> nodes.get(at % nodes.size()))
                        .toList())
                .toList();
        return even(nodes, neighbours);
    }

    /** Moves every replica that is outside {@code nodes} onto them, and then only as many more as balance needs. */
    static List<List<Integer>> even(List<Integer> nodes, List<List<Integer>> present) {
        var spread = new ReplicaPlacer(nodes);
        present.forEach(holders -> spread.shards.add(new ArrayList<>(holders)));
        spread.shards.forEach(spread::replaceRemovedNodes);
        while (spread.moveAReplica()) {
            // Each move narrows the widest gap.
        }
        while (nodes.stream()
                .anyMatch(node -> spread.moveALeadership(node, spread.shardsLed(node) - 2, new HashSet<>()))) {
            // Each pass moves a leadership to a node that leads at least two shards fewer.
        }
        return spread.shards.stream().map(List::copyOf).toList();
    }

    private void replaceRemovedNodes(List<Integer> holders) {
        for (int i = 0; i < holders.size(); i++) {
            if (!nodes.contains(holders.get(i))) {
                Stream<Integer> others = nodes.stream().filter(node -> !holders.contains(node));
                holders.set(i, others.min(byLoad()).orElseThrow());
            }
        }
    }

    private boolean moveAReplica() {
        Integer fullest = Collections.max(nodes, byLoad());
        Integer emptiest = Collections.min(nodes, byLoad());
        if (load(fullest) - load(emptiest) < 2) {
            return false;
        }
        List<Integer> holders = shards.stream()
                .filter(some -> some.contains(fullest) && !some.contains(emptiest))
                .findFirst()
                .orElseThrow();
        holders.set(holders.indexOf(fullest), emptiest);
        return true;
    }

    /** Moves one leadership, through other shards if need be, to a node that leads at most {@code maxLed} shards. */
    private boolean moveALeadership(int node, long maxLed, Set<Integer> seen) {
        seen.add(node);
        for (List<Integer> holders : shards) {
            for (int i = 1; holders.get(0) == node && i < holders.size(); i++) {
                int other = holders.get(i);
                if (!seen.contains(other) && (shardsLed(other) <= maxLed || moveALeadership(other, maxLed, seen))) {
                    Collections.swap(holders, 0, i);
                    return true;
                }
            }
        }
        return false;
    }

    private Comparator<Integer> byLoad() {
        return Comparator.comparingLong(this::load);
    }

    private long load(int node) {
        return shards.stream().filter(holders -> holders.contains(node)).count();
    }

    private long shardsLed(int node) {
        return shards.stream().filter(holders -> holders.get(0) == node).count();
    }
}
