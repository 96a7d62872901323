package io.tallystick.tests.ledger;

import io.tallystick.node.Node;
import io.tallystick.node.home.Home;
import io.tallystick.node.pages.StoreChoice;
import io.tallystick.node.pages.StoreOptions;
import io.tallystick.node.runner.NodeOptions;
import io.tallystick.owner.HomeOwner;
import io.tallystick.shard.engine.ShardOptions;
import io.tallystick.tests.support.RedisServer;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;

/** A home of two shards on one of the page stores, served from this JVM with no deferred cells, so that all the past is in pages. */
final class ServedHome implements AutoCloseable {
    private final Home home;
    private final RedisServer redis;
    private final StoreOptions store;
    private Node node;

    ServedHome(Home home, StoreChoice.Kind kind) throws IOException, InterruptedException {
        this.home = home;
        redis = kind == StoreChoice.Kind.REDIS ? new RedisServer(home.root().getParent()) : null;
        String name = redis != null ? redis.url() : kind.name().toLowerCase(Locale.ROOT);
        store = new StoreOptions(Optional.of(StoreChoice.parse(name)), StoreOptions.MIN_MEMORY_BYTES, false);
    }

    void start() throws IOException {
        var shard = new ShardOptions(Duration.ofMillis(100), 0, ShardOptions.FEWEST_CACHED_NODES + 2, 100_000, 1);
        node = HomeOwner.serve(NodeOptions.local(home, OptionalInt.of(2), count -> shard, Optional.empty(), store));
    }

    void restart() throws IOException {
        node.close();
        start();
    }

    @Override
    public void close() throws IOException {
        try (redis) {
            if (node != null) {
                node.close();
            }
        }
    }
}
