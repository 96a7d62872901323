package io.tallystick.tests.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.client.Change;
import io.tallystick.client.History;
import io.tallystick.client.NoHistoryException;
import io.tallystick.client.Period;
import io.tallystick.client.Range;
import io.tallystick.client.Snapshot;
import io.tallystick.client.Tallystick;
import io.tallystick.client.Transaction;
import io.tallystick.client.Version;
import io.tallystick.client.Watch;
import io.tallystick.protocol.Limits;
import io.tallystick.shard.engine.ShardMetrics;
import io.tallystick.tests.ledger.ModelPast.Step;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes random calls on a store, one at a time, and compares each answer with a {@link ModelPast}. Keys under u are not kept. */
final class ModelRun {
    private static final List<String> KEPT = List.of("\0", "a", "a\0", "\377");
    private static final List<String> AREAS = List.of("\0", "a", "a", "a", "a\0", "\377");
    private static final List<String> DEEP_KEYS =
            List.of("a", "a\0", "a\0\0", "\0".repeat(Limits.KEY_BYTES), "\377".repeat(Limits.KEY_BYTES));
    private static final int MOST_SNAPSHOTS = 5;

    private record Picture(Snapshot snapshot, ModelRange range, NavigableMap<String, ModelEntry> state) {}

    /** A watch's cursor, and how many of the model's steps lie before it. */
    private record Bookmark(ModelRange range, String cursor, int steps) {}

    int refusedReads;
    int refusedWatches;
    int longestWatch;
    int longestHistory;
    int restartsWhileTidying;

    private final ModelStore store;
    private final Tallystick client;
    private final int shards;
    private final Random random;
    private final ModelPast model = new ModelPast();
    private final List<String> keys;
    private final List<Picture> pictures = new ArrayList<>();
    private final List<Bookmark> bookmarks = new ArrayList<>();

    /** Times that lie between calls. */
    private final List<Long> moments = new ArrayList<>();

    private int serial;

    ModelRun(ModelStore store, int shards, Random random) {
        this.store = store;
        this.client = store.client;
        this.shards = shards;
        this.random = random;
        var all = new TreeSet<>(DEEP_KEYS);
        for (String stem : List.of("\0", "a", "a", "a\0", "u", "\377")) {
            IntStream.range(0, 250).forEach(each -> all.add(stem + anySuffix()));
        }
        keys = List.copyOf(all);
        moments.add(store.scheduler.timeOfDay() - 1);
        store.keep(KEPT.toArray(String[]::new));
        long begun = pause();
        KEPT.forEach(prefix -> raiseHorizon(prefix, begun));
    }

    /** There are so few bytes to choose from that many keys are prefixes of others. */
    private String anySuffix() {
        return random.nextInt(150) == 0
                ? any(List.of("\0", "\377")).repeat(Limits.KEY_BYTES - 2 - random.nextInt(2))
                : random.ints(random.nextInt(7), 0, 4)
                        .mapToObj(n -> "\0\1b\377".substring(n, n + 1))
                        .collect(Collectors.joining());
    }

    private <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private long anyMoment() {
        return moments.get(moments.size() - 1 - random.nextInt(1 + random.nextInt(moments.size())));
    }

    /** Lets the time of day pass the shards' clocks, and returns a time between the last call and the next. */
    private long pause() {
        store.scheduler.advance(Duration.ofMillis(2));
        moments.add(store.scheduler.timeOfDay() - 1);
        return store.scheduler.timeOfDay() - 1;
    }

    /** Writes most keys twice and one key often, and reads all that back in calls that need several replies. Then it prunes them. */
    void fillAndReadBack() throws IOException {
        ModelRange area = ModelRange.prefix("a");
        Bookmark start = bookmark(area);
        commit(2 * keys.size());
        long time = pause();
        var picture =
                new Picture(store.await(client.snapshotAsync(Range.all())), ModelRange.ALL, new TreeMap<>(model.live));
        pictures.add(picture);
        commit(2 * keys.size());
        rewriteOften("a");
        for (ModelRead.Kind kind : List.of(ModelRead.Kind.SCAN, ModelRead.Kind.REVERSE_SCAN, ModelRead.Kind.COUNT)) {
            readAsOf(new ModelRead(kind, area, Integer.MAX_VALUE), time);
            store.await(new ModelRead(kind, picture.range, Integer.MAX_VALUE).ask(picture.snapshot))
                    .check(picture.state, "a snapshot");
        }
        readHistory("a", 0, pause(), false, Integer.MAX_VALUE);
        readHistory("a", 0, pause(), true, Integer.MAX_VALUE);
        watchFrom(start);
        pruneThroughRestarts("a");
        watchFrom(start);
    }

    /** The dropping of cells must go on by itself, first from the log and then from a checkpoint. */
    private void pruneThroughRestarts(String prefix) throws IOException {
        raiseHorizon(prefix, pause());
        store.restart(0);
        long cells = store.gauges(0).pastCells();
        store.checkpoint(0);
        store.restart(0);
        store.scheduler.advance(Duration.ofSeconds(1));
        restartsWhileTidying += store.gauges(0).pastCells() < cells ? 1 : 0;
    }

    void step() throws IOException {
        int kind = random.nextInt(100);
        if (kind < 25) {
            commit(random.nextInt(3) == 0 ? 1 + random.nextInt(500) : 1 + random.nextInt(4));
        } else if (kind < 29) {
            rewriteOften(any(DEEP_KEYS));
        } else if (kind < 50) {
            readAsOf(ModelRead.any(ModelRange.prefix(any(AREAS)), keys, random), anyMoment());
        } else if (kind < 60) {
            readHistory(
                    random.nextBoolean()
                            ? any(DEEP_KEYS)
                            : ModelRange.prefix(any(AREAS)).anyOf(keys, random),
                    random.nextBoolean());
        } else if (kind < 66) {
            openOrCloseSnapshot();
        } else if (kind < 87 && !pictures.isEmpty()) {
            Picture picture = any(pictures);
            store.await(ModelRead.any(picture.range, keys, random).ask(picture.snapshot))
                    .check(picture.state, "a snapshot");
        } else if (kind < 95) {
            watch();
        } else if (kind < 98) {
            prune(any(KEPT), anyMoment());
        } else {
            restart(random.nextInt(shards));
        }
    }

    private String anyValue() {
        int most = random.nextInt(5) == 0 ? 12_000 : 30;
        return serial++ + ".".repeat(random.nextInt(most));
    }

    private void commit(int size) {
        var values = new TreeMap<String, String>();
        int first = random.nextInt(keys.size());
        for (int i = 0; i < size; i++) {
            values.put(
                    keys.get((first + random.nextInt(2 * size)) % keys.size()),
                    random.nextInt(4) == 0 ? null : anyValue());
        }
        boolean large = random.nextInt(25) == 0;
        values.put(
                any(large ? DEEP_KEYS : keys),
                large ? (serial++ + ".".repeat(Limits.VALUE_BYTES)).substring(0, Limits.VALUE_BYTES) : anyValue());
        var transaction = new Transaction();
        values.forEach((key, value) -> {
            if (value == null) {
                transaction.delete(ModelRange.bytes(key));
            } else {
                transaction.put(ModelRange.bytes(key), ModelRange.bytes(value));
            }
        });
        long began = pause();
        Version version =
                store.await(client.commitAsync(transaction)).value().version().orElseThrow();
        long ended = pause();
        values.forEach((key, value) -> model.write(new ModelEntry(key, value, version), began, ended));
    }

    private void rewriteOften(String key) {
        long began = pause();
        var calls = Stream.generate(this::anyValue)
                .limit(key.length() < Limits.KEY_BYTES ? 300 : 40)
                .map(value -> client.putAsync(ModelRange.bytes(key), ModelRange.bytes(value))
                        .thenApply(result -> new ModelEntry(key, value, result.value())))
                .toList();
        List<ModelEntry> entries = calls.stream().map(store::await).toList();
        long ended = pause();
        entries.forEach(entry -> model.write(entry, began, ended));
    }

    private void readAsOf(ModelRead read, long time) {
        var call = read.ask(client.ledger().asOf(ModelClients.instant(time)));
        if (time < model.horizonOf(read.range())) {
            assertThatThrownBy(() -> store.await(call)).isInstanceOf(NoHistoryException.class);
            refusedReads++;
        } else {
            store.await(call).check(model.stateAt(time), time);
        }
    }

    private void readHistory(String key, boolean reverse) {
        readHistory(
                key,
                random.nextBoolean() ? 0 : anyMoment(),
                random.nextBoolean() ? pause() : anyMoment(),
                reverse,
                any(List.of(7, 100, Integer.MAX_VALUE)));
    }

    private void readHistory(String key, long from, long to, boolean reverse, int limit) {
        long after = Math.max(from, model.horizonOf(ModelRange.of(key)));
        long through = Math.max(after, to);
        // The shard's clock must have reached the period's end, or the history would stop short of it.
        readAsOf(ModelRead.whole(ModelRange.of(key)), through);
        var changes = new ArrayList<Change>();
        Optional<Period> rest =
                Optional.of(Period.all().from(ModelClients.instant(after + 1)).to(ModelClients.instant(through + 1)));
        ModelEntry initial = null;
        for (int pages = 0; rest.isPresent(); pages++) {
            History page = store.await(
                            reverse
                                    ? client.ledger().reverseHistoryAsync(ModelRange.bytes(key), rest.get(), limit)
                                    : client.ledger().historyAsync(ModelRange.bytes(key), rest.get(), limit))
                    .value();
            assertThat(page.changes().size()).isBetween(page.rest().isPresent() ? limit : 0, limit);
            initial = reverse || pages == 0 ? ModelEntry.of(page.initial()) : initial;
            changes.addAll(page.changes());
            rest = page.rest();
        }
        if (reverse) {
            Collections.reverse(changes);
        }
        assertThat(initial).isEqualTo(model.stateAt(after).get(key));
        assertSame(
                changes,
                model.steps.stream()
                        .filter(step ->
                                step.entry().key().equals(key) && after < step.ended() && step.ended() <= through)
                        .toList());
        longestHistory = Math.max(longestHistory, changes.size());
    }

    private static void assertSame(List<Change> changes, List<Step> steps) {
        assertThat(changes.stream().map(ModelEntry::of).toList())
                .isEqualTo(steps.stream().map(Step::entry).toList());
        for (int i = 0; i < steps.size(); i++) {
            assertThat(ModelClients.micros(changes.get(i).time()))
                    .isBetween(steps.get(i).began() + 1, steps.get(i).ended());
        }
    }

    private void openOrCloseSnapshot() throws IOException {
        if (random.nextInt(MOST_SNAPSHOTS + 1) < pictures.size()) {
            pictures.remove(random.nextInt(pictures.size())).snapshot.close();
            restartWhileTidying();
        } else {
            ModelRange range = ModelRange.ALL.anyPart(keys, random);
            pictures.add(
                    new Picture(store.await(client.snapshotAsync(range.range())), range, new TreeMap<>(model.live)));
        }
    }

    private void watch() {
        if (bookmarks.size() < 3) {
            bookmarks.add(bookmark(ModelRange.prefix(any(AREAS))));
        } else {
            watchFrom(bookmarks.remove(random.nextInt(bookmarks.size())));
        }
    }

    private Bookmark bookmark(ModelRange range) {
        try (Snapshot snapshot = store.await(client.snapshotAsync(range.range()))) {
            return new Bookmark(range, snapshot.cursor().toString(), model.steps.size());
        }
    }

    private void watchFrom(Bookmark from) {
        List<Step> expected = model.steps.stream()
                .skip(from.steps)
                .filter(step -> from.range.contains(step.entry().key()))
                .sorted(Comparator.comparing(step -> step.entry().key()))
                .toList();
        var changes = new ArrayList<Change>();
        if (expected.stream().allMatch(model::isInHistory)) {
            bookmarks.add(new Bookmark(from.range, drain(from, changes), model.steps.size()));
            changes.sort(Comparator.comparing(Change::key, Arrays::compareUnsigned));
            assertSame(changes, expected);
            longestWatch = Math.max(longestWatch, changes.size());
        } else {
            assertThatThrownBy(() -> drain(from, changes)).isInstanceOf(NoHistoryException.class);
            refusedWatches++;
        }
    }

    /** Polls until there is no change, each time with a new watch, and returns the last cursor. */
    private String drain(Bookmark from, List<Change> changes) {
        String cursor = from.cursor;
        for (boolean more = true; more; ) {
            try (Watch watch = client.ledger().watch(from.range.range(), Watch.Cursor.parse(cursor))) {
                for (int polls = 1 + random.nextInt(3); more && polls > 0; polls--) {
                    more = changes.addAll(store.await(watch.pollAsync(1 + random.nextInt(1000), Duration.ZERO)));
                }
                cursor = watch.cursor().toString();
            }
        }
        return cursor;
    }

    private void prune(String prefix, long time) throws IOException {
        raiseHorizon(prefix, time);
        restartWhileTidying();
    }

    /** Returns once the shards have the horizon, which is before they have dropped the cells. */
    private void raiseHorizon(String prefix, long time) {
        model.raiseHorizon(prefix, time);
        var pruned = client.ledger().pruneAsync(ModelRange.bytes(prefix), ModelClients.instant(time + 1));
        store.scheduler.runDue();
        Range range = ModelRange.prefix(prefix).range();
        assertThat(ModelClients.micros(store.await(client.ledger().horizonAsync(range))))
                .isEqualTo(model.horizonOf(ModelRange.prefix(prefix)));
        pruned.cancel(false);
    }

    private void restartWhileTidying() throws IOException {
        int shard = random.nextInt(shards);
        long cells = store.gauges(shard).pastCells();
        long deadline = store.scheduler.now() + Duration.ofMillis(300).toNanos();
        store.scheduler.runUntil(() -> store.gauges(shard).pastCells() < cells || store.scheduler.now() > deadline);
        if (store.gauges(shard).pastCells() < cells) {
            restart(shard);
        }
    }

    private void restart(int shard) throws IOException {
        if (random.nextBoolean()) {
            store.checkpoint(shard);
        }
        store.restart(shard);
        long cells = store.gauges(shard).pastCells();
        store.scheduler.advance(Duration.ofSeconds(1));
        restartsWhileTidying += store.gauges(shard).pastCells() < cells ? 1 : 0;
    }

    /** With no snapshot open, a change in the history takes two cells, and nothing else takes any. */
    void closeAndPruneAll() {
        for (Picture picture : pictures) {
            store.await(ModelRead.whole(picture.range).ask(picture.snapshot)).check(picture.state, "a snapshot");
            picture.snapshot.close();
        }
        store.scheduler.advance(Duration.ofSeconds(25));
        assertThat(store.total(ShardMetrics.Gauges::snapshots)).isZero();
        assertThat(store.total(ShardMetrics.Gauges::pastCells))
                .isEqualTo(2 * model.steps.stream().filter(model::isInHistory).count());
        long end = pause();
        for (String prefix : KEPT) {
            model.raiseHorizon(prefix, end);
            store.await(client.ledger().pruneAsync(ModelRange.bytes(prefix), ModelClients.instant(end + 1)));
            readAsOf(ModelRead.whole(ModelRange.prefix(prefix)), end);
            readAsOf(ModelRead.whole(ModelRange.prefix(prefix)), end - 1);
        }
        assertThat(store.total(ShardMetrics.Gauges::pastCells)).isZero();
        new ModelRead.Answer(
                        ModelRead.whole(ModelRange.ALL), store.await(client.scanAsync(Range.all(), Integer.MAX_VALUE)))
                .check(model.live, "the end");
    }
}
