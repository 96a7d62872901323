package io.tallystick.tests;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Entry;
import io.tallystick.client.Fields;
import io.tallystick.client.Mode;
import io.tallystick.client.Outcome;
import io.tallystick.client.Range;
import io.tallystick.client.Result;
import io.tallystick.client.Scan;
import io.tallystick.client.ShardStatus;
import io.tallystick.client.SimulatedNetwork;
import io.tallystick.client.Tallystick;
import io.tallystick.client.Transaction;
import io.tallystick.client.Version;
import io.tallystick.protocol.Limits;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.verifier.TableShape;
import io.tallystick.shard.engine.ShardOptions;
import io.tallystick.tests.support.Directories;
import io.tallystick.tests.support.Scheduler;
import io.tallystick.tests.support.SimulatedShard;
import io.tallystick.tests.support.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.Tag;
import net.jqwik.api.lifecycle.AfterTry;

/** Seeded random operations on the real client, shard, verifier and log must give what a {@link TreeMap} gives. */
class ModelTest {
    private static final int ROUNDS = 400;
    /** Few and awkward, so that keys collide, extend one another, and straddle the sign bit. */
    private static final byte[] ALPHABET = {0, 1, 'a', 'b', 0x7f, (byte) 0x80, (byte) 0xff};

    private record Held(byte[] value, Version version) {}

    private final Scheduler scheduler = new Scheduler();
    private final TreeMap<byte[], Held> model = new TreeMap<>(Arrays::compareUnsigned);
    private final List<SimulatedShard> shards = new ArrayList<>();
    private final List<Result<?>> results = new ArrayList<>();
    private final Set<String> versions = new HashSet<>();
    private Random random;
    private TestCluster cluster;
    private Tallystick client;
    private Path directory;

    @Property(tries = 6, shrinking = ShrinkingMode.OFF)
    void withEverythingDeferred(@ForAll long seed) throws IOException {
        run(seed, 1, Long.MAX_VALUE, TableShape.MAX_CACHED_NODES);
        assertThat(shards.get(0).shard.deferredCells()).isEqualTo(model.size() + 1);
        assertThat(shards.get(0).pages.pages).isEmpty();
    }

    @Property(tries = 6, shrinking = ShrinkingMode.OFF)
    @Tag("long")
    @Tag("parallel")
    void withNothingDeferredAndATinyNodeCache(@ForAll long seed) throws IOException {
        run(seed, 1, 0, ShardOptions.FEWEST_CACHED_NODES);
        assertThat(shards.get(0).shard.deferredCells()).isZero();
        assertThat(shards.get(0).pages.pages)
                .as("more pages than one node holds")
                .hasSizeGreaterThan(TableShape.FANOUT);
    }

    @Property(tries = 10, shrinking = ShrinkingMode.OFF)
    @Tag("long")
    @Tag("parallel")
    void withAMixAndATinyNodeCache(@ForAll long seed) throws IOException {
        run(seed, 1, 30_000, ShardOptions.FEWEST_CACHED_NODES + 1);
        assertThat(shards.get(0).pages.pages).isNotEmpty();
    }

    @Property(tries = 6, shrinking = ShrinkingMode.OFF)
    void withAMixOnThreeShards(@ForAll long seed) throws IOException {
        run(seed, 3, 10_000, ShardOptions.FEWEST_CACHED_NODES);
    }

    @AfterTry
    void cleanUp() throws IOException {
        for (SimulatedShard shard : shards) {
            shard.crash();
        }
        Directories.delete(directory);
        List.of(shards, results, versions).forEach(Collection::clear);
        model.clear();
    }

    private void run(long seed, int shardCount, long deferredBytes, int cachedNodes) throws IOException {
        random = new Random(seed);
        cluster = new TestCluster(shardCount, 1, seed);
        directory = Files.createTempDirectory("model");
        var options = new ShardOptions(
                Duration.ofSeconds(1), deferredBytes, cachedNodes, seed % 3 == 0 ? Long.MAX_VALUE : 20_000, seed);
        for (int shard = 0; shard < shardCount; shard++) {
            shards.add(start(shard, options));
        }
        client = SimulatedNetwork.client(
                cluster.config(cluster.admin),
                Mode.DEFERRED,
                scheduler,
                (shard, wire) -> shards.get(shard).accept(wire),
                () -> 0,
                cluster.random);
        for (int round = 1; round <= ROUNDS; round++) {
            // The store first grows, then loses most of its keys, then grows again.
            boolean shrinking = round > ROUNDS / 2 && round < ROUNDS * 3 / 4;
            pipeline(shrinking);
            scan();
            transaction();
            scheduler.advance(Duration.ofMillis(random.nextInt(200)));
            if (round % 130 == 0) {
                scheduler.await(client.verifyAsync());
                for (int shard = 0; shard < shardCount; shard++) {
                    shards.get(shard).crash();
                    shards.set(shard, start(shard, options));
                }
                scheduler.runDue();
            }
        }
        assertEntries(await(client.scanAsync(Range.all(), Integer.MAX_VALUE)).entries(), model);
        assertEntries(
                await(client.reverseScanAsync(Range.all(), Integer.MAX_VALUE)).entries(), model.descendingMap());
        List<ShardStatus> statuses = await(client.statusAsync());
        assertThat(statuses.stream().mapToLong(ShardStatus::keys).sum()).isEqualTo(model.size());
        scheduler.advance(options.verifyWithin());
        assertThat(results).as("final within the delay, with no call to verify").allMatch(Result::isFinal);
    }

    private SimulatedShard start(int shard, ShardOptions options) throws IOException {
        return new SimulatedShard(cluster, shard, directory.resolve("shard-" + shard), options, scheduler);
    }

    /** Makes several calls without waiting, so that they share frames and log records, then checks them in order. */
    private void pipeline(boolean shrinking) {
        var checks = new ArrayList<Runnable>();
        for (int i = random.nextInt(24); i >= 0; i--) {
            byte[] key = key();
            byte[] value = value();
            byte[] contents = Arrays.copyOf(value, Math.min(value.length, Limits.VALUE_BYTES / 4));
            switch (shrinking && random.nextInt(8) > 0 ? 0 : random.nextInt(9)) {
                case 0 -> {
                    byte[] existing = random.nextInt(4) > 0 ? model.ceilingKey(key) : null;
                    byte[] victim = Objects.requireNonNullElse(existing, key);
                    var call = client.deleteAsync(victim);
                    checks.add(() -> assertThat(await(call)).isEqualTo(model.remove(victim) != null));
                }
                case 1 -> {
                    var call = client.insertAsync(key, value);
                    checks.add(() -> assertWritten(await(call), !model.containsKey(key), key, value));
                }
                case 2 -> {
                    var call = client.replaceAsync(key, value);
                    checks.add(() -> assertWritten(await(call), model.containsKey(key), key, value));
                }
                case 3, 4 -> {
                    var call = client.putAsync(key, value);
                    checks.add(() -> assertWritten(Optional.of(await(call)), true, key, value));
                }
                case 5 -> {
                    byte[] record = Fields.encode(Map.of("first", contents));
                    var call = client.putAsync(key, record);
                    checks.add(() -> assertWritten(Optional.of(await(call)), true, key, record));
                }
                case 6 -> {
                    String name = random.nextBoolean() ? "first" : "second";
                    var call = client.setFieldAsync(key, name, contents);
                    checks.add(() -> {
                        byte[] changed = model.containsKey(key)
                                ? withField(model.get(key).value(), name, contents)
                                : null;
                        assertWritten(await(call), changed != null, key, changed);
                    });
                }
                default -> {
                    var call = client.getAsync(key);
                    checks.add(() -> assertEntry(await(call), key));
                }
            }
        }
        checks.forEach(Runnable::run);
    }

    /** Null if the value is not made of fields. */
    private static byte[] withField(byte[] value, String name, byte[] contents) {
        try {
            Map<String, byte[]> fields = Fields.decode(value);
            fields.put(name, contents);
            return Fields.encode(fields);
        } catch (IllegalArgumentException notFields) {
            return null;
        }
    }

    private void scan() {
        byte[] from = random.nextInt(5) == 0 ? new byte[0] : key();
        byte[] to = random.nextInt(5) == 0 ? null : key();
        Range range = Range.all().from(from);
        NavigableMap<byte[], Held> expected = model.tailMap(from, true);
        if (to != null) {
            range = range.to(to);
            expected = model.subMap(from, true, Arrays.compareUnsigned(from, to) < 0 ? to : from, false);
        }
        if (random.nextInt(4) == 0) {
            assertThat(await(client.countAsync(range))).isEqualTo(expected.size());
            return;
        }
        int limit = 1 + random.nextInt(60);
        boolean reverse = random.nextBoolean();
        Scan scan = await(reverse ? client.reverseScanAsync(range, limit) : client.scanAsync(range, limit));
        expected = reverse ? expected.descendingMap() : expected;
        byte[] firstLeftOut = expected.keySet().stream().skip(limit).findFirst().orElse(null);
        assertEntries(scan.entries(), firstLeftOut == null ? expected : expected.headMap(firstLeftOut, false));
        assertThat(scan.rest().isPresent()).isEqualTo(firstLeftOut != null);
        if (firstLeftOut != null && random.nextInt(4) == 0) {
            assertThat(await(client.countAsync(scan.rest().orElseThrow()))).isEqualTo(expected.size() - limit);
        }
    }

    private void transaction() {
        byte[] tag = bytes("{" + random.nextInt(4) + "}");
        Supplier<byte[]> tagged =
                () -> new Buffer().raw(tag).u8(random.nextInt(12)).toArray();
        Range range = Range.prefix(tag);
        Scan seen = await(random.nextBoolean() ? client.scanAsync(range, 100) : client.reverseScanAsync(range, 100));
        boolean disturbed = random.nextInt(4) == 0;
        if (disturbed) {
            byte[] key = tagged.get();
            if (model.remove(key) != null && random.nextBoolean()) {
                await(client.deleteAsync(key));
            } else {
                assertWritten(Optional.of(await(client.putAsync(key, tag))), true, key, tag);
            }
        }
        var transaction = new Transaction();
        var holds = new ArrayList<Boolean>();
        for (int i = random.nextInt(3); i > 0; i--) {
            holds.add(addCompare(transaction, tagged.get(), seen, disturbed));
        }
        var after = new TreeMap<>(model);
        var expectedReads = new ArrayList<byte[]>();
        for (int i = random.nextInt(6); i >= 0; i--) {
            byte[] key = tagged.get();
            switch (random.nextInt(3)) {
                case 0 -> {
                    transaction.get(key);
                    expectedReads.add(after.containsKey(key) ? after.get(key).value() : null);
                }
                case 1 -> {
                    transaction.delete(key);
                    after.remove(key);
                }
                default -> {
                    after.put(key, new Held(value(), null));
                    transaction.put(key, after.get(key).value());
                }
            }
        }
        Outcome outcome = await(client.commitAsync(transaction));
        assertThat(outcome.failedCompare().orElse(-1)).isEqualTo(holds.indexOf(false));
        if (outcome.succeeded()) {
            model.clear();
            after.forEach((key, held) -> {
                Version version = held.version() != null
                        ? held.version()
                        : outcome.version().orElseThrow();
                model.put(key, new Held(held.value(), version));
            });
            assertThat(outcome.reads())
                    .map(read -> read.map(Entry::value).orElse(null))
                    .containsExactlyElementsOf(expectedReads);
        }
    }

    /** Returns whether the compare should hold. */
    private boolean addCompare(Transaction transaction, byte[] key, Scan seen, boolean disturbed) {
        Held held = model.get(key);
        boolean truthful = held != null && random.nextInt(4) > 0;
        switch (random.nextInt(5)) {
            case 0 -> transaction.ifValue(key, truthful ? held.value() : bytes("never written"));
            case 1 -> transaction.ifVersion(key, truthful ? held.version() : Version.parse("9.9.9"));
            case 2 -> {
                transaction.ifAbsent(key);
                return held == null;
            }
            case 3 -> {
                transaction.ifPresent(key);
                return held != null;
            }
            default -> {
                transaction.ifUnchanged(seen);
                return !disturbed;
            }
        }
        return truthful;
    }

    private byte[] key() {
        // Most keys are short. Some share their first eight bytes, and a few are as long as a key can be.
        int shared = random.nextInt(200) == 0 ? Limits.KEY_BYTES - 4 : random.nextInt(4) == 0 ? 7 : 0;
        byte[] key = new byte[shared + 1 + random.nextInt(4)];
        Arrays.fill(key, (byte) 'k');
        for (int i = shared; i < key.length; i++) {
            key[i] = ALPHABET[random.nextInt(ALPHABET.length)];
        }
        return key;
    }

    private byte[] value() {
        int kind = random.nextInt(1000);
        byte[] value =
                new byte[kind == 0 ? Limits.VALUE_BYTES : random.nextInt(kind < 4 ? 200_000 : kind < 50 ? 5000 : 24)];
        random.nextBytes(value);
        return value;
    }

    private <T> T await(CompletableFuture<Result<T>> call) {
        Result<T> result = scheduler.await(call);
        results.add(result);
        return result.value();
    }

    private void assertWritten(Optional<Version> version, boolean expected, byte[] key, byte[] value) {
        assertThat(version.isPresent()).isEqualTo(expected);
        if (expected) {
            String name = cluster.file.topology().shardOf(key, 0, key.length) + "/" + version.get();
            assertThat(versions.add(name)).as("version %s is new", name).isTrue();
            model.put(key, new Held(value, version.get()));
        }
    }

    private void assertEntry(Optional<Entry> entry, byte[] key) {
        assertEntries(entry.stream().toList(), model.subMap(key, true, key, true));
    }

    private static void assertEntries(List<Entry> entries, NavigableMap<byte[], Held> expected) {
        assertThat(entries).hasSize(expected.size());
        Iterator<Entry> actual = entries.iterator();
        expected.forEach((key, held) -> {
            Entry entry = actual.next();
            assertThat(Arrays.equals(entry.key(), key) && Arrays.equals(entry.value(), held.value()))
                    .as("%s", entry)
                    .isTrue();
            assertThat(entry.version()).isEqualTo(held.version());
        });
    }
}
