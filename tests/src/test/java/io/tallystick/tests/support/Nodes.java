package io.tallystick.tests.support;

import io.tallystick.client.Mode;
import io.tallystick.client.Tallystick;
import io.tallystick.node.Node;
import io.tallystick.node.home.Home;
import io.tallystick.node.runner.NodeOptions;
import io.tallystick.owner.HomeOwner;
import io.tallystick.shard.engine.ShardOptions;
import java.io.IOException;
import java.time.Duration;
import java.util.OptionalInt;

/** Real servers in this JVM, on loopback. */
public final class Nodes {
    private Nodes() {}

    public static Node start(Home home, int shards) throws IOException {
        return start(home, shards, Duration.ofSeconds(1));
    }

    public static Node start(Home home, int shards, Duration verifyWithin) throws IOException {
        return HomeOwner.serve(
                NodeOptions.local(home, OptionalInt.of(shards), count -> ShardOptions.defaults(verifyWithin, count)));
    }

    public static Tallystick client(Home home, Mode mode) throws IOException {
        return Tallystick.builder(home.clientConfig()).mode(mode).open();
    }

    public static Tallystick client(Home home, Mode mode, Duration timeout) throws IOException {
        return Tallystick.builder(home.clientConfig())
                .mode(mode)
                .timeout(timeout)
                .open();
    }
}
