package io.tallystick.tests.simulator;

import io.tallystick.client.Result;
import io.tallystick.tests.simulator.Coverage.Count;
import io.tallystick.tests.support.Scheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.LongSupplier;

/** What the ledger's users share in one run. Their answers are checked at its end, when the model knows which writes lasted. */
final class LedgerRun {
    /** How far writes can push a shard's clock past every client's, at a microsecond each. */
    private static final long DRIFT_MICROS = 10_000;

    final Scheduler scheduler;
    final Random random;
    final Journal journal;
    final Retention retention = new Retention();
    final Coverage coverage = new Coverage();

    /** Counts the crashes or the elections so far. */
    final LongSupplier upheavals;

    private final long mostSkewMicros;
    private final List<Long> notableTimes = new ArrayList<>();
    private final List<Runnable> checks = new ArrayList<>();

    LedgerRun(Scheduler scheduler, Random random, LongSupplier upheavals) {
        this.scheduler = scheduler;
        this.random = random;
        this.upheavals = upheavals;
        // The largest keys make a run much slower, so only some runs have them.
        journal = new Journal(LedgerKeys.withWitnesses(random.nextInt(4) == 0));
        mostSkewMicros = List.of(1000, 100_000, 20_000_000).get(random.nextInt(3));
        note(scheduler.timeOfDay());
    }

    long anySkew() {
        return random.nextLong(-mostSkewMicros, mostSkewMicros + 1);
    }

    /** No shard's clock can be past this. */
    long latestClock() {
        return scheduler.timeOfDay() + mostSkewMicros + DRIFT_MICROS;
    }

    /** Notes the time of a change or a horizon. */
    void note(long time) {
        notableTimes.remove(Long.valueOf(time));
        notableTimes.add(time);
    }

    /** A time at or next to a noted one, and mostly to one that was noted lately. */
    long anyNotableTime() {
        int back = random.nextInt(1 + random.nextInt(notableTimes.size()));
        return notableTimes.get(notableTimes.size() - 1 - back) + random.nextInt(3) - 1;
    }

    void atEnd(Runnable check) {
        checks.add(check);
    }

    void atEndIfFinal(Result<?> result, Runnable check) {
        atEnd(() -> {
            if (result.isFinal()) {
                check.run();
            }
        });
    }

    void count(Count count, boolean happened) {
        coverage.add(count, happened ? 1 : 0);
    }

    void check() {
        journal.replay();
        checks.forEach(Runnable::run);
    }
}
