package io.tallystick.node;

import io.tallystick.node.monitor.Overview;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.shard.Connection;
import io.tallystick.shard.ShardUnavailableException;
import io.tallystick.shard.engine.Origin;
import io.tallystick.shard.engine.Session;
import io.tallystick.shard.engine.Vitals;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A single node's shards. One that has lost its verifier's process, its page store or its disk space is started again once that is back. */
final class ShardSet implements Closeable {
    /** Makes a shard with a fresh verifier, not yet started. */
    interface Maker {
        ShardRunner runner(int shard) throws IOException;
    }

    private static final Logger LOG = LoggerFactory.getLogger(ShardSet.class);
    private static final long CHECK_MILLISECONDS = 300;

    private final ClusterFile cluster;
    private final Maker maker;
    private final List<ShardRunner> runners = new CopyOnWriteArrayList<>();
    private final ScheduledExecutorService keeper = Threads.timer("keeper");

    ShardSet(ClusterFile cluster, Maker maker) {
        this.cluster = cluster;
        this.maker = maker;
    }

    /** Returns once every shard serves. {@code owner} is null unless they are being created. */
    void start(Origin.@Nullable Signer owner) throws IOException {
        for (int shard = 0; shard < cluster.topology().shards().size(); shard++) {
            runners.add(maker.runner(shard));
            runners.get(shard).start(cluster, owner);
        }
        runners.forEach(ShardRunner::awaitServing);
        var unused = keeper.scheduleWithFixedDelay(
                () -> IntStream.range(0, runners.size()).forEach(this::keep),
                CHECK_MILLISECONDS,
                CHECK_MILLISECONDS,
                TimeUnit.MILLISECONDS);
    }

    /** The stopped shard goes on telling clients why, until the next one serves or has its own reason. */
    private void keep(int shard) {
        ShardRunner old = runners.get(shard);
        if (!old.isInOutage() || !old.hasRoomToStart()) {
            return;
        }
        old.stop().join();
        ShardRunner next = old;
        try {
            next = maker.runner(shard);
            next.start(cluster, null);
            next.awaitServing();
            LOG.info("Shard {} serves again", shard);
        } catch (RefusedHistoryException e) {
            LOG.error("INTEGRITY VIOLATION: {}", e.getMessage());
        } catch (IOException | RuntimeException e) {
            if (next.equals(old)
                    ? !(e instanceof ShardUnavailableException unavailable && unavailable.isOutage())
                    : !next.isInOutage()) {
                LOG.error("Shard {} could not start again: {}", shard, e.getMessage());
            }
        }
        runners.set(shard, next);
    }

    CompletableFuture<?> checkpoint() {
        return CompletableFuture.allOf(
                runners.stream().map(ShardRunner::checkpoint).toArray(CompletableFuture<?>[]::new));
    }

    Overview overview() {
        var shards = new ArrayList<Overview.ShardView>();
        for (ShardRunner runner : runners) {
            Vitals vitals = runner.vitals();
            shards.add(new Overview.ShardView(
                    shards.size(),
                    vitals.isServing() ? "leading" : "stopped",
                    vitals.isServing(),
                    OptionalInt.of(0),
                    Optional.of(vitals)));
        }
        List<String> alarms = runners.stream()
                .flatMap(runner -> runner.vitals().alarm().stream())
                .toList();
        return new Overview(0, List.of(), shards, alarms.size(), alarms.isEmpty() ? "" : alarms.get(0));
    }

    Optional<Session> connect(int shard, Connection connection) {
        return Optional.of(runners.get(shard).connect(connection));
    }

    @Override
    public void close() {
        Threads.finish(keeper);
        runners.stream().map(ShardRunner::stop).toList().forEach(CompletableFuture::join);
    }
}
