package io.tallystick.node;

import io.tallystick.shard.ShardOptions;
import java.net.InetSocketAddress;
import java.util.OptionalInt;
import java.util.function.IntFunction;

/**
 * How to run a node.
 *
 * @param address where to listen; port 0 picks a free one
 * @param tls whether clients connect over TLS
 * @param shards how many a new home gets, and an existing one must have; empty for one, or for whatever it has
 * @param shardOptions the options of each shard, given how many there are
 */
public record NodeOptions(
        Home home, InetSocketAddress address, boolean tls, OptionalInt shards, IntFunction<ShardOptions> shardOptions) {
    public static final int DEFAULT_PORT = 7420;
}
