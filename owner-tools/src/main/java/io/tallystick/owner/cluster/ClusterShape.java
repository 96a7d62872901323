package io.tallystick.owner.cluster;

import io.tallystick.node.peer.ClusterLayout;
import io.tallystick.protocol.cluster.Placement;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The nodes and settings of a new cluster.
 *
 * @param replicas how many nodes keep each shard
 * @param counterSize how many nodes make up the counter
 */
public record ClusterShape(List<Host> hosts, int replicas, int counterSize, boolean tls, boolean diskless) {
    public static final int MAX_NODES = 1000;

    private static final int DEFAULT_SIZE = 3;
    private static final int MAX_REPLICAS = 7;

    public ClusterShape {
        if (hosts.isEmpty() || hosts.size() > MAX_NODES) {
            throw new IllegalArgumentException("a cluster has from 1 to " + MAX_NODES + " nodes");
        }
        Host.requireDistinct(hosts);
        if (replicas < 1 || replicas > Math.min(MAX_REPLICAS, hosts.size())) {
            throw new IllegalArgumentException("--replicas must be from 1 to " + Math.min(MAX_REPLICAS, hosts.size())
                    + " with " + hosts.size() + " node(s)");
        }
        if (counterSize > hosts.size() || !Set.of(1, 3, 5).contains(counterSize)) {
            throw new IllegalArgumentException("--counter must be 1, 3 or 5, and no more than the number of nodes");
        }
    }

    /** Replaces each null with its default: three nodes if there are enough hosts, and TLS unless on loopback. */
    public static ClusterShape of(
            List<Host> hosts,
            @Nullable Integer replicas,
            @Nullable Integer counterSize,
            @Nullable Boolean tls,
            boolean diskless) {
        return new ClusterShape(
                hosts,
                Objects.requireNonNullElse(replicas, Math.min(DEFAULT_SIZE, hosts.size())),
                Objects.requireNonNullElse(counterSize, hosts.size() < DEFAULT_SIZE ? 1 : DEFAULT_SIZE),
                Objects.requireNonNullElse(tls, !hosts.stream().allMatch(Host::isLoopback)),
                diskless);
    }

    /** Endorsers in an enclave never have a disk, and embedded ones always do. */
    public ClusterShape in(Placement placement) {
        if (placement == Placement.EMBEDDED && diskless) {
            throw new IllegalArgumentException("--diskless needs the placement process");
        }
        boolean inMemory = diskless || placement == Placement.OCCLUM;
        if (inMemory && counterSize < DEFAULT_SIZE) {
            throw new IllegalArgumentException(
                    "endorsers without a disk need a counter of three or five nodes, or any restart would end it");
        }
        return new ClusterShape(hosts, replicas, counterSize, tls, inMemory);
    }

    /** Returns the shape of an existing cluster. */
    public static ClusterShape of(ClusterLayout layout) {
        return new ClusterShape(
                layout.activeNodes().stream().map(Host::of).toList(),
                layout.replicas(),
                layout.counter().size(),
                layout.tls(),
                layout.diskless());
    }

    /** The same nodes, whose endorsers get disks if the placement has no other kind. */
    public ClusterShape movedTo(Placement placement) {
        return new ClusterShape(hosts, replicas, counterSize, tls, diskless && placement != Placement.EMBEDDED);
    }
}
