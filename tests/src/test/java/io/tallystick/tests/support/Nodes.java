package io.tallystick.tests.support;

import io.tallystick.client.Mode;
import io.tallystick.client.Tallystick;
import io.tallystick.node.Home;
import io.tallystick.node.Node;
import io.tallystick.node.NodeOptions;
import io.tallystick.shard.engine.ShardOptions;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.OptionalInt;

/** Real servers in this JVM, on loopback. */
public final class Nodes {
    private Nodes() {}

    public static Node start(Home home, int shards) throws IOException {
        return start(home, shards, Duration.ofSeconds(1));
    }

    public static Node start(Home home, int shards, Duration verifyWithin) throws IOException {
        return Node.start(new NodeOptions(
                home,
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                false,
                OptionalInt.of(shards),
                count -> ShardOptions.defaults(verifyWithin, count)));
    }

    public static Tallystick client(Home home, Mode mode) throws IOException {
        return Tallystick.builder(home.clientConfig()).mode(mode).open();
    }
}
