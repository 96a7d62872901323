package io.tallystick.shard;

import java.util.concurrent.TimeUnit;

/**
 * Learns what ending an epoch costs on this machine, and from that says how many cells may be deferred and how long an
 * epoch may run. A reply waits for the rest of its epoch, then a sweep of the deferred cells, then the counter.
 */
final class Pacer {
    /** While a sweep is under way, it gets this many nanoseconds for each that goes to requests. */
    static final int SWEEP_TO_REQUEST_TIME = 4;

    /** The share of the delay that a sweep may take if it runs alone. */
    private static final double SWEEP_SHARE = 0.3;
    /** Room for a sweep that runs slower than the last ones did. */
    private static final double SWEEP_MARGIN = 1.25;
    /** The share of the delay kept for collections, slow syncs and other stalls. */
    private static final double STALL_SHARE = 0.08;

    private static final long ONLINE_SWEEP_NANOS = 100_000;
    private static final long ONLINE_MEMORY_NANOS = TimeUnit.SECONDS.toNanos(2);
    /** The estimate follows about this much sweeping, so one slow pass does not seal half the deferred cells. */
    private static final double MEMORY_WEIGHT = 2e9;

    private final long delayNanos;
    private final long mostWeight;

    // Begins as if one short sweep had been measured, at a cautious pace.
    private double sweptWeight = 2e7;
    private double sweptNanos = 0.5 * sweptWeight;
    private long roundNanos;
    private boolean online;
    private long lastOnlineNanos;

    Pacer(ShardOptions options) {
        delayNanos = options.verifyWithin().toNanos();
        mostWeight = options.deferredBytes();
    }

    void sawOnlineClient(long now) {
        online = true;
        lastOnlineNanos = now;
    }

    /** The weight of cells that may be deferred. */
    long budget(long now) {
        online = online && now - lastOnlineNanos < ONLINE_MEMORY_NANOS;
        double sweepNanos = online ? ONLINE_SWEEP_NANOS : SWEEP_SHARE * delayNanos;
        return Math.min(mostWeight, (long) (sweepNanos / sweptNanos * sweptWeight));
    }

    /** How long after its first reply an epoch must give way to the next. */
    long epochNanos(long deferredWeight) {
        double sweep = deferredWeight * sweptNanos / sweptWeight * (1 + 1.0 / SWEEP_TO_REQUEST_TIME) * SWEEP_MARGIN;
        return (long) (delayNanos * (1 - STALL_SHARE) - sweep) - 2 * roundNanos;
    }

    /** Notes a whole slice of a sweep. */
    void swept(long weight, long nanos) {
        double kept = 1 - weight / MEMORY_WEIGHT;
        sweptWeight = sweptWeight * kept + weight;
        sweptNanos = sweptNanos * kept + nanos;
    }

    /** Notes the time from closing an epoch to its certification. */
    void certified(long nanos) {
        roundNanos += (nanos - roundNanos) / 4;
    }
}
