package io.tallystick.tests.simulator;

import io.tallystick.node.cluster.ClusterReconciler;
import io.tallystick.node.cluster.ManagedNode;
import io.tallystick.node.peer.ClusterLayout;
import io.tallystick.node.peer.ClusterView;
import io.tallystick.node.peer.NodeInfo;
import io.tallystick.node.peer.NodeStatus;
import io.tallystick.recovery.ratis.Member;
import io.tallystick.shard.Disk;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** A node that runs the real reconcilers, on modelled Raft members and files. */
final class ReconciledNode implements ManagedNode {
    /** An error, since the reconcilers carry on after an exception. */
    private static final class PowerCut extends Error {
        private static final long serialVersionUID = 1;
    }

    final ReconcilerSimulation world;
    final NodeInfo nodeInfo;
    final Map<Integer, SimulatedGroupFiles> groups = new TreeMap<>();

    /** What the disk has no room for. */
    Set<Disk.Use> refusedUses = Set.of();

    /** It will never start again. */
    boolean gone;

    private final ClusterLayout first;
    private ClusterLayout saved;
    private ClusterLayout layout;
    private ClusterReconciler reconciler;
    private Map<Integer, NodeStatus> answers = Map.of();

    ReconciledNode(ReconcilerSimulation world, NodeInfo nodeInfo, ClusterLayout first) {
        this.world = world;
        this.nodeInfo = nodeInfo;
        this.first = first;
        this.saved = first;
        world.histories.forEach((group, history) -> {
            groups.put(group, new SimulatedGroupFiles(this, history));
            group(group).founder = first.nodesOf(group).contains(number());
        });
    }

    boolean isRunning() {
        return reconciler != null;
    }

    boolean canWrite() {
        return disk().hasRoomFor(Disk.Use.STARTING);
    }

    boolean wants(SimulatedGroupFiles files) {
        return layout.groups().stream()
                .filter(group -> group(group) == files)
                .anyMatch(group -> layout.nodesOf(group).contains(number()));
    }

    void start() {
        if (!isRunning() && !gone) {
            layout = saved;
            reconciler = new ClusterReconciler(this, first, world.scheduler::now);
            beginRound(reconciler);
        }
    }

    void crash() {
        reconciler = null;
        groups.values().forEach(files -> {
            files.member = null;
            files.reportedTerm = Optional.empty();
        });
    }

    void mayLosePower() {
        if (isRunning() && world.strikes(20)) {
            throw new PowerCut();
        }
    }

    /** Each node answers at its own moment, so an answer can be two seconds old when the reconcilers act on it. */
    private void beginRound(ClusterReconciler owner) {
        int pollNanos = world.strikes(4) ? 2_000_000_000 : 5_000_000;
        var heard = new TreeMap<Integer, NodeStatus>();
        for (ReconciledNode other : world.nodes) {
            Runnable answer = () -> {
                if (world.delivers(number(), other.number())) {
                    heard.put(other.number(), other.status());
                }
            };
            world.scheduler.schedule(answer, world.random.nextInt(pollNanos));
        }
        world.scheduler.schedule(() -> endRound(owner, heard), pollNanos);
    }

    private void endRound(ClusterReconciler owner, Map<Integer, NodeStatus> heard) {
        if (reconciler == owner) {
            answers = heard;
            try {
                owner.reconcile();
                world.scheduler.schedule(() -> beginRound(owner), ClusterReconciler.PERIOD.toNanos());
            } catch (PowerCut e) {
                crash();
                world.later(this::start);
            }
        }
    }

    NodeStatus status() {
        var parts = new TreeMap<Integer, NodeStatus.Part>();
        var terms = new TreeMap<Integer, Long>();
        groups.forEach((group, files) -> {
            files.reportedTerm.ifPresent(term -> terms.put(group, term));
            files.opened().ifPresent(open -> terms.put(group, Math.max(files.term, files.lastLogTerm())));
            files.opened().filter(open -> open.isAlive()).ifPresent(open -> parts.put(group, open.part()));
        });
        var storage = new NodeStatus.Storage(!refusedUses.isEmpty(), terms);
        return new NodeStatus(number(), layout.version(), 0, 0, "", parts, storage);
    }

    @Override
    public ClusterView poll(Set<Integer> nodes) {
        var heard = new TreeMap<>(answers);
        heard.keySet().retainAll(nodes);
        heard.keySet()
                .removeIf(node -> node != number() && layout.nodeInfo(node).isEmpty());
        var view = new ClusterView(layout, heard);
        view.nodeWithNewerLayout()
                .filter(node -> world.delivers(number(), node))
                .ifPresent(node -> layout = world.layouts.get(heard.get(node).layoutVersion() - 1));
        // The counter's log brings the layout to that group's members.
        RaftMemberModel counter = group(Member.COUNTER).member;
        if (counter != null && counter.part().leader() != NodeStatus.NOBODY) {
            layout = world.layout();
        }
        return view;
    }

    @Override
    public int number() {
        return nodeInfo.number();
    }

    @Override
    public Disk disk() {
        return (use, bytes) -> !refusedUses.contains(use);
    }

    @Override
    public SimulatedGroupFiles group(int group) {
        return groups.get(group);
    }

    @Override
    public ClusterLayout layout() {
        return layout;
    }

    @Override
    public void saveLayout(ClusterLayout newer) {
        saved = canWrite() ? newer : saved;
    }

    @Override
    public void publish(ClusterLayout next) {
        world.publish(next);
    }

    /** The simulated layouts name no succession, so there is no set to join. */
    @Override
    public void joinEndorsers(ClusterLayout current) {}
}
