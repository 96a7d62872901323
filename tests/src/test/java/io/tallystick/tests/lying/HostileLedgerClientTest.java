package io.tallystick.tests.lying;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.SimulatedNetwork;
import io.tallystick.protocol.Limits;
import io.tallystick.protocol.Position;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cell.Cell;
import io.tallystick.protocol.channel.ChannelKeys;
import io.tallystick.protocol.channel.Frame;
import io.tallystick.protocol.channel.Hello;
import io.tallystick.protocol.channel.Message;
import io.tallystick.protocol.channel.Reply;
import io.tallystick.protocol.channel.Welcome;
import io.tallystick.protocol.cluster.ClientEntry;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.EnclavePolicy;
import io.tallystick.protocol.cluster.Grant;
import io.tallystick.protocol.cluster.Keep;
import io.tallystick.protocol.commit.CommitRequest;
import io.tallystick.protocol.commit.Plan;
import io.tallystick.protocol.crypto.KeyExchange;
import io.tallystick.protocol.crypto.Keys;
import io.tallystick.protocol.past.HistoryPage;
import io.tallystick.protocol.past.Moment;
import io.tallystick.protocol.request.Op;
import io.tallystick.protocol.request.PartSummary;
import io.tallystick.protocol.request.Status;
import io.tallystick.shard.engine.ShardOptions;
import io.tallystick.tests.support.Scheduler;
import io.tallystick.tests.support.SimulatedDisk;
import io.tallystick.tests.support.SimulatedShard;
import io.tallystick.tests.support.TestCluster;
import io.tallystick.tests.support.Wires;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** R6 and R27: no request on the ledger stops a real shard, makes its replay differ, or drags its clock along. */
class HostileLedgerClientTest {
    private static final List<String> BOUNDS =
            List.of("", "\0", "c", "c\0", "ca", "cb", "d", "c".repeat(Limits.BOUND_BYTES));

    private final Scheduler scheduler = new Scheduler();
    private final TestCluster cluster = new TestCluster(1, 1, 1);
    private final SimulatedDisk disk = new SimulatedDisk();
    private final ArrayDeque<byte[]> received = new ArrayDeque<>();
    private final Random random = new Random(1);
    private SimulatedShard shard;
    private SimulatedNetwork.Wire toServer;
    private ChannelKeys keys;

    @BeforeEach
    void keepTwoPrefixes() throws IOException {
        start();
        var admin = new ClientEntry(
                "admin", cluster.admin.publicKey(), List.of(new Grant(true, bytes("")), Grant.toPrune(bytes(""))));
        List<Keep> keeps = List.of(new Keep(bytes("c"), false), new Keep(bytes("cb"), true));
        ClusterFile file =
                ClusterFile.sign(cluster.owner, 2, cluster.file.topology(), EnclavePolicy.NONE, keeps, List.of(admin));
        assertThat(Status.of(send(Op.UPDATE_CLUSTER.request(file.bytes()), scheduler.timeOfDay())
                        .u8()))
                .isEqualTo(Status.WRITTEN);
    }

    @Test
    void extremeOperandsAreAnsweredAndReplayed() throws IOException {
        var snapshots = new ArrayList<>(List.of(Position.NONE));
        for (int i = 1; i <= 4000; i++) {
            Op op = random.nextInt(4) == 0
                    ? (random.nextBoolean() ? Op.PUT : Op.DELETE)
                    : Op.of(19 + random.nextInt(13));
            Reader result = send(request(op, snapshots.get(snapshots.size() - 1)), scheduler.timeOfDay());
            if (op == Op.OPEN_SNAPSHOT && Status.of(result.u8()) == Status.WRITTEN) {
                result.skip(Integer.BYTES + 1);
                snapshots.add(Position.read(result));
            }
            if (i % 1000 == 0) {
                shard.crash();
                start();
            }
        }
        assertThat(snapshots.size()).isGreaterThan(10);
    }

    @Test
    void clientFromNextYearIsDeclinedWhateverWouldMoveTheClock() {
        long nextYear = scheduler.timeOfDay() + Duration.ofDays(365).toNanos() / 1000;
        for (byte[] request : List.of(
                Op.RAISE_CLOCK.request(KeptShards.encoded(nextYear)),
                KeptShards.onPrefix(Op.PRUNE, "c", KeptShards.encoded(nextYear)),
                Op.END_SNAPSHOT.request(new byte[Cell.VERSION_BYTES]),
                alone(KeptShards.onPrefix(Op.OPEN_SNAPSHOT, "c")))) {
            assertThat(Status.of(send(request, nextYear).u8())).isEqualTo(Status.DECLINED);
        }
    }

    private byte[] request(Op op, Position snapshot) {
        byte[] moment = KeptShards.encoded(random.nextBoolean() ? Moment.of(snapshot) : Moment.at(number()));
        byte[] limit = new Buffer().i32((int) number()).toArray();
        long generation = Bytes.i64(cluster.file.topology().hash(), 0);
        return switch (op) {
            case PUT -> op.request(bound(), bound());
            case DELETE -> op.request(bound());
            case GET_AT -> op.request(bound(), moment);
            case SCAN_AT, REVERSE_SCAN_AT -> op.request(bound(), bound(), ScriptedHost.join(moment, limit));
            case COUNT_AT -> op.request(bound(), bound(), moment);
            case HISTORY ->
                op.request(bound(), HistoryPage.argument(number(), number(), (int) number(), random.nextBoolean()));
            case FEED ->
                op.request(
                        bound(),
                        bound(),
                        new Buffer().i64(generation).i64(number()).toArray());
            case LISTEN, PRUNE -> op.request(bound(), bound(), KeptShards.encoded(number()));
            case RAISE_CLOCK -> op.request(KeptShards.encoded(number()));
            case OPEN_SNAPSHOT -> alone(op.request(bound(), bound()));
            case TIDY -> op.request(new byte[] {(byte) number()});
            default -> op.request(moment);
        };
    }

    private byte[] bound() {
        return bytes(BOUNDS.get(random.nextInt(BOUNDS.size())));
    }

    private long number() {
        long[] numbers = {
            Long.MIN_VALUE,
            -2,
            -1,
            0,
            1,
            random.nextInt(500),
            scheduler.timeOfDay() - random.nextInt(50_000),
            Long.MAX_VALUE
        };
        return numbers[random.nextInt(numbers.length)];
    }

    /** A transaction of this one part. */
    private byte[] alone(byte[] part) {
        var digests =
                new TreeMap<>(Map.of(0, PartSummary.of(part, 0, part.length).digest()));
        var plan = new Plan(Keys.random(cluster.random, Plan.NONCE_BYTES), digests);
        return CommitRequest.decide(List.of(), scheduler.timeOfDay(), plan, part);
    }

    private void start() throws IOException {
        shard = new SimulatedShard(
                cluster, 0, disk.path("/0"), new ShardOptions(Duration.ofSeconds(1), 3000, 20, 20_000, 1), scheduler);
        scheduler.advance(Duration.ofSeconds(1));
        assertThat(shard.failure).isNull();
        received.clear();
        toServer = shard.accept(Wires.of(received::add, () -> {}));
        var exchange = new KeyExchange(cluster.random);
        byte[] instance = Keys.random(cluster.random, Hello.INSTANCE_BYTES);
        byte[] hello = Hello.sign(cluster.admin, instance, 1, cluster.file, 0, Position.NONE, exchange.share());
        toServer.send(hello);
        byte[] welcome = nextMessage();
        byte[] share =
                new Welcome(hello, welcome, cluster.file.topology().shards().get(0)).share();
        keys = new ChannelKeys(exchange.agree(share), hello, welcome);
    }

    private Reader send(byte[] request, long time) {
        scheduler.skip(Duration.ofMillis(1));
        byte[] frame = Frame.authenticate(Frame.start(new Buffer(), 0, time).sized(request), keys);
        toServer.send(frame);
        while (true) {
            byte[] message = nextMessage();
            if (Message.kind(message) != Message.WAKE) {
                Reader results = new Reply(message, keys, Frame.tag(frame)).results();
                if (results.hasMore()) {
                    return results;
                }
            }
        }
    }

    private byte[] nextMessage() {
        scheduler.runUntil(() -> !received.isEmpty() || shard.failure != null);
        assertThat(shard.failure).isNull();
        return received.remove();
    }
}
