package io.tallystick.shard.engine;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * Learns what ending an epoch costs on this machine, and from that says how many cells may be deferred and how long an
 * epoch may run. A reply waits for the rest of its epoch, then a sweep of the deferred cells, then the counter.
 */
final class Pacer {
    /**
     * The share of the delay that the verifier may spend on one sweep. More would fit, but a longer sweep also shortens
     * the epoch, and under skewed load that costs more than the extra cells save.
     */
    private static final double SWEEP_SHARE = 0.15;
    /** A sweep is spread over this many times what it costs, so that requests flow beside it. */
    private static final double SWEEP_STRETCH = 1.6;
    /** The share of the delay kept for collections, slow syncs and other stalls. */
    private static final double STALL_SHARE = 0.12;

    private static final long ONLINE_SWEEP_NANOS = 100_000;

    /** An online client's epochs may hold too few requests to repay even that, so a sweep gets this much for each. */
    private static final long ONLINE_SWEEP_NANOS_FOR_A_REQUEST = 100;

    private static final long ONLINE_MEMORY_NANOS = TimeUnit.SECONDS.toNanos(2);
    private static final long LONGEST_TURN_NANOS = 2_000_000;

    /** Making a result final takes several answers of the verifier, and each may wait for a turn to end. */
    private static final int TURNS_IN_A_DELAY = 50;

    /** However slow the machine has lately become, a sweep may take no more than this share. */
    private static final double MAX_SWEEP_SHARE = 0.27;

    /** A moving average of the verifier's time per unit of weight swept. */
    private static final class Cost {
        private final double memoryNanos;
        // Begins as if one short sweep had been measured, at a cautious pace.
        private double weight = 2e7;
        private double nanos = 2e7;
        volatile double nanosPerWeight = 1;

        Cost(Duration memory) {
            memoryNanos = (double) memory.toNanos();
        }

        void add(long moreWeight, long moreNanos) {
            double kept = Math.exp(-moreNanos / memoryNanos);
            weight = weight * kept + moreWeight;
            nanos = nanos * kept + moreNanos;
            nanosPerWeight = nanos / weight;
        }
    }

    private long delayNanos;
    private final long maxWeight;
    /** The short-term cost. It sets the sweep's schedule, which must follow a machine that slows down. */
    private final Cost recent = new Cost(Duration.ofMillis(500));
    /** The long-term cost. It sets the budget, which must not follow noise: each swing would pack cells only to load them again. */
    private final Cost usual = new Cost(Duration.ofSeconds(10));

    private long roundNanos;
    private double requestsInAnEpoch;
    private long requestsSoFar;
    private boolean online;
    private long lastOnlineNanos;

    Pacer(ShardOptions options) {
        delayNanos = options.verifyWithin().toNanos();
        maxWeight = options.deferredBytes();
    }

    void setDelay(Duration delay) {
        delayNanos = delay.toNanos();
    }

    void sawOnlineClient(long now) {
        online = true;
        lastOnlineNanos = now;
    }

    /** The weight of cells that may be deferred. */
    long budget(long now) {
        online = online && now - lastOnlineNanos < ONLINE_MEMORY_NANOS;
        double weight =
                Math.min(SWEEP_SHARE / usual.nanosPerWeight, MAX_SWEEP_SHARE / recent.nanosPerWeight) * delayNanos;
        double onlineNanos = Math.min(ONLINE_SWEEP_NANOS, ONLINE_SWEEP_NANOS_FOR_A_REQUEST * requestsInAnEpoch);
        return Math.min(maxWeight, (long) (online ? Math.min(weight, onlineNanos / usual.nanosPerWeight) : weight));
    }

    /** Notes that an epoch has ended, and how many requests the shard has served in all. */
    void endedEpoch(long requests) {
        requestsInAnEpoch += (requests - requestsSoFar - requestsInAnEpoch) / 64;
        requestsSoFar = requests;
    }

    /** How long one turn of serving may keep the shard from its other work. */
    long turnNanos() {
        return Math.min(LONGEST_TURN_NANOS, delayNanos / TURNS_IN_A_DELAY);
    }

    /** How long a sweep should be spread over. */
    long sweepNanos(long deferredWeight) {
        return (long) (deferredWeight * recent.nanosPerWeight * SWEEP_STRETCH);
    }

    /** How long after its first reply an epoch must give way to the next. */
    long epochNanos(long deferredWeight) {
        return (long) (delayNanos * (1 - STALL_SHARE)) - sweepNanos(deferredWeight) - 2 * roundNanos;
    }

    /** Notes what the verifier spent on one slice of a sweep. It is called from the verifier's thread. */
    synchronized void swept(long weight, long nanos) {
        recent.add(weight, nanos);
        usual.add(weight, nanos);
    }

    /** Notes the time from closing an epoch to its certification. */
    void certified(long nanos) {
        roundNanos += (nanos - roundNanos) / 4;
    }
}
