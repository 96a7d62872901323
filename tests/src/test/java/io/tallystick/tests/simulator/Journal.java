package io.tallystick.tests.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Change;
import io.tallystick.client.Version;
import io.tallystick.tests.ledger.ModelClients;
import io.tallystick.tests.ledger.ModelEntry;
import io.tallystick.tests.ledger.ModelRange;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/**
 * The model of the ledger, which keeps every version. It takes from the store only which writes lasted, and their times and versions.
 * It checks those against what the writers were told, and works out the rest by replaying the writes as they were asked for.
 */
final class Journal {
    /** A lone write or a transaction. Each value that it puts starts with its number. */
    static final class Write {
        final int number;
        final String client;
        final long invoked;

        /** A null value deletes its key. */
        final Map<String, String> values = new TreeMap<>();

        long answered = History.NEVER;
        boolean acrossShards;
        long leastTime;
        long mostTime = Long.MAX_VALUE;

        /** The version that its client was told, if any. */
        Version told;

        /** Whether its client knows for good that it wrote. */
        BooleanSupplier succeeded = () -> false;

        /** Whether its client knows for good that it changed nothing. */
        BooleanSupplier failed = () -> false;

        /** One of its changes, once it is known to have lasted. */
        Change lasted;

        private Write(int number, String client, long invoked) {
            this.number = number;
            this.client = client;
            this.invoked = invoked;
        }

        long time() {
            return ModelClients.micros(lasted.time());
        }

        @Override
        public String toString() {
            return "write " + number + " of "
                    + values.keySet().stream().map(ModelRange::show).toList() + " [" + invoked + ", " + answered + "]";
        }
    }

    /** One change of one key. */
    record Step(ModelEntry entry, long time, String client, String transaction) {
        static Step of(Change change) {
            return new Step(
                    ModelEntry.of(change), ModelClients.micros(change.time()), change.client(), change.transaction());
        }
    }

    final List<String> keys;

    private final List<Write> writes = new ArrayList<>();
    private final Map<String, Write> loneDeletes = new HashMap<>();
    private final Map<String, TreeMap<Long, Change>> archive = new TreeMap<>();
    private final Map<String, Write> byTransaction = new HashMap<>();
    private final Map<String, List<Step>> steps = new TreeMap<>();
    private long ticks;

    Journal(List<String> keys) {
        this.keys = keys;
        keys.forEach(key -> steps.put(key, new ArrayList<>()));
        keys.forEach(key -> archive.put(key, new TreeMap<>()));
    }

    long tick() {
        return ++ticks;
    }

    Write begin(String client) {
        writes.add(new Write(writes.size(), client, tick()));
        return writes.get(writes.size() - 1);
    }

    /** A key may have one delete that is not in a transaction, since nothing would tell two of them apart. */
    boolean claimLoneDelete(String key, Write write) {
        return loneDeletes.putIfAbsent(key, write) == null;
    }

    /** Notes a final change of a key that is always kept. Each must be noted before it is pruned. */
    void archive(Change change) {
        Step step = Step.of(change);
        Change known = archive.get(step.entry.key()).putIfAbsent(step.time, change);
        assertThat(step).as("a change that was read again").isEqualTo(known == null ? step : Step.of(known));
    }

    /** Makes the model, once every change has been archived. */
    void replay() {
        List<Change> changes = archive.values().stream()
                .flatMap(each -> each.values().stream())
                .toList();
        changes.stream().filter(change -> change.entry().isPresent()).forEach(this::attribute);
        changes.stream()
                .filter(change -> !byTransaction.containsKey(change.transaction()))
                .forEach(this::attribute);
        for (Write write : writes) {
            require(
                    write.lasted != null || !write.succeeded.getAsBoolean(),
                    "a final write is not in the history",
                    write);
        }
        lasting().stream().sorted(Comparator.comparingLong(Write::time)).forEach(this::apply);
        keys.stream()
                .filter(LedgerKeys::isAlwaysKept)
                .forEach(key -> assertThat(
                                archive.get(key).values().stream().map(Step::of).toList())
                        .as("the whole history of %s", ModelRange.show(key))
                        .isEqualTo(steps.get(key)));
    }

    private void attribute(Change change) {
        ModelEntry entry = ModelEntry.of(change);
        Write write = entry.value() == null
                ? loneDeletes.get(entry.key())
                : writes.stream()
                        .filter(each -> entry.value().equals(each.values.get(entry.key())))
                        .findFirst()
                        .orElse(null);
        require(write != null, "nobody made this change", entry);
        require(
                write.lasted == null || write.lasted.transaction().equals(change.transaction()),
                "a write was applied twice",
                write);
        require(
                byTransaction.getOrDefault(change.transaction(), write).equals(write),
                "two writes share a name",
                write);
        write.lasted = change;
        byTransaction.put(change.transaction(), write);
    }

    private void apply(Write write) {
        long time = write.time();
        require(!write.failed.getAsBoolean(), "a write that failed was applied", write);
        require(write.leastTime <= time && time <= write.mostTime, "a write has a time that no clock gave", write);
        require(
                !write.succeeded.getAsBoolean() || write.told == null || write.told.equals(write.lasted.version()),
                "a write has another version than its client was told",
                write);
        write.values.forEach((key, value) -> {
            List<Step> earlier = steps.get(key);
            if (value == null && heldAfter(key, earlier.size()) == null) {
                return;
            }
            require(
                    earlier.isEmpty() || !key.startsWith(LedgerKeys.APPEND_ONLY),
                    "an append-only key was changed",
                    write);
            require(
                    earlier.stream().allMatch(step -> step.time < time && writeOf(step).invoked < write.answered),
                    "a key's times are not in the order of its writes",
                    write);
            earlier.add(new Step(
                    new ModelEntry(key, value, write.lasted.version()),
                    time,
                    write.client,
                    write.lasted.transaction()));
        });
    }

    // The rest is for after the replay.

    List<Write> lasting() {
        return writes.stream().filter(write -> write.lasted != null).toList();
    }

    /** Oldest first. */
    List<Step> stepsOf(String key) {
        return steps.get(key);
    }

    Write writeOf(Step step) {
        return byTransaction.get(step.transaction);
    }

    /** How many changes the key has up to the last one whose write is like this. */
    int countThrough(String key, Predicate<Write> like) {
        List<Step> all = steps.get(key);
        int count = all.size();
        while (count > 0 && !like.test(writeOf(all.get(count - 1)))) {
            count--;
        }
        return count;
    }

    /** What a get would find after so many changes of the key, or null. */
    ModelEntry heldAfter(String key, int count) {
        return count == 0 ? null : steps.get(key).get(count - 1).entry.found();
    }

    NavigableMap<String, ModelEntry> stateAt(long time) {
        var state = new TreeMap<String, ModelEntry>();
        keys.forEach(key ->
                state.compute(key, (same, none) -> heldAfter(key, countThrough(key, write -> write.time() <= time))));
        return state;
    }

    static void require(boolean holds, String otherwise, Object evidence) {
        if (!holds) {
            throw new AssertionError("the ledger differs from its model, for " + otherwise + ": " + evidence);
        }
    }
}
