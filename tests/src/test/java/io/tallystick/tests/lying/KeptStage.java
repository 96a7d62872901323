package io.tallystick.tests.lying;

import static io.tallystick.tests.support.TestCluster.bytes;

import io.tallystick.client.Mode;
import io.tallystick.client.Range;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.channel.Frame;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.EnclavePolicy;
import io.tallystick.protocol.cluster.Keep;
import io.tallystick.protocol.request.Op;
import io.tallystick.tests.lying.ScriptedHost.Caught;
import io.tallystick.tests.support.Keyspace;
import io.tallystick.tests.support.TestCluster;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;

/** A {@link Stage} of two shards that keep the prefix c, whose hosts answer every frame unless a test steps in. */
abstract class KeptStage extends Stage {
    static final Range KEPT = Range.prefix("c");

    final List<ScriptedHost> hosts = new ArrayList<>();
    ClusterFile file;
    /** The hosts of these shards reply, but make nothing final. */
    final List<Integer> stalling = new ArrayList<>();
    /** The hosts of these shards leave their frames waiting. */
    final List<Integer> silent = new ArrayList<>();

    @Override
    @BeforeEach
    void createShard() {
        cluster = new TestCluster(2, 1, 1);
        hosts.add(new ScriptedHost(cluster, 0).create());
        hosts.add(new ScriptedHost(cluster, 1).create());
        file = ClusterFile.sign(
                cluster.owner,
                2,
                cluster.file.topology(),
                EnclavePolicy.NONE,
                List.of(new Keep(bytes("c"), false)),
                cluster.file.clients());
        for (int shard = 0; shard < hosts.size(); shard++) {
            int channel = 1000;
            ScriptedHost each = hosts.get(shard);
            Buffer frame =
                    Frame.start(new Buffer(), 0, scheduler.timeOfDay()).sized(Op.UPDATE_CLUSTER.request(file.bytes()));
            each.serveFrame(channel, Frame.authenticate(frame, each.openChannel(channel, cluster.admin)));
            each.runRequests(cluster.admin.publicKey());
            each.reply();
            each.commit();
            each.certify();
        }
        client = connect(configUnder(file, cluster.admin), Mode.DEFERRED);
    }

    @Override
    ScriptedHost hostOf(int shard) {
        return hosts.get(shard);
    }

    String key(int shard, String prefix) {
        return Keyspace.keyOn(file.topology(), shard, prefix);
    }

    Instant now() {
        return Instant.EPOCH.plus(scheduler.timeOfDay(), ChronoUnit.MICROS);
    }

    /** Writes a millisecond later, from a client of its own, and makes the write final. No wake-up is sent. */
    void write(String key, String value) {
        scheduler.skip(Duration.ofMillis(1));
        served(connect(configUnder(file, cluster.clerk), Mode.ONLINE).putAsync(bytes(key), bytes(value)));
    }

    /** Serves frames until the call has ended. */
    <T> T served(CompletableFuture<T> call) {
        while (!call.isDone()) {
            scheduler.runUntil(() -> call.isDone() || waiting().isPresent());
            serveWaiting();
        }
        return scheduler.await(call);
    }

    /** Serves frames until there are none, without moving the clock. */
    void serveWaiting() {
        scheduler.runDue();
        for (Optional<Line> next = waiting(); next.isPresent(); next = waiting()) {
            serve(next.get());
            scheduler.runDue();
        }
    }

    void serveNext() {
        scheduler.runUntil(() -> waiting().isPresent());
        serve(waiting().orElseThrow());
        scheduler.runDue();
    }

    /** Ends the shard's connections, and starts it again from its log. */
    void crash(int shard) {
        ScriptedHost old = hosts.get(shard);
        lines.stream().filter(line -> line.at == old).forEach(line -> line.toClient.close());
        hosts.set(shard, new ScriptedHost(cluster, shard).recover(List.copyOf(old.log)));
        hosts.get(shard).certify();
        stalling.clear();
    }

    private Optional<Line> waiting() {
        return lines.stream()
                .filter(line ->
                        !line.frames.isEmpty() && hosts.contains(line.at) && !silent.contains(hosts.indexOf(line.at)))
                .findFirst();
    }

    private void serve(Line line) {
        try {
            line.at.serveFrame(line.channel, line.frames.remove());
            line.at.runRequests(line.client());
            line.toClient.send(line.at.reply());
            line.at.commit();
            if (!stalling.contains(hosts.indexOf(line.at))) {
                line.at.certify();
                line.toClient.send(line.at.notice(line.channel));
            }
        } catch (Caught caught) {
            line.toClient.send(caught.alarm.message());
            silent.add(hosts.indexOf(line.at));
        }
    }
}
