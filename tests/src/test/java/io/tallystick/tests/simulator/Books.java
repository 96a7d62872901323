package io.tallystick.tests.simulator;

import static io.tallystick.tests.support.TestCluster.bytes;

import io.tallystick.client.Entry;
import io.tallystick.client.Result;
import io.tallystick.client.Version;
import io.tallystick.tests.simulator.Claim.Row;
import io.tallystick.tests.simulator.Coverage.Count;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;

/**
 * What tellers were shown and ordered, and a check that an honest store could have led to the same. Each order also puts
 * a key of its own into a journal, so the store itself tells which orders lasted, and by their versions in what sequence.
 * The check runs those on a sorted map. It knows nothing of the host, of its lies, or of how the client guards a write.
 */
final class Books {
    private static final String JOURNAL = "c{bank}journal/";

    private record Read(Claim claim, long invoked, long answered, BooleanSupplier isFinal) {
        boolean shows(String key, Row row) {
            return claim instanceof Claim.Contents shown
                    && row.equals(shown.rows().get(key));
        }
    }

    /** A call that has its place in the one true history: it saw, or made, the state with this index. */
    private record Placed(long answered, int state) {}

    private final Map<String, Order> orders = new LinkedHashMap<>();
    private final List<Read> reads = new ArrayList<>();
    private final List<String> trespasses = new ArrayList<>();
    private final boolean encrypted;
    private long time;

    Books(boolean encrypted) {
        this.encrypted = encrypted;
    }

    long tick() {
        return ++time;
    }

    /** Call this just before the order is sent. */
    void enter(Order order) {
        String key = JOURNAL + orders.size();
        order.transaction.put(bytes(key), new byte[0]);
        order.invoked = tick();
        orders.put(key, order);
    }

    void shown(Claim claim, long invoked, Result<?> result) {
        reads.add(new Read(claim, invoked, tick(), result::isFinal));
    }

    /** Notes something that no result may do, final or not. The check reports it after any lasting harm that it did. */
    void trespassed(String how) {
        trespasses.add(how);
    }

    /** {@code audited} is all that the bank holds in the end, by a final scan. */
    Coverage check(List<Entry> audited) {
        var rows = new TreeMap<String, Row>();
        var lasting = new TreeMap<Version, Order>(Comparator.comparingLong(History::number));
        for (Entry entry : audited) {
            String key = Span.text(entry.key());
            if (orders.containsKey(key)) {
                require(lasting.put(entry.version(), orders.get(key)) == null, "a version was used twice", entry);
            } else {
                rows.put(key, Row.of(entry));
            }
        }
        List<SortedMap<String, Row>> states = replay(lasting);
        require(trespasses.isEmpty(), "a result is out of bounds", trespasses);
        orders.values().forEach(order -> checkAnswer(order, lasting));
        SortedMap<String, Row> last = states.get(states.size() - 1);
        require(rows.equals(last), "the store is not what its writes made", List.of(rows, last));
        List<Read> finalReads = reads.stream()
                .filter(read -> read.isFinal.getAsBoolean())
                .map(this::allowingForAnotherCiphertext)
                .sorted(Comparator.comparingLong(Read::invoked))
                .toList();
        checkRealTime(List.copyOf(lasting.values()), finalReads, states);
        long misled = orders.values().stream()
                .filter(order -> order.premises.stream()
                        .anyMatch(premise -> states.stream().noneMatch(premise::holdsIn)))
                .count();
        return new Coverage()
                .add(Count.LASTING_ORDERS, lasting.size())
                .add(Count.FINAL_READS, finalReads.size())
                .add(Count.MISLED_ORDERS, misled);
    }

    /**
     * A value that was put twice has two ciphertexts, and a host can show the wrong one. A compare then fails for that lie,
     * though the plaintext and the version were true, so all that is known is that the compares before it held.
     */
    private Read allowingForAnotherCiphertext(Read read) {
        if (encrypted
                && read.claim instanceof Claim.FirstToFail failure
                && failure.compares().get(failure.index()) instanceof Claim.Contents failed
                && failed.rows().entrySet().stream()
                        .anyMatch(row -> mayHaveBeenSwapped(row.getKey(), row.getValue()))) {
            var before = new Claim.FirstToFail(failure.compares().subList(0, failure.index()), failure.index());
            return new Read(before, read.invoked, read.answered, read.isFinal);
        }
        return read;
    }

    private boolean mayHaveBeenSwapped(String key, Row row) {
        long puts = orders.values().stream()
                .filter(order -> row.value().equals(order.effects.get(key)))
                .count();
        return puts > 1 && reads.stream().anyMatch(read -> !read.isFinal.getAsBoolean() && read.shows(key, row));
    }

    /** Returns the empty state, and then the state after each order. */
    private static List<SortedMap<String, Row>> replay(NavigableMap<Version, Order> lasting) {
        var states = new ArrayList<SortedMap<String, Row>>(List.of(new TreeMap<>()));
        lasting.forEach((version, order) -> {
            var state = new TreeMap<>(states.get(states.size() - 1));
            for (Claim premise : order.premises) {
                boolean held = premise.holdsIn(state);
                require(held, "a lasting write rests on a false read", List.of(premise, order, state));
            }
            order.effects.forEach((key, value) -> {
                require(order.scope.contains(key), "a lasting write was led astray", List.of(key, order.scope, order));
                state.compute(key, (same, old) -> value == null ? null : new Row(value, version));
            });
            states.add(state);
        });
        return states;
    }

    private static void checkAnswer(Order order, NavigableMap<Version, Order> lasting) {
        if (order.result == null) {
            return;
        }
        Optional<Version> version = order.result.value().version();
        if (lasting.containsValue(order)) {
            require(!order.reportedLost, "a write that was reported lost has lasted", order);
            require(version.map(lasting::get).equals(Optional.of(order)), "a write is not as answered", order);
        } else {
            require(version.isEmpty() || !order.result.isFinal(), "a final write is lost", order);
        }
    }

    /** Gives each read the earliest state that it could have seen, which leaves the most room for those after it. */
    private static void checkRealTime(List<Order> writes, List<Read> finalReads, List<SortedMap<String, Row>> states) {
        var placed = new ArrayList<Placed>();
        writes.forEach(write -> placed.add(new Placed(write.answered, placed.size() + 1)));
        for (Read read : finalReads) {
            int state = reachedBefore(read.invoked, placed);
            for (; !read.claim.holdsIn(states.get(state)); state++) {
                boolean hasLaterState = state < writes.size() && writes.get(state).invoked < read.answered;
                require(hasLaterState, "a final result was not true during its call", read);
            }
            placed.add(new Placed(read.answered, state));
        }
        for (int i = 0; i < writes.size(); i++) {
            require(reachedBefore(writes.get(i).invoked, placed) <= i, "a write went back in time", writes.get(i));
        }
    }

    private static int reachedBefore(long time, List<Placed> placed) {
        return placed.stream()
                .filter(call -> call.answered < time)
                .mapToInt(Placed::state)
                .max()
                .orElse(0);
    }

    private static void require(boolean holds, String otherwise, Object evidence) {
        if (!holds) {
            throw new AssertionError(otherwise + ": " + evidence);
        }
    }
}
