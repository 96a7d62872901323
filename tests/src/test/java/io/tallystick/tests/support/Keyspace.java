package io.tallystick.tests.support;

import static io.tallystick.tests.support.TestCluster.bytes;

import io.tallystick.protocol.cluster.Topology;
import java.util.stream.IntStream;

/** Finds keys on chosen shards. */
public final class Keyspace {
    private Keyspace() {}

    /** The first key that is this prefix and a number, and lies on this shard. */
    public static String keyOn(Topology topology, int shard, String prefix) {
        return IntStream.iterate(0, n -> n + 1)
                .mapToObj(n -> prefix + n)
                .filter(key -> topology.shardOf(bytes(key), 0, bytes(key).length) == shard)
                .findFirst()
                .orElseThrow();
    }
}
