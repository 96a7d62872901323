package io.tallystick.node.cluster;

import io.tallystick.node.home.Home;
import io.tallystick.node.monitor.Overview;
import io.tallystick.node.peer.ClusterView;
import io.tallystick.node.peer.NodeStatus;
import io.tallystick.protocol.cluster.Address;
import io.tallystick.recovery.ratis.CounterMember;
import io.tallystick.recovery.ratis.Member;
import io.tallystick.recovery.ratis.RatisServer;
import io.tallystick.recovery.replica.Replica;
import io.tallystick.shard.Disk;
import io.tallystick.shard.DurableFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** The node's open groups. One thread opens and closes them, and any thread may read them. */
public final class LocalGroups {
    private final Services services;
    private final Map<Integer, LocalGroup> open = new ConcurrentHashMap<>();
    private final Map<Integer, Long> closedTerms = new ConcurrentHashMap<>();
    private volatile ClusterView view;

    LocalGroups(Services services) {
        this.services = services;
        this.view = new ClusterView(services.peers().layout(), Map.of());
    }

    /**
     * Lets a new node begin a group with the others of the first layout. Without this mark a node that has no files
     * for a group has lost them, votes and all, and may come back only through a leader.
     */
    public static void markFounder(Home home, int group) throws IOException {
        DurableFiles.createDirectory(home.raft());
        DurableFiles.replace(founderMark(home, group), new byte[0], false);
    }

    static Path founderMark(Home home, int group) {
        return home.raft().resolve(group == Member.COUNTER ? "founder-of-counter" : "founder-of-shard-" + group);
    }

    Optional<LocalGroup> get(int group) {
        return Optional.ofNullable(open.get(group));
    }

    Optional<Replica> replica(int shard) {
        return open.get(shard) instanceof LocalShardGroup local ? Optional.of(local.replica()) : Optional.empty();
    }

    Optional<CounterMember> counter() {
        return open.get(Member.COUNTER) instanceof LocalCounterGroup local
                ? Optional.of(local.member())
                : Optional.empty();
    }

    Map<Integer, LocalGroup> all() {
        return new TreeMap<>(open);
    }

    NodeStatus status() {
        var parts = new TreeMap<Integer, NodeStatus.Part>();
        var terms = new TreeMap<Integer, Long>();
        open.forEach((group, local) -> {
            terms.put(group, local.member().term());
            if (local.isAlive()) {
                parts.put(group, local.part());
            }
        });
        closedTerms.forEach((group, term) -> terms.merge(group, term, Math::max));
        return new NodeStatus(
                services.self(),
                services.peers().layout().version(),
                services.verifiers().about().map(about -> about.endorserSet).orElse(NodeStatus.NOT_READY),
                services.alarms().count(),
                services.alarms().last(),
                parts,
                new NodeStatus.Storage(!services.pageStores().disk().hasRoomFor(Disk.Use.NEW_VALUES), terms));
    }

    Overview overview() {
        ClusterView last = view;
        List<Overview.NodeView> nodes = last.layout().nodeInfos().stream()
                .map(nodeInfo -> {
                    Optional<NodeStatus> status =
                            Optional.ofNullable(last.nodes().get(nodeInfo.number()));
                    return new Overview.NodeView(
                            nodeInfo.number(),
                            nodeInfo.client().toString(),
                            status.isPresent(),
                            status.map(NodeStatus::alarms).orElse(0));
                })
                .toList();
        List<Overview.ShardView> shards = IntStream.range(
                        0, last.layout().shards().size())
                .mapToObj(shard -> {
                    Optional<Replica> replica = replica(shard);
                    boolean kept = last.layout().nodesOf(shard).contains(services.self());
                    return new Overview.ShardView(
                            shard,
                            replica.map(own -> own.role().name().toLowerCase(Locale.ROOT))
                                    .orElse(kept ? "stopped" : "elsewhere"),
                            !kept || (last.leader(shard).isPresent() && last.isFit(services.self(), shard)),
                            last.leader(shard).map(OptionalInt::of).orElse(OptionalInt.empty()),
                            replica.flatMap(Replica::metrics));
                })
                .toList();
        return new Overview(
                services.self(),
                nodes,
                shards,
                services.alarms().count(),
                services.alarms().last());
    }

    void note(ClusterView latest) {
        view = latest;
    }

    ClusterView view() {
        return view;
    }

    /** The other node that was best placed to lead the group in the last cluster view. */
    OptionalInt successor(int group) {
        ClusterView last = view;
        return last.layout().nodesOf(group).stream()
                .filter(node -> node != services.self()
                        && last.part(node, group)
                                .filter(part -> part.role() == Replica.Role.FOLLOWING)
                                .isPresent())
                .mapToInt(Integer::intValue)
                .findFirst();
    }

    /** See {@link ManagedGroup#open}. */
    void open(RatisServer ratis, int group, Map<Integer, Address> founders) throws IOException {
        LocalGroup local;
        if (group == Member.COUNTER) {
            local = new LocalCounterGroup(services, ratis);
        } else {
            DurableFiles.createDirectory(services.home().shard(group));
            local = new LocalShardGroup(group, services, ratis, this);
        }
        closedTerms.remove(group);
        ratis.open(local.member(), founders);
        local.start();
        open.put(group, local);
    }

    /** Lets other nodes hear the term of a group that is not open here. */
    void noteClosed(int group, long term) {
        closedTerms.put(group, term);
    }

    void close(RatisServer ratis, int group) throws IOException {
        LocalGroup local = open.remove(group);
        if (local != null) {
            local.stop();
            ratis.close(local.member());
        }
    }
}
