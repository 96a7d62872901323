package io.tallystick.client;

import io.tallystick.protocol.Era;
import io.tallystick.protocol.Lineage;
import io.tallystick.protocol.Position;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.channel.Welcome;
import io.tallystick.protocol.cluster.Topology;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Tracks one shard's results that are not final yet, and the highest position that is known to be final. */
final class FinalityTracker {
    /** A group of results that either all become final or all fail to. */
    static final class Pending {
        final CompletableFuture<Void> future = new CompletableFuture<>();
        /** Completes after every stage that depends on {@link #future}, such as the finality of a scan in parts. */
        private final CompletableFuture<Void> settled = new CompletableFuture<>();

        /** Each is told the failure, or null, just after {@link #future} completes. A stage for each would cost more. */
        final List<Consumer<@Nullable TallystickException>> waiters = new ArrayList<>();

        private final long epoch;
        private final boolean logged;
        private long lsn;

        /** Whether a caller was given one of these results before it was final. */
        boolean delivered;

        private Pending(long epoch, boolean logged) {
            this.epoch = epoch;
            this.logged = logged;
        }

        private void fail(TallystickException failure) {
            future.completeExceptionally(failure);
            settle(failure);
        }

        private void settle(@Nullable TallystickException failure) {
            waiters.forEach(waiter -> waiter.accept(failure));
            waiters.clear();
            settled.complete(null);
        }
    }

    private final int shard;
    private final KnownGenerations generations;

    /** The pending groups, in the order of their epochs. All come from the incarnation of {@link #era}. */
    private final ArrayDeque<Pending> queue = new ArrayDeque<>();

    private @Nullable Pending lastLogged;
    private @Nullable Pending lastUnlogged;
    private long era;
    private String generationHash;
    private volatile HistoryPosition highestFinal;
    private @Nullable TallystickException loss;

    /** The tracker of the client's other channel to this shard, if it has one. */
    private volatile @Nullable FinalityTracker other;

    /** {@code seen} is {@link HistoryPosition#NOTHING}, or is from the topology's generation or a later one. */
    FinalityTracker(int shard, Topology topology, HistoryPosition seen, KnownGenerations generations) {
        this.shard = shard;
        this.generations = generations;
        this.highestFinal = seen;
        this.era = Math.max(seen.position().era(), Era.of(topology.generation(), 0));
        this.generationHash = seen.generationHash();
    }

    long era() {
        return era;
    }

    /** Thread-safe. */
    HistoryPosition highestFinal() {
        return highestFinal;
    }

    void pairWith(FinalityTracker second) {
        other = second;
        second.other = this;
    }

    /** What the other channel knows to be final. Thread-safe. */
    HistoryPosition highestFinalElsewhere() {
        FinalityTracker paired = other;
        return paired == null ? HistoryPosition.NOTHING : paired.highestFinal;
    }

    int size() {
        return queue.size();
    }

    boolean isEmpty() {
        return queue.isEmpty();
    }

    /**
     * Why a result that a caller was given will never be final, or null. It is never cleared, because with several
     * threads on one client, the first thread to verify would otherwise consume a failure that concerns another.
     */
    @Nullable
    TallystickException loss() {
        return loss;
    }

    /** Completes after every result so far has become final or has failed to. */
    CompletableFuture<Void> allSettled() {
        return queue.isEmpty() ? CompletableFuture.allOf() : queue.getLast().settled;
    }

    Pending add(long epoch, long lsn, boolean logged) {
        Pending pending = logged ? lastLogged : lastUnlogged;
        // A crash can keep one record and lose the next, so logged results share a group only within a record.
        if (pending == null || pending.future.isDone() || pending.epoch != epoch || (logged && pending.lsn != lsn)) {
            pending = new Pending(epoch, logged);
            queue.add(pending);
            if (logged) {
                lastLogged = pending;
            } else {
                lastUnlogged = pending;
            }
        }
        pending.lsn = lsn;
        return pending;
    }

    void certified(long epoch) {
        while (!queue.isEmpty() && queue.getFirst().epoch <= epoch) {
            markFinal(queue.remove());
        }
    }

    /** Whether the history still has everything that this client knows to be final. */
    boolean isContainedIn(Lineage lineage) {
        return highestFinal.isIn(lineage);
    }

    /** Whether the verifier runs in a twin: another generation with the same number as the one that the client uses. */
    boolean isTwin(Welcome welcome) {
        return generations.hasTwinOf(welcome);
    }

    /** Settles pending results against a new channel's lineage. Returns false if its verifier has been replaced. */
    boolean connected(Welcome welcome) {
        Lineage lineage = welcome.lineage();
        long newEra = lineage.end().era();
        // Stops an old incarnation's epochs from certifying the results of a newer one.
        if (newEra < era) {
            return false;
        }
        // A verifier opens no channel before all that it replayed is certified, so what its lineage holds is final.
        while (newEra > era && !queue.isEmpty()) {
            Pending pending = queue.remove();
            if (pending.logged && at(pending.lsn).isIn(lineage)) {
                markFinal(pending);
            } else {
                loseByRestart(pending);
            }
        }
        era = newEra;
        generations.add(welcome);
        generationHash = Bytes.hex(welcome.topologyHash());
        return true;
    }

    private HistoryPosition at(long lsn) {
        return new HistoryPosition(new Position(era, lsn), generationHash);
    }

    /** Fails the pending results, because the client has no way left to learn whether they became final. */
    void abandon(TallystickException failure) {
        if ((loss == null || failure instanceof IntegrityViolationException)
                && queue.stream().anyMatch(pending -> pending.delivered)) {
            loss = failure;
        }
        failAll(failure);
    }

    void failAll(TallystickException failure) {
        while (!queue.isEmpty()) {
            queue.remove().fail(failure);
        }
    }

    private void markFinal(Pending pending) {
        highestFinal = highestFinal.max(at(pending.lsn));
        pending.future.complete(null);
        pending.settle(null);
    }

    private void loseByRestart(Pending pending) {
        String what = pending.logged
                ? " restarted without a write that it had acknowledged; make the write again"
                : " restarted before a result that changed nothing was final; ask again";
        var failure = new UnconfirmedException("shard " + shard + what, pending.logged);
        if (pending.delivered && (loss == null || (pending.logged && loss instanceof UnconfirmedException))) {
            loss = failure;
        }
        pending.fail(failure);
    }
}
