package io.tallystick.tests.fuzz;

import static io.tallystick.tests.support.TestCluster.bytes;

import io.tallystick.client.SimulatedNetwork;
import io.tallystick.enclave.counter.Endorser;
import io.tallystick.enclave.verifier.Verifier;
import io.tallystick.protocol.Position;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.channel.ChannelKeys;
import io.tallystick.protocol.channel.Frame;
import io.tallystick.protocol.channel.Hello;
import io.tallystick.protocol.channel.Welcome;
import io.tallystick.protocol.crypto.KeyExchange;
import io.tallystick.protocol.request.Op;
import io.tallystick.protocol.verifier.VerifierPort;
import io.tallystick.shard.engine.ShardOptions;
import io.tallystick.tests.support.Scheduler;
import io.tallystick.tests.support.SimulatedDisk;
import io.tallystick.tests.support.SimulatedShard;
import io.tallystick.tests.support.TestCluster;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A real shard on a simulated disk, with pages, deferred cells, a checkpoint and a log. It is the same every time. */
final class SmallStore implements SimulatedNetwork.Wire {
    static final ShardOptions OPTIONS =
            new ShardOptions(Duration.ofSeconds(1), 600, ShardOptions.FEWEST_CACHED_NODES + 1, 1500, 1);

    static final List<byte[]> REQUESTS = List.of(
            Op.GET.request(bytes("k3")),
            Op.PUT.request(bytes("k3"), bytes("a longer value")),
            Op.DELETE.request(bytes("k4")),
            Op.INSERT.request(bytes("k4"), bytes("v")),
            Op.REPLACE.request(bytes("k5"), bytes("")),
            Op.SCAN.request(bytes("k1"), bytes("k7"), new Buffer().i32(5).toArray()),
            Op.REVERSE_SCAN.request(
                    bytes("k1"), bytes("k7"), new Buffer().i32(5).toArray()),
            Op.COUNT.request(bytes(""), bytes("")),
            Op.STATUS.request(),
            Op.IF_RANGE.request(bytes("k"), bytes("l"), new byte[36]),
            Op.IF_VERSION.request(bytes("k1"), new byte[16]),
            new Buffer()
                    .raw(Op.IF_ABSENT.request(bytes("x")))
                    .raw(Op.IF_PRESENT.request(bytes("k1")))
                    .raw(Op.IF_VALUE.request(bytes("k2"), bytes("v2")))
                    .raw(Op.GET.request(bytes("k1")))
                    .raw(Op.PUT.request(bytes("k8"), bytes("v")))
                    .raw(Op.DELETE.request(bytes("k9")))
                    .toArray());

    final TestCluster cluster = new TestCluster(1, 1, 1);
    final SimulatedDisk disk = new SimulatedDisk();
    final Scheduler scheduler = new Scheduler();
    /** Every batch that the verifier has been sent. */
    final List<byte[]> batches = new ArrayList<>();
    /** Every message that the client has been sent, the welcome first. */
    final List<byte[]> received = new ArrayList<>();

    final SimulatedShard shard;
    final byte[] hello;
    final ChannelKeys keys;
    private final SimulatedNetwork.Wire toShard;
    boolean closed;

    SmallStore() throws IOException {
        shard = start(disk, cluster.endorsers.get(0), scheduler, batches);
        shard.start();
        scheduler.runUntil(shard.shard::isServing);
        var exchange = new KeyExchange(cluster.random);
        hello = Hello.sign(
                cluster.admin, new byte[Hello.INSTANCE_BYTES], 1, cluster.file, 0, Position.NONE, exchange.share());
        toShard = shard.accept(this);
        deliver(hello);
        var shardKey = cluster.file.topology().shards().get(0);
        var welcome = new Welcome(hello, received.get(0), shardKey);
        keys = new ChannelKeys(exchange.agree(welcome.share()), hello, received.get(0));

        var puts = new Buffer();
        for (int i = 0; i < 60; i++) {
            puts.sized(Op.PUT.request(bytes("k" + i), bytes("v" + i)));
        }
        sendFrame(Frame.VERIFY, puts.toArray());
        REQUESTS.forEach(
                request -> sendFrame(Frame.VERIFY, new Buffer().sized(request).toArray()));
    }

    /** A verifier that answers {@link #batches} just as the first did. */
    Verifier sameVerifier() {
        return new Verifier(cluster.secret, 0, TestCluster.seeded(2));
    }

    SimulatedShard start(SimulatedDisk on, Endorser endorser, Scheduler time, List<byte[]> sent) throws IOException {
        Verifier verifier = sameVerifier();
        VerifierPort recorder = (batch, length) -> {
            sent.add(Arrays.copyOf(batch, length));
            return verifier.execute(batch, length);
        };
        return new SimulatedShard(cluster, 0, on.path("/data"), OPTIONS, time, List.of(endorser), recorder, () -> 1000);
    }

    void sendFrame(int flags, byte[] requests) {
        deliver(Frame.authenticate(Frame.start(new Buffer(), flags).raw(requests), keys));
    }

    void deliver(byte[] message) {
        toShard.send(message);
        scheduler.advance(Duration.ofMillis(1));
    }

    @Override
    public void send(byte[] message) {
        received.add(message);
    }

    @Override
    public void close() {
        closed = true;
    }
}
