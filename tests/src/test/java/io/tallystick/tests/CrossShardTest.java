package io.tallystick.tests;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.tallystick.client.DeniedException;
import io.tallystick.client.Entry;
import io.tallystick.client.Fate;
import io.tallystick.client.LimitExceededException;
import io.tallystick.client.Mode;
import io.tallystick.client.Outcome;
import io.tallystick.client.OutcomeUnknownException;
import io.tallystick.client.Range;
import io.tallystick.client.Result;
import io.tallystick.client.Scan;
import io.tallystick.client.SimulatedNetwork;
import io.tallystick.client.Tallystick;
import io.tallystick.client.Transaction;
import io.tallystick.client.TransactionId;
import io.tallystick.client.UnavailableException;
import io.tallystick.protocol.Limits;
import io.tallystick.protocol.channel.Message;
import io.tallystick.protocol.crypto.SigningKey;
import io.tallystick.shard.Courier;
import io.tallystick.shard.engine.ShardMetrics;
import io.tallystick.shard.engine.ShardOptions;
import io.tallystick.tests.support.Keyspace;
import io.tallystick.tests.support.Randomness;
import io.tallystick.tests.support.Scheduler;
import io.tallystick.tests.support.SimulatedDisk;
import io.tallystick.tests.support.SimulatedShard;
import io.tallystick.tests.support.TestCluster;
import io.tallystick.tests.support.Wires;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The real client and three honest shards, in simulated time. */
class CrossShardTest {
    private static final int SHARDS = 3;
    private static final int DECIDER = 2;

    private final Scheduler scheduler = new Scheduler();
    private final TestCluster cluster = new TestCluster(SHARDS, 1, 1);
    private final SimulatedDisk disk = new SimulatedDisk();
    private final List<SimulatedShard> shards = new ArrayList<>();
    private final List<String> keys = IntStream.range(0, SHARDS)
            .mapToObj(shard -> Keyspace.keyOn(cluster.file.topology(), shard, "c"))
            .toList();
    private final List<SimulatedNetwork.Wire> toClients = new ArrayList<>();
    private Tallystick client;

    // What is lost on the way to the decider, or back.
    private boolean losingFrames;
    private boolean losingReplies;
    private boolean losingInquiries;

    @BeforeEach
    void start() throws IOException {
        for (int shard = 0; shard < SHARDS; shard++) {
            shards.add(start(shard));
        }
        client = connect(cluster.admin, Mode.ONLINE);
    }

    private SimulatedShard start(int number) throws IOException {
        var shard = new SimulatedShard(
                cluster,
                number,
                disk.path("/" + number),
                new ShardOptions(Duration.ofSeconds(1), 3000, 20, 20_000, 1),
                scheduler);
        shard.courier = (to, request) -> losingInquiries
                ? Courier.NONE.carry(to, request)
                : shards.get(to).shard.runForHost(request);
        return shard;
    }

    private Tallystick connect(SigningKey key, Mode mode) {
        SimulatedNetwork.Server server = (shard, toClient) -> {
            toClients.add(toClient);
            SimulatedNetwork.Wire toServer =
                    shards.get(shard).accept(Wires.of(message -> pass(shard, message, toClient), toClient::close));
            return Wires.of(message -> pass(shard, message, toServer), toServer::close);
        };
        return SimulatedNetwork.client(cluster.config(key), mode, scheduler, server, () -> 100_000, cluster.random);
    }

    private void pass(int shard, byte[] message, SimulatedNetwork.Wire wire) {
        int kind = Message.kind(message);
        if (shard != DECIDER || !(kind == Message.FRAME ? losingFrames : kind == Message.REPLY && losingReplies)) {
            wire.send(message);
        }
    }

    private Transaction putAll(String value) {
        var transaction = new Transaction();
        keys.forEach(key -> transaction.put(key, value));
        return transaction;
    }

    private Outcome commit(Transaction transaction) {
        return scheduler.await(client.commitAsync(transaction)).value();
    }

    private String read(String key) {
        return scheduler
                .await(client.getAsync(bytes(key)))
                .value()
                .map(Entry::text)
                .orElse("absent");
    }

    private List<String> readAll() {
        return keys.stream().map(this::read).toList();
    }

    private ShardMetrics.Gauges gauges(int shard) {
        return shards.get(shard).shard.metrics().gauges();
    }

    @ParameterizedTest
    @EnumSource
    void seededTransactionsHaveTheOutcomesOfASortedMap(Mode mode) throws IOException {
        client = connect(cluster.admin, mode);
        Random random = Randomness.seeded(mode == Mode.ONLINE ? 0 : 1);
        var model = new TreeMap<String, String>();
        for (int round = 0; round < 1500; round++) {
            compareWithModel(random, model, "v" + round);
            if (round % 100 == 99) {
                scheduler.await(client.verifyAsync());
                scheduler.skip(Duration.ofMinutes(4));
                int shard = random.nextInt(SHARDS);
                scheduler.advance(Duration.ofSeconds(6));
                shards.get(shard).crash();
                shards.set(shard, start(shard));
                scheduler.advance(Duration.ofSeconds(1));
            }
        }
        List<Entry> stored = scheduler
                .await(client.reverseScanAsync(Range.all(), 1000))
                .value()
                .entries();
        assertThat(stored)
                .extracting(Entry::text)
                .containsExactlyElementsOf(model.descendingMap().values());
        assertThat(gauges(DECIDER).decisions()).isBetween(1L, 400L);
    }

    /** A character stands for a byte. Some keys lie among the sort keys of decisions, or would if those were not set apart. */
    private static String anyKey(Random random) {
        return List.of("", "\0\6", "\377", "\377\377", "\377\377\1", "\377\377\377")
                        .get(random.nextInt(6))
                + random.nextInt(8);
    }

    private static byte[] raw(String key) {
        return key.getBytes(StandardCharsets.ISO_8859_1);
    }

    private void compareWithModel(Random random, NavigableMap<String, String> model, String value) {
        var transaction = new Transaction();
        var holds = new ArrayList<Boolean>();
        for (int left = random.nextInt(4); left > 0; left--) {
            String key = anyKey(random);
            boolean truthful = random.nextInt(4) > 0;
            if (truthful && random.nextInt(8) == 0) {
                Scan scan = scheduler
                        .await(client.scanAsync(Range.all().from(raw(key)), 1 + random.nextInt(50)))
                        .value();
                transaction.ifUnchanged(scan);
            } else if (model.containsKey(key) == truthful) {
                transaction.ifValue(raw(key), bytes(model.getOrDefault(key, "")));
            } else {
                transaction.ifAbsent(raw(key));
            }
            holds.add(truthful);
        }
        var after = new TreeMap<>(model);
        var reads = new ArrayList<Optional<String>>();
        var written = new ArrayList<String>();
        boolean changed = false;
        for (int left = 1 + random.nextInt(5); left > 0; left--) {
            String key = anyKey(random);
            switch (random.nextInt(3)) {
                case 0 -> {
                    transaction.get(raw(key));
                    reads.add(Optional.ofNullable(after.get(key)));
                }
                case 1 -> {
                    transaction.put(raw(key), bytes(value));
                    after.put(key, value);
                    written.add(key);
                    changed = true;
                }
                default -> {
                    transaction.delete(raw(key));
                    changed |= after.remove(key) != null;
                }
            }
        }
        Outcome outcome = commit(transaction);
        int failed = holds.indexOf(false);
        assertThat(outcome.failedCompare()).isEqualTo(failed < 0 ? OptionalInt.empty() : OptionalInt.of(failed));
        assertThat(outcome.version().isPresent()).isEqualTo(failed < 0 && changed);
        if (failed < 0) {
            assertThat(outcome.reads().stream()
                            .map(read -> read.map(Entry::text))
                            .toList())
                    .isEqualTo(reads);
            model.clear();
            model.putAll(after);
            for (String key : written.stream().filter(model::containsKey).toList()) {
                assertThat(scheduler.await(client.getAsync(raw(key))).value().map(Entry::version))
                        .isEqualTo(outcome.version());
            }
        }
    }

    @Test
    void insertIntoAComparedRangeOnAnyShardFailsTheCommit() {
        for (String key : keys) {
            Scan scan =
                    scheduler.await(client.scanAsync(Range.prefix("c"), 100)).value();
            commit(new Transaction().put(key, "new"));
            assertThat(commit(new Transaction().ifAbsent("d").ifUnchanged(scan).put("d", "x"))
                            .failedCompare())
                    .hasValue(1);
        }
    }

    @ParameterizedTest
    @EnumSource
    void callsOnTheSameKeysKeepTheirOrderWithoutWaiting(Mode mode) {
        client = connect(cluster.admin, mode);
        Random random = Randomness.seeded(3);
        var last = new TreeMap<String, String>();
        var checks = new ArrayList<CompletableFuture<?>>();
        for (int i = 0; i < 900; i++) {
            String key = keys.get(random.nextInt(SHARDS));
            String value = "" + i;
            String expected = last.get(key);
            switch (random.nextInt(4)) {
                case 0 -> {
                    checks.add(client.commitAsync(putAll(value)));
                    keys.forEach(each -> last.put(each, value));
                }
                case 1 -> {
                    checks.add(client.putAsync(bytes(key), bytes(value)));
                    last.put(key, value);
                }
                case 2 -> checks.add(client.countAsync(Range.all()));
                default ->
                    checks.add(client.getAsync(bytes(key))
                            .thenAccept(read -> assertThat(
                                            read.value().map(Entry::text).orElse(null))
                                    .isEqualTo(expected)));
            }
        }
        scheduler.runUntil(
                () -> checks.get(checks.size() - 1).isDone() && checks.stream().allMatch(CompletableFuture::isDone));
        checks.forEach(CompletableFuture::join);
        assertThat(readAll()).isEqualTo(keys.stream().map(last::get).toList());
    }

    @Test
    void thousandsOfCommitsAtOnceStayWithinTheShardsLimits() {
        List<CompletableFuture<Result<Outcome>>> commits = IntStream.range(0, 3 * Limits.CLIENT_PARTS)
                .mapToObj(i -> client.commitAsync(
                        new Transaction().put("{" + keys.get(0) + "}" + i, "x").put("{" + keys.get(1) + "}" + i, "x")))
                .toList();
        scheduler.await(client.verifyAsync());
        assertThat(commits).allMatch(commit -> commit.join().value().succeeded());
        assertThat(gauges(0).preparedParts()).isZero();
    }

    @Test
    void clientsThatShareKeysInOppositeOrdersAllCommit() {
        var commits = new ArrayList<CompletableFuture<Result<Outcome>>>();
        for (int i = 0; i < 8; i++) {
            Tallystick own = connect(cluster.admin, Mode.ONLINE);
            for (int j = 0; j < 20; j++) {
                commits.add(own.commitAsync(new Transaction()
                        .put(keys.get((i + j) % SHARDS), "x")
                        .put(keys.get((i + j + 1) % SHARDS), "x")));
                commits.add(own.commitAsync(new Transaction().put(keys.get(j % SHARDS), "y")));
            }
        }
        long start = scheduler.now();
        commits.forEach(scheduler::await);
        assertThat(Duration.ofNanos(scheduler.now() - start))
                .as("simulated time, in which no host had to abort")
                .isLessThan(Duration.ofSeconds(2));
    }

    /** Leaves a commit whose client has died, with its parts prepared, and decided or not. */
    private TransactionId abandonCommit(boolean decided) {
        Tallystick doomed = connect(cluster.admin, Mode.ONLINE);
        losingFrames = !decided;
        losingReplies = decided;
        var commit = doomed.commitAsync(putAll("a"));
        scheduler.advance(Duration.ofMillis(100));
        SimulatedNetwork.abandon(doomed);
        var unknown = assertThrows(OutcomeUnknownException.class, () -> scheduler.await(commit));
        losingFrames = false;
        losingReplies = false;
        assertThat(gauges(0).preparedParts()).isOne();
        return TransactionId.parse(unknown.transactionId().orElseThrow().toString());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void hostsFinishWhatADeadClientLeftAndRememberItForTenMinutes(boolean decided) {
        TransactionId id = abandonCommit(decided);
        long start = scheduler.now();
        assertThat(readAll()).containsOnly(decided ? "a" : "absent");
        assertThat(Duration.ofNanos(scheduler.now() - start))
                .as("simulated time")
                .isLessThan(Duration.ofSeconds(3));

        scheduler.advance(Duration.ofSeconds(590));
        assertThat(scheduler.await(client.outcomeOfAsync(id))).isEqualTo(decided ? Fate.COMMITTED : Fate.ABORTED);
        scheduler.advance(Duration.ofSeconds(20));
        assertThat(scheduler.await(client.outcomeOfAsync(id))).isEqualTo(Fate.FORGOTTEN);
        assertThat(gauges(DECIDER).decisions()).isZero();
    }

    @Test
    void onlyItsOwnClientMayAskForAnOutcome() {
        TransactionId id = abandonCommit(true);
        assertThatThrownBy(() -> connect(cluster.clerk, Mode.ONLINE).outcomeOfAsync(id))
                .hasMessageContaining("not this client's");
        TransactionId mistyped = TransactionId.parse("0001" + id.toString().substring(4));
        assertThatThrownBy(() -> client.outcomeOfAsync(mistyped)).hasMessageContaining("mistyped");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void commitSurvivesABrokenConnectionToItsDecider(boolean decided) {
        losingFrames = !decided;
        losingReplies = decided;
        var commit = client.commitAsync(putAll("a").ifAbsent(keys.get(DECIDER)));
        scheduler.advance(Duration.ofMillis(100));
        losingFrames = false;
        losingReplies = false;
        toClients.get(toClients.size() - 1).close();
        assertThat(scheduler.await(commit).value().version())
                .isEqualTo(scheduler
                        .await(client.getAsync(bytes(keys.get(0))))
                        .value()
                        .map(Entry::version));
        assertThat(readAll()).containsOnly("a");
    }

    @Test
    void partWhoseDeciderIsOutOfReachIsInDoubtAndHoldsOnlyItsOwnKeys() {
        losingInquiries = true;
        abandonCommit(true);
        long start = scheduler.now();
        assertThatThrownBy(() -> read(keys.get(0)))
                .isInstanceOf(UnavailableException.class)
                .hasMessageContaining("locked");
        assertThat(Duration.ofNanos(scheduler.now() - start))
                .as("simulated time")
                .isBetween(Duration.ofSeconds(9), Duration.ofSeconds(11));
        assertThat(gauges(0).partsInDoubt()).isOne();
        assertThat(read("{" + keys.get(0) + "}other")).isEqualTo("absent");

        losingInquiries = false;
        scheduler.advance(Duration.ofSeconds(2));
        assertThat(readAll()).containsOnly("a");
        assertThat(gauges(0).partsInDoubt()).isZero();
    }

    @Test
    void refusalOnAnyShardChangesNothingAndLeavesNoLock() {
        client = connect(cluster.clerk, Mode.ONLINE);
        for (int shard = 0; shard < SHARDS; shard++) {
            Transaction trespass = putAll("a").put(Keyspace.keyOn(cluster.file.topology(), shard, "b"), "a");
            assertThatThrownBy(() -> commit(trespass)).isInstanceOf(DeniedException.class);
            scheduler.await(client.verifyAsync());
            assertThat(gauges(0).preparedParts() + gauges(1).preparedParts()).isZero();
        }
        assertThat(readAll()).containsOnly("absent");
    }

    @Test
    void largestTransactionCommitsAndTooMuchReadingIsRefused() {
        var reads = new Transaction();
        for (int shard = 0; shard < 2; shard++) {
            var large = new Transaction().put(keys.get(DECIDER), "x");
            for (int i = 0; i < 15; i++) {
                large.put(bytes("{" + keys.get(shard) + "}" + i), new byte[Limits.VALUE_BYTES]);
                reads.get("{" + keys.get(shard) + "}" + i);
            }
            assertThat(commit(large).succeeded()).isTrue();
        }
        assertThatThrownBy(() -> commit(reads.put(keys.get(DECIDER), "y"))).isInstanceOf(LimitExceededException.class);
        assertThat(read(keys.get(DECIDER))).isEqualTo("x");
    }

    @ParameterizedTest
    @ValueSource(ints = {-6, 6})
    void clientWhoseClockIsFarOutMayReadButNotWrite(int minutes) {
        assertThat(read(keys.get(0))).isEqualTo("absent");
        // The frames are made before the servers' clocks jump.
        var put = client.putAsync(bytes(keys.get(0)), bytes("a"));
        var get = client.getAsync(bytes(keys.get(0)));
        scheduler.runDue();
        scheduler.skip(Duration.ofMinutes(minutes));
        assertThatThrownBy(() -> scheduler.await(put))
                .isInstanceOf(UnavailableException.class)
                .hasMessageContaining("clocks");
        assertThat(scheduler.await(get).value()).isEmpty();
    }
}
