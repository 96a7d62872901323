package io.tallystick.node;

import io.tallystick.node.pages.StoreOptions;
import io.tallystick.node.trust.TrustOptions;
import io.tallystick.protocol.cluster.Placement;
import io.tallystick.shard.engine.ShardOptions;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.IntFunction;

/**
 * How to run a node.
 *
 * @param address where to listen; port 0 picks a free one
 * @param tls whether clients connect over TLS
 * @param shards how many a new home gets, and an existing one must have; empty for one, or for whatever it has
 * @param shardOptions the options of each shard, given how many there are
 * @param placement that of a new home, and of an existing one; empty for embedded, or for whatever it has
 */
public record NodeOptions(
        Home home,
        InetSocketAddress address,
        boolean tls,
        OptionalInt shards,
        IntFunction<ShardOptions> shardOptions,
        Optional<Placement> placement,
        TrustOptions trust,
        StoreOptions store) {
    public static final int DEFAULT_PORT = 7420;

    public NodeOptions(
            Home home,
            InetSocketAddress address,
            boolean tls,
            OptionalInt shards,
            IntFunction<ShardOptions> shardOptions) {
        this(home, address, tls, shards, shardOptions, Optional.empty(), TrustOptions.DEFAULT, StoreOptions.defaults());
    }
}
