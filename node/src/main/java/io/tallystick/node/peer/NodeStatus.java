package io.tallystick.node.peer;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.recovery.replica.Replica;
import io.tallystick.recovery.replica.ReplicatedLog;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * What a node's host says of itself. It guides the cluster's management, and no verified result depends on it.
 *
 * @param node the node's number, which may differ from that of an earlier node at the same address
 * @param endorserSet the last set that its endorser has joined
 * @param alarms how many alarms its verifiers have raised since the node started
 * @param groups its part in each group that it has opened
 */
public record NodeStatus(
        int node,
        int layoutVersion,
        int endorserSet,
        int alarms,
        String lastAlarm,
        Map<Integer, Part> groups,
        Storage storage) {
    public static final int NOBODY = -1;

    /** The value of {@code endorserSet} if the trusted side is out of reach or has no secret. */
    public static final int NOT_READY = -1;

    /**
     * A node's part in one group.
     *
     * @param rolledBack whether its verifier found final history missing, and no later verifier has cleared that
     * @param leader the node that it takes for the group's leader, or {@link #NOBODY}
     * @param members the group's nodes, by its own log
     */
    public record Part(
            Replica.Role role, boolean rolledBack, int leader, Set<Integer> members, ReplicatedLog.Point applied) {
        public boolean isLeading() {
            return role == Replica.Role.LEADING;
        }
    }

    /**
     * The state of a node's disk.
     *
     * @param full whether the disk has no free space for new values
     * @param terms the highest Raft term that the node knows of in each group, open or not. A group is missing while
     *     its term is unknown.
     */
    public record Storage(boolean full, Map<Integer, Long> terms) {}

    public byte[] bytes() {
        Buffer out = new Buffer().i32(node).i32(layoutVersion).i32(endorserSet);
        out.i32(alarms).text(lastAlarm).i32(groups.size());
        groups.forEach((group, part) -> {
            out.i32(group).text(part.role.name()).u8(part.rolledBack ? 1 : 0).i32(part.leader);
            part.applied.write(out).u8(part.members.size());
            part.members.forEach(out::i32);
        });
        out.u8(storage.full ? 1 : 0).i32(storage.terms.size());
        storage.terms.forEach((group, term) -> out.i32(group).i64(term));
        return out.toArray();
    }

    /** A later release may add fields at the end, and roles. */
    static NodeStatus read(Reader in) {
        int node = in.i32();
        int layoutVersion = in.i32();
        int endorserSet = in.i32();
        int alarms = in.i32();
        String lastAlarm = in.text().replaceAll("[^ -~]", "?");
        var groups = new TreeMap<Integer, Part>();
        for (int left = in.i32(); left > 0; left--) {
            int group = in.i32();
            String name = in.text();
            Replica.Role role = Stream.of(Replica.Role.values())
                    .filter(known -> known.name().equals(name))
                    .findAny()
                    .orElse(Replica.Role.LOADING);
            boolean rolledBack = in.u8() == 1;
            int leader = in.i32();
            var applied = ReplicatedLog.Point.read(in);
            var members = new TreeSet<Integer>();
            for (int count = in.u8(); count > 0; count--) {
                members.add(in.i32());
            }
            groups.put(group, new Part(role, rolledBack, leader, members, applied));
        }
        var storage = new Storage(in.u8() == 1, new TreeMap<>());
        for (int left = in.i32(); left > 0; left--) {
            storage.terms.put(in.i32(), in.i64());
        }
        return new NodeStatus(node, layoutVersion, endorserSet, alarms, lastAlarm, groups, storage);
    }
}
