package io.tallystick.tests.simulator;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;

/**
 * What traders did, and a check that it was strictly serializable. A key's value lists the trades that have written it, in
 * order, so the store itself tells which trades lasted and what each must come before. The history is strictly serializable if
 * those constraints and the order of real time have no cycle.
 */
final class Trades {
    /** A transaction, or a plain read. */
    static final class Trade {
        final String name;
        final long invoked;

        /** The value that it saw or compared for each key, which is empty for an absent key. */
        final Map<String, String> read = new TreeMap<>();

        /** The keys to which it adds its name. */
        final Set<String> written = new TreeSet<>();

        long answered = History.NEVER;

        /** Whether its client knows for good that it succeeded. */
        BooleanSupplier succeeded = () -> false;

        /** Whether its client knows for good that it changed nothing. */
        BooleanSupplier failed = () -> false;

        private Trade(String name, long invoked) {
            this.name = name;
            this.invoked = invoked;
        }

        @Override
        public String toString() {
            return name + " read " + read + " wrote " + written + " [" + invoked + ", " + answered + "]";
        }
    }

    private final List<Trade> trades = new ArrayList<>();
    private long time;

    long tick() {
        return ++time;
    }

    Trade begin() {
        trades.add(new Trade(trades.size() + ",", tick()));
        return trades.get(trades.size() - 1);
    }

    /** Returns the trades that have a place in the history. {@code last} is what the keys hold in the end. */
    List<Trade> check(Map<String, String> last) {
        var byName = new HashMap<String, Trade>();
        trades.forEach(trade -> byName.put(trade.name, trade));
        var writers = new HashMap<String, List<Trade>>();
        last.forEach((key, value) ->
                writers.put(key, namesIn(value).stream().map(byName::get).toList()));
        writers.forEach((key, list) -> require(
                list.stream().allMatch(trade -> trade != null && trade.written.contains(key))
                        && new HashSet<>(list).size() == list.size(),
                "a write was invented or applied twice",
                key + "=" + last.get(key)));
        List<Trade> placed =
                trades.stream().filter(trade -> hasPlace(trade, writers)).toList();

        var later = new HashMap<Trade, Set<Trade>>();
        placed.forEach(trade -> later.put(trade, new HashSet<>()));
        for (Trade trade : placed) {
            trade.read.forEach((key, value) -> {
                require(
                        last.getOrDefault(key, "").startsWith(value) && (value.isEmpty() || value.endsWith(",")),
                        "a value that never was",
                        trade);
                List<Trade> order = writers.getOrDefault(key, List.of());
                int seen = namesIn(value).size();
                require(!trade.written.contains(key) || order.indexOf(trade) == seen, "a lost update", trade);
                order.subList(0, seen).forEach(writer -> later.get(writer).add(trade));
                order.subList(seen, order.size()).stream()
                        .filter(writer -> writer != trade)
                        .forEach(later.get(trade)::add);
            });
            placed.stream().filter(other -> trade.answered < other.invoked).forEach(later.get(trade)::add);
        }
        requireNoCycle(later);
        return placed;
    }

    private static List<String> namesIn(String value) {
        return value.isEmpty() ? List.of() : List.of(value.split("(?<=,)"));
    }

    private static boolean hasPlace(Trade trade, Map<String, List<Trade>> writers) {
        long applied = trade.written.stream()
                .filter(key -> writers.getOrDefault(key, List.of()).contains(trade))
                .count();
        require(applied == 0 || applied == trade.written.size(), "a trade is half applied", trade);
        require(
                applied == trade.written.size() || !trade.succeeded.getAsBoolean(),
                "a trade that succeeded is lost",
                trade);
        require(applied == 0 || !trade.failed.getAsBoolean(), "a trade that failed was applied", trade);
        return applied > 0 || trade.succeeded.getAsBoolean();
    }

    private static void requireNoCycle(Map<Trade, Set<Trade>> later) {
        var earlier = new HashMap<Trade, Integer>();
        later.values().forEach(followers -> followers.forEach(follower -> earlier.merge(follower, 1, Integer::sum)));
        var free = new ArrayDeque<>(later.keySet().stream()
                .filter(trade -> !earlier.containsKey(trade))
                .toList());
        while (!free.isEmpty()) {
            for (Trade follower : later.get(free.remove())) {
                if (earlier.compute(follower, (same, count) -> count == 1 ? null : count - 1) == null) {
                    free.add(follower);
                }
            }
        }
        require(earlier.isEmpty(), "there is a cycle among", earlier.keySet());
    }

    private static void require(boolean holds, String otherwise, Object evidence) {
        if (!holds) {
            throw new AssertionError("not strictly serializable, for " + otherwise + ": " + evidence);
        }
    }
}
