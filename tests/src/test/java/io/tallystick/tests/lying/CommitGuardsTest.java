package io.tallystick.tests.lying;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.tallystick.client.Entry;
import io.tallystick.client.Mode;
import io.tallystick.client.OutcomeUnknownException;
import io.tallystick.client.Range;
import io.tallystick.client.Receipt;
import io.tallystick.client.SimulatedNetwork;
import io.tallystick.client.Tallystick;
import io.tallystick.client.Transaction;
import io.tallystick.protocol.Limits;
import io.tallystick.protocol.Position;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.channel.ChannelKeys;
import io.tallystick.protocol.channel.Frame;
import io.tallystick.protocol.channel.Hello;
import io.tallystick.protocol.channel.Message;
import io.tallystick.protocol.channel.Reply;
import io.tallystick.protocol.channel.Welcome;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.crypto.KeyExchange;
import io.tallystick.protocol.crypto.Keys;
import io.tallystick.protocol.crypto.SigningKey;
import io.tallystick.protocol.request.Op;
import io.tallystick.protocol.request.Status;
import io.tallystick.shard.Courier;
import io.tallystick.shard.engine.ShardOptions;
import io.tallystick.tests.support.Keyspace;
import io.tallystick.tests.support.Scheduler;
import io.tallystick.tests.support.SimulatedDisk;
import io.tallystick.tests.support.SimulatedShard;
import io.tallystick.tests.support.TestCluster;
import io.tallystick.tests.support.Wires;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the locks, the clock and the second channel must not let a host or a client do. These are the real client and shards, in simulated time. */
class CommitGuardsTest {
    private static final int DECIDER = 2;
    private static final Duration YEAR = Duration.ofDays(365);

    private final Scheduler scheduler = new Scheduler();
    private final TestCluster cluster = new TestCluster(3, 1, 1);
    private final SimulatedDisk disk = new SimulatedDisk();
    private final List<SimulatedShard> shards = new ArrayList<>();
    private final List<Runnable> heldBack = new ArrayList<>();

    /** A connection to this shard that sends a frame now is held back from then on, and is not closed. */
    private int holding = -1;

    private boolean inquiring = true;

    @BeforeEach
    void start() throws IOException {
        for (int number = 0; number <= DECIDER; number++) {
            var options = new ShardOptions(Duration.ofSeconds(1), 3000, 20, 20_000, 1);
            var shard = new SimulatedShard(cluster, number, disk.path("/" + number), options, scheduler);
            shard.courier = (to, request) ->
                    inquiring ? shards.get(to).shard.runForHost(request) : Courier.NONE.carry(to, request);
            shards.add(shard);
        }
    }

    private Tallystick connect(SigningKey key) {
        SimulatedNetwork.Server server = (shard, toClient) -> {
            SimulatedNetwork.Wire toServer = shards.get(shard).accept(toClient);
            return new SimulatedNetwork.Wire() {
                private boolean held;

                @Override
                public void send(byte[] message) {
                    held |= shard == holding && Message.kind(message) == Message.FRAME;
                    if (held) {
                        heldBack.add(() -> toServer.send(message));
                    } else {
                        toServer.send(message);
                    }
                }

                @Override
                public void close() {
                    if (!held) {
                        toServer.close();
                    }
                }
            };
        };
        return SimulatedNetwork.client(
                cluster.config(key), Mode.ONLINE, scheduler, server, () -> 100_000, cluster.random);
    }

    private String key(int shard, String prefix) {
        return Keyspace.keyOn(cluster.file.topology(), shard, prefix);
    }

    private String read(Tallystick client, String key) {
        return scheduler
                .await(client.getAsync(bytes(key)))
                .value()
                .map(Entry::text)
                .orElse("absent");
    }

    private void releaseHeldFrames() {
        heldBack.forEach(Runnable::run);
        scheduler.advance(Duration.ofSeconds(1));
    }

    /** Sends one request to shard 0 on a channel of its own, and returns the status if it is answered in this time. */
    private List<Status> sendRaw(SigningKey key, long time, byte[] request, Duration wait) {
        var received = new ArrayDeque<byte[]>();
        SimulatedNetwork.Wire toServer = shards.get(0).accept(Wires.of(received::add, () -> {}));
        var exchange = new KeyExchange(cluster.random);
        byte[] instance = Keys.random(cluster.random, Hello.INSTANCE_BYTES);
        byte[] hello = Hello.sign(key, instance, 1, cluster.file, 0, Position.NONE, exchange.share());
        toServer.send(hello);
        scheduler.runUntil(() -> !received.isEmpty());
        byte[] welcome = received.remove();
        byte[] share =
                new Welcome(hello, welcome, cluster.file.topology().shards().get(0)).share();
        var keys = new ChannelKeys(exchange.agree(share), hello, welcome);
        byte[] frame = Frame.authenticate(Frame.start(new Buffer(), 0, time).sized(request), keys);
        toServer.send(frame);
        scheduler.advance(wait);
        return received.stream()
                .limit(1)
                .map(reply -> Status.of(
                        new Reply(reply, keys, Frame.tag(frame)).results().u8()))
                .toList();
    }

    private Instant soon() {
        return Instant.EPOCH.plus(scheduler.timeOfDay(), ChronoUnit.MICROS).plus(Duration.ofMinutes(6));
    }

    @Test
    void writeThatWasGivenUpOnCannotFollowALaterTransactionOfItsClient() {
        Tallystick client = connect(cluster.admin);
        holding = 0;
        var lost = client.putAsync(bytes(key(0, "c")), bytes("old"));
        assertThrows(OutcomeUnknownException.class, () -> scheduler.await(lost));
        holding = -1;
        var later = client.commitAsync(
                new Transaction().get(key(0, "c")).put(key(0, "c"), "new").put(key(DECIDER, "c"), "new"));
        assertThat(scheduler.await(later).value().reads().get(0)).isEmpty();
        releaseHeldFrames();
        assertThat(read(connect(cluster.admin), key(0, "c"))).isEqualTo("new");
    }

    @Test
    void commitThatWasGivenUpOnCannotFollowALaterReadOfItsClient() {
        Tallystick client = connect(cluster.admin);
        inquiring = false;
        holding = DECIDER;
        var lost = client.commitAsync(new Transaction().put(key(0, "c"), "a").put(key(DECIDER, "c"), "a"));
        assertThrows(OutcomeUnknownException.class, () -> scheduler.await(lost));
        holding = -1;
        String found = read(client, key(DECIDER, "c"));
        releaseHeldFrames();
        assertThat(read(client, key(DECIDER, "c"))).isEqualTo(found);
    }

    /** The clerk leaves a part on shard 0, which locks a key of its own. */
    private void clerkLocksItsOwnKey() {
        holding = DECIDER;
        var unused = connect(cluster.clerk)
                .commitAsync(new Transaction().put(key(0, "c"), "a").put(key(DECIDER, "c"), "a"));
        scheduler.advance(Duration.ofMillis(100));
        holding = -1;
    }

    @Test
    void requestOutsideItsGrantHoldsUpNoOtherClient() {
        Tallystick admin = connect(cluster.admin);
        clerkLocksItsOwnKey();
        var unused = connect(cluster.clerk).countAsync(Range.all());
        scheduler.advance(Duration.ofMillis(50));
        long start = scheduler.now();
        scheduler.await(
                admin.commitAsync(new Transaction().put(key(0, "z"), "a").put(key(DECIDER, "z"), "a")));
        assertThat(Duration.ofNanos(scheduler.now() - start)).isLessThan(Duration.ofMillis(200));
    }

    @Test
    void requestOfTooManyOperationsIsRefusedWithoutWaitingForItsLocks() {
        clerkLocksItsOwnKey();
        var request = new Buffer();
        for (int i = 0; i < 2 * Limits.TRANSACTION_OPERATIONS; i++) {
            Op.GET.write(request, bytes(key(0, "c")));
        }
        assertThat(sendRaw(cluster.clerk, scheduler.timeOfDay(), request.toArray(), Duration.ofMillis(300)))
                .containsExactly(Status.TOO_LARGE);
    }

    @Test
    void clusterFileFromAWrongClockDoesNotDragTheShards() {
        ClusterFile next = ClusterFile.sign(cluster.owner, 2, cluster.file.topology(), cluster.file.clients());
        long nextYear = scheduler.timeOfDay() + YEAR.toNanos() / 1000;
        sendRaw(cluster.clerk, nextYear, Op.UPDATE_CLUSTER.request(next.bytes()), Duration.ofSeconds(2));
        Receipt receipt = scheduler
                .await(connect(cluster.admin)
                        .receipts()
                        .commitAsync(new Transaction().put(key(0, "c"), "a").put(key(DECIDER, "c"), "a")))
                .receipt()
                .orElseThrow();
        assertThat(receipt.time().orElseThrow()).isBefore(soon());
    }

    @Test
    void clientAloneCannotPostdateTheReceiptOfARead() {
        Tallystick clerk = connect(cluster.clerk);
        scheduler.await(clerk.putAsync(bytes(key(0, "c")), bytes("100")));
        // Only the frame is made next year.
        scheduler.skip(YEAR);
        var read = clerk.receipts().getAsync(bytes(key(0, "c")));
        scheduler.runDue();
        scheduler.skip(YEAR.negated());
        assertThatThrownBy(() -> scheduler.await(read)).hasMessageContaining("clocks");
    }
}
