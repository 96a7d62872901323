package io.tallystick.node.runner;

import io.tallystick.node.home.Home;
import io.tallystick.node.pages.StoreOptions;
import io.tallystick.node.verifier.VerifierOptions;
import io.tallystick.protocol.cluster.Address;
import io.tallystick.protocol.cluster.Placement;
import io.tallystick.shard.engine.ShardOptions;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.IntFunction;

/**
 * How to run a node. A cluster's node takes its TLS, shards and placement from its bundle instead.
 *
 * @param address where to listen; port 0 picks a free one
 * @param tls whether clients connect over TLS
 * @param shards the number of shards that a new home gets and an existing one must have; empty means one for a new
 *     home, and any for an existing one
 * @param shardOptions the options of each shard, given how many there are
 * @param placement the placement that a new home gets and an existing one must have; empty means embedded for a new
 *     home, and any for an existing one
 */
public record NodeOptions(
        Home home,
        InetSocketAddress address,
        boolean tls,
        OptionalInt shards,
        IntFunction<ShardOptions> shardOptions,
        Optional<Placement> placement,
        VerifierOptions verifierOptions,
        StoreOptions store) {
    public static final int DEFAULT_PORT = 7420;
    public static final Address DEFAULT_ADDRESS = new Address("127.0.0.1", DEFAULT_PORT);

    /** Returns the options for a single server on a free port of loopback. */
    public static NodeOptions local(
            Home home,
            OptionalInt shards,
            IntFunction<ShardOptions> shardOptions,
            Optional<Placement> placement,
            StoreOptions store) {
        var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        return new NodeOptions(home, address, false, shards, shardOptions, placement, VerifierOptions.DEFAULT, store);
    }

    public static NodeOptions local(Home home, OptionalInt shards, IntFunction<ShardOptions> shardOptions) {
        return local(home, shards, shardOptions, Optional.empty(), StoreOptions.defaults());
    }
}
