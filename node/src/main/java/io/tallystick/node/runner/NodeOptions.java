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
        VerifierOptions trust,
        StoreOptions store) {
    public static final int DEFAULT_PORT = 7420;
    public static final Address DEFAULT_ADDRESS = new Address("127.0.0.1", DEFAULT_PORT);

    /** For a single server on a free port of loopback. */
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
