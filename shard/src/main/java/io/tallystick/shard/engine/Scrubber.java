package io.tallystick.shard.engine;

import io.tallystick.shard.store.Upkeep;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Has the verifier check a few pages each second, so that damage is found even where nobody reads. A turn is bounded in
 * pages, bytes and time. One large page can exceed the bounds on bytes and time, and later turns are then skipped.
 */
final class Scrubber {
    /** At this pace a scrub of ten million small records takes about an hour and a half. */
    private static final int TURN_PAGES = 128;

    private static final long TURN_BYTES = 512 << 10;
    private static final long TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    /** A process that was suspended in the middle of a turn must not give up scrubbing for hours. */
    private static final int MAX_TURNS_SKIPPED = 30;

    private final Upkeep upkeep;
    private final LongSupplier clock;
    private long turnsToSkip;

    Scrubber(Upkeep upkeep, LongSupplier clock) {
        this.upkeep = upkeep;
        this.clock = clock;
    }

    /** The shard calls it once a second. */
    void takeTurn() {
        if (turnsToSkip > 0) {
            turnsToSkip--;
            return;
        }
        long start = clock.getAsLong();
        int pages = 0;
        long bytes = 0;
        long nanos;
        do {
            bytes += upkeep.scrubPage();
            nanos = clock.getAsLong() - start;
        } while (++pages < TURN_PAGES && bytes < TURN_BYTES && nanos < TURN_NANOS && upkeep.isScrubUnderWay());
        long turnsSpent = Math.max(bytes / TURN_BYTES, nanos / TURN_NANOS);
        turnsToSkip = Math.min(turnsSpent - 1, MAX_TURNS_SKIPPED);
        upkeep.readAheadOfScrub(TURN_PAGES, TURN_BYTES);
    }
}
