package io.tallystick.tests.simulator;

import io.tallystick.tests.ledger.ModelRange;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/** The model of horizons. While a change of them is under way, or if its outcome is unknown, a horizon is known only within bounds. */
final class Retention {
    /** The horizon of a key that is not kept. */
    static final long UNKEPT = Long.MAX_VALUE;

    /** One reason to refuse reads of some keys from before a time. It is put up and taken down over stretches of the journal's ticks. */
    static final class Bar {
        final ModelRange keys;
        final long mayFrom;
        final long leastTime;
        long mostTime;
        long mustFrom = History.NEVER;
        long mustUntil = History.NEVER;
        long mayUntil = History.NEVER;

        /** A watch that had caught up after this tick has nothing to lose by it. */
        long harmlessFrom = History.NEVER;

        private Bar(ModelRange keys, long mayFrom, long time) {
            this.keys = keys;
            this.mayFrom = mayFrom;
            this.leastTime = time;
            this.mostTime = time;
        }
    }

    private final List<Bar> bars = new ArrayList<>();

    Bar add(ModelRange keys, long tick, long time) {
        bars.add(new Bar(keys, tick, time));
        return bars.get(bars.size() - 1);
    }

    /** The earliest that the range's horizon can have been during a call. */
    long least(ModelRange range, long invoked, long answered) {
        return latest(range, bar -> bar.mustFrom < invoked && answered < bar.mustUntil ? bar.leastTime : 0);
    }

    /** The latest that the range's horizon can have been during a call. */
    long most(ModelRange range, long invoked, long answered) {
        return latest(range, bar -> bar.mayFrom < answered && invoked < bar.mayUntil ? bar.mostTime : 0);
    }

    private long latest(ModelRange range, ToLongFunction<Bar> time) {
        return LedgerKeys.keeperOf(range).isEmpty()
                ? UNKEPT
                : bars.stream()
                        .filter(bar -> bar.keys.overlaps(range))
                        .mapToLong(time)
                        .max()
                        .orElseThrow();
    }

    /** Whether a watch may have been refused, if it had been given every change at {@code caughtUp}. */
    boolean mayRefuseWatch(ModelRange range, long caughtUp, long answered) {
        return LedgerKeys.keeperOf(range)
                .map(prefix -> bars.stream()
                        .anyMatch(bar ->
                                bar.keys.overlaps(prefix) && bar.mayFrom < answered && caughtUp < bar.harmlessFrom))
                .orElse(true);
    }
}
