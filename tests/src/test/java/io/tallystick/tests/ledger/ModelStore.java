package io.tallystick.tests.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Mode;
import io.tallystick.client.SimulatedNetwork;
import io.tallystick.client.Tallystick;
import io.tallystick.protocol.Limits;
import io.tallystick.protocol.channel.Message;
import io.tallystick.protocol.cluster.Keep;
import io.tallystick.shard.engine.ShardMetrics;
import io.tallystick.shard.engine.ShardOptions;
import io.tallystick.tests.support.Scheduler;
import io.tallystick.tests.support.SimulatedDisk;
import io.tallystick.tests.support.SimulatedShard;
import io.tallystick.tests.support.TestCluster;
import io.tallystick.tests.support.Wires;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Honest shards in simulated time, which can be restarted, and a count of what passes between them and their clients. */
final class ModelStore {
    final Scheduler scheduler = new Scheduler();
    final SimulatedDisk disk = new SimulatedDisk();
    final Tallystick client;
    boolean withholdsWakeUps;
    int wakeUps;

    /** The replies that were so long that a read had to go on in another. */
    int fullReplies;

    private final TestCluster cluster;
    private final ShardOptions options;
    private final List<SimulatedShard> shards = new ArrayList<>();
    private int fileVersion = 1;

    ModelStore(int shardCount, ShardOptions options) throws IOException {
        this.cluster = new TestCluster(shardCount, 1, options.seed());
        this.options = options;
        for (int shard = 0; shard < shardCount; shard++) {
            shards.add(start(shard));
        }
        client = connect();
    }

    private SimulatedShard start(int number) throws IOException {
        var shard = new SimulatedShard(cluster, number, disk.path("/" + number), options, scheduler);
        shard.courier = (to, request) -> shards.get(to).shard.runForHost(request);
        return shard;
    }

    Tallystick connect() {
        SimulatedNetwork.Server server = (shard, toClient) ->
                shards.get(shard).accept(Wires.of(message -> pass(message, toClient), toClient::close));
        return SimulatedNetwork.client(
                cluster.config(cluster.admin), Mode.ONLINE, scheduler, server, () -> 100_000, cluster.random);
    }

    private void pass(byte[] message, SimulatedNetwork.Wire toClient) {
        boolean wakes = Message.kind(message) == Message.WAKE;
        wakeUps += wakes ? 1 : 0;
        fullReplies += message.length >= Limits.SCAN_BYTES ? 1 : 0;
        if (!wakes || !withholdsWakeUps) {
            toClient.send(message);
        }
    }

    <T> T await(CompletableFuture<T> call) {
        return scheduler.await(call);
    }

    void keep(String... prefixes) {
        List<Keep> keeps = Stream.of(prefixes)
                .map(prefix -> new Keep(ModelRange.bytes(prefix), false))
                .toList();
        await(ModelClients.install(client, ModelClients.file(cluster, ++fileVersion, keeps, List.of())));
    }

    void checkpoint(int shard) {
        shards.get(shard).shard.checkpoint();
        scheduler.runUntil(shards.get(shard).shard::isDrained);
    }

    void restart(int shard) throws IOException {
        assertThat(shards.get(shard).failure).as("why an honest shard stopped").isNull();
        shards.get(shard).crash();
        shards.set(shard, start(shard));
    }

    ShardMetrics.Gauges gauges(int shard) {
        return shards.get(shard).shard.metrics().gauges();
    }

    long total(ToLongFunction<ShardMetrics.Gauges> gauge) {
        return IntStream.range(0, shards.size())
                .mapToObj(this::gauges)
                .mapToLong(gauge)
                .sum();
    }
}
