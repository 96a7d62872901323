package io.tallystick.shard.engine;

import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.jspecify.annotations.Nullable;

/** How one incarnation of a shard is doing, by its host's own account. The shard's thread writes it, and any may read. */
public final class ShardMetrics {
    /** A count of events, and their total duration. */
    public record Timing(long count, long nanos) {
        Timing plus(long more) {
            return new Timing(count + 1, nanos + more);
        }
    }

    /** For each epoch that is not certified yet, when its first reply was given. */
    private final Deque<Long> provisionalSince = new ConcurrentLinkedDeque<>();

    private volatile Timing replies = new Timing(0, 0);
    private volatile Timing epochs = new Timing(0, 0);
    private volatile Gauges gauges = new Gauges(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, false);
    private volatile @Nullable String alarm;
    private volatile boolean stopped;

    /**
     * What is noted after each turn of work.
     *
     * @param unsavedLogBytes what a start would have to replay
     * @param partsInDoubt the prepared parts that their clients did not finish in time, and whose deciders have not answered yet
     */
    public record Gauges(
            long requests,
            int deferredCells,
            long durableLsn,
            long unsyncedLogBytes,
            long unsavedLogBytes,
            long checkpointBytes,
            long memoryBytes,
            int preparedParts,
            int partsInDoubt,
            long decisions,
            int snapshots,
            long pastCells,
            boolean serving) {}

    void note(Gauges latest) {
        gauges = latest;
    }

    void replied(long nanos) {
        replies = replies.plus(nanos);
    }

    void awaited(long now) {
        provisionalSince.add(now);
    }

    void certified(long count, long now) {
        for (long left = count; left > 0 && !provisionalSince.isEmpty(); left--) {
            epochs = epochs.plus(now - provisionalSince.remove());
        }
    }

    void stopped() {
        stopped = true;
        provisionalSince.clear();
    }

    void alarmed(String description) {
        alarm = description;
    }

    public Gauges gauges() {
        return gauges;
    }

    /** From a frame's admission until its requests have run. */
    public Timing replies() {
        return replies;
    }

    /** From an epoch's first reply until it is certified. */
    public Timing epochs() {
        return epochs;
    }

    /** The age of the oldest reply that is not final, by the clock that the shard was given. */
    public long lagNanos(long now) {
        Long oldest = provisionalSince.peek();
        return oldest == null ? 0 : Math.max(0, now - oldest);
    }

    public boolean isServing() {
        return gauges.serving && !stopped;
    }

    public Optional<String> alarm() {
        return Optional.ofNullable(alarm);
    }
}
