package io.tallystick.recovery.replica;

import static java.util.Objects.requireNonNull;

import io.tallystick.protocol.Position;
import io.tallystick.recovery.counter.Standing;
import io.tallystick.shard.ShardUnavailableException;
import io.tallystick.shard.checkpoint.CheckpointSource;
import io.tallystick.shard.engine.Follower;
import io.tallystick.shard.engine.Shard;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One verifier's time at a replica: it follows, and if the group elects this member it is promoted and leads. It ends
 * by throwing, and the replica then loads its checkpoint into another.
 */
final class Tenure {
    /** This replica's copy of the log lacks a record that is final. */
    static final class LeftBehindException extends RuntimeException {
        LeftBehindException(Position certified) {
            super("its copy of the log does not lead to record " + certified + ", which is final");
        }
    }

    /** The longest that an election or the counter goes unnoticed. */
    static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private static final long TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    final Shard shard;

    private final int number;
    private final Surroundings around;
    private final Group group;
    private final Surroundings.Lease lease;
    private final GroupLog log;

    private @Nullable Follower follower;
    private @Nullable Trail trail;
    private @Nullable Promotion promotion;
    private long leadingTerm;
    private long promoteAt;

    private @Nullable CompletableFuture<Standing> survey;
    private long surveyAt;
    /** The last entry that the checkpoint being written is known to cover. */
    private volatile long boundary = -1;

    Tenure(int number, Surroundings around) {
        this.number = number;
        this.around = around;
        this.group = around.group();
        this.log = new GroupLog(group, around.wake(), this::noteBoundary);
        this.lease =
                around.shards().open(log, new ReleasingCheckpoints(around.directory(), () -> group.release(boundary)));
        this.shard = lease.shard();
        this.surveyAt = around.now();
        this.promoteAt = around.now();
    }

    /** Loads a checkpoint that covers at least the entries up to {@code index}. */
    void load(CheckpointSource checkpoint, long index, Detours detours) {
        follower = shard.follow(around.cluster(), checkpoint);
        trail = new Trail(group, index, follower, detours);
    }

    private void noteBoundary() {
        boundary = isLeading() ? log.index() : requireNonNull(trail).acceptedIndex();
    }

    boolean isLeading() {
        return leadingTerm != 0;
    }

    /** How many committed entries it has yet to go through. */
    long backlog() {
        return isLeading()
                ? 0
                : Math.max(0, group.committed() - requireNonNull(trail).index());
    }

    /** The era of the last record that it replayed. */
    long replayedEra() {
        return requireNonNull(trail).end().era();
    }

    /** The record that the verifier was replaying, if it was. */
    Optional<Place> replaying() {
        return trail == null ? Optional.empty() : trail.firstUnaccepted();
    }

    /** Returns as {@link Shard#poll} does. */
    long poll() throws IOException {
        boolean worked;
        if (!isLeading()) {
            worked = follow(requireNonNull(follower), requireNonNull(trail));
        } else if (group.leadingTerm() == leadingTerm) {
            worked = log.advance();
        } else {
            throw new ShardUnavailableException("it no longer leads");
        }
        long idle = shard.poll();
        worked |= isLeading() && log.advance();
        return worked ? 0 : Math.min(idle, TICK_NANOS);
    }

    private boolean follow(Follower replaying, Trail entries) throws IOException {
        boolean worked = advancePromotion(replaying);
        // Replay waits for a promise that is on its way, so that the verifier need not look far back for its position.
        long last = promotion == null ? group.committed() : promotion.barrier();
        for (long start = around.now(); entries.index() < last && around.now() - start < TURN_NANOS; worked = true) {
            entries.advance();
        }
        if (promotion != null && last >= 0 && entries.index() >= last) {
            log.startAfter(last);
            replaying.lead();
            leadingTerm = promotion.term;
            return true;
        }
        consultCounter(replaying, entries);
        return worked;
    }

    private boolean advancePromotion(Follower replaying) {
        long term = group.leadingTerm();
        if (promotion != null && (promotion.term != term || promotion.hasFailed())) {
            promotion.abandon();
            promotion = null;
            promoteAt = around.now() + TICK_NANOS;
        }
        if (promotion == null && term != 0 && around.now() - promoteAt >= 0) {
            promotion = new Promotion(number, term, around, replaying);
        }
        return promotion != null && promotion.advance();
    }

    private void consultCounter(Follower replaying, Trail entries) {
        if (survey != null && survey.isDone()) {
            Position certified = survey.join().certified();
            survey = null;
            surveyAt = around.now() + TICK_NANOS;
            if (entries.contains(certified)) {
                replaying.certifiedThrough(certified);
            } else if (entries.hasMissed(certified)) {
                throw new LeftBehindException(certified);
            }
        }
        if (survey == null && around.now() - surveyAt >= 0 && (replaying.awaitsCounter() || entries.isLeftBehind())) {
            survey = around.counter().survey(number);
            var unused =
                    survey.whenComplete((standing, failure) -> around.wake().run());
        }
    }

    void end(byte[] goodbye) {
        if (promotion != null) {
            promotion.abandon();
        }
        if (survey != null) {
            survey.cancel(false);
        }
        shard.close(goodbye);
        lease.release().run();
    }
}
