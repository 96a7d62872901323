package io.tallystick.recovery.replica;

import io.tallystick.protocol.bytes.NewerFormatException;
import io.tallystick.protocol.channel.Alarm;
import io.tallystick.recovery.checkpoint.FileCheckpoints;
import io.tallystick.recovery.counter.Standing;
import io.tallystick.shard.Connection;
import io.tallystick.shard.ShardUnavailableException;
import io.tallystick.shard.checkpoint.CheckpointSource;
import io.tallystick.shard.engine.Session;
import io.tallystick.shard.engine.Shard;
import io.tallystick.shard.engine.Vitals;
import io.tallystick.shard.link.AlarmException;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One node's copy of a shard. It keeps a verifier following or leading, and when that ends it starts another: from its
 * own checkpoint if it was only deposed, and from another replica's if it was caught or left behind. One thread calls
 * {@link #poll} again and again, and {@link #close} last; the rest is thread-safe.
 */
public final class Replica {
    /** Stored nowhere, and sent between nodes by name. */
    public enum Role {
        LOADING,
        /** It was caught, or has no state yet, and is waiting for another replica's. */
        REBUILDING,
        CATCHING_UP,
        FOLLOWING,
        LEADING
    }

    private record HandOver(Runnable then, long deadline) {}

    private static final Logger LOG = LoggerFactory.getLogger(Replica.class);
    private static final long LONGEST_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(8);
    private static final long OUTAGE_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long HAND_OVER_NANOS = TimeUnit.SECONDS.toNanos(3);
    /** A follower this close to the end of the log can be promoted at once. */
    private static final long NEAR_ENTRIES = 200;

    private final int number;
    private final Surroundings around;
    private final Group group;
    private final FileCheckpoints checkpoints;
    private final Detours detours = new Detours();
    private final AtomicBoolean checkpointDemanded = new AtomicBoolean();
    private final Consumer<AlarmException> alarms;

    private @Nullable Tenure tenure;
    private @Nullable Rebuild rebuild;
    private boolean wantsRebuild;
    private Optional<Standing> rebuildGoal = Optional.empty();
    private boolean ownCheckpointRefused;
    private long retryAt;
    private long pauseNanos;
    private String outage = "";

    private volatile Role role = Role.LOADING;
    private volatile @Nullable Shard serving;
    private volatile @Nullable Alarm alarm;
    private volatile @Nullable HandOver handOver;
    private volatile boolean retired;

    /** {@code alarms} hears each alarm that one of its verifiers raises. */
    public Replica(int number, Surroundings around, Consumer<AlarmException> alarms) {
        this.number = number;
        this.around = around;
        this.group = around.group();
        this.checkpoints = new FileCheckpoints(around.directory());
        this.alarms = alarms;
        this.retryAt = around.now();
    }

    public Role role() {
        return role;
    }

    /** Only while it leads. */
    public Optional<Vitals> vitals() {
        return Optional.ofNullable(serving).map(Shard::vitals);
    }

    /** The alarm that no later incarnation has put right yet. */
    public Optional<Alarm> alarm() {
        return Optional.ofNullable(alarm);
    }

    /** Begins a session if this replica leads. Otherwise it tells the client why not, and closes the connection. */
    public Optional<Session> connect(Connection connection) {
        Shard shard = serving;
        if (shard != null) {
            return Optional.of(shard.connect(connection));
        }
        connection.send(
                alarm().map(Alarm::message).orElseGet(() -> goodbye("it does not lead the shard")),
                new byte[0],
                () -> {});
        connection.close();
        return Optional.empty();
    }

    public Donor donor() {
        return new Donor(group, around.directory(), () -> {
            checkpointDemanded.set(true);
            around.wake().run();
        });
    }

    /**
     * If it leads, makes every result final and dismisses its clients. Then it runs {@code then} on the replica's thread,
     * which should pass the leadership on.
     */
    public void handOver(Runnable then) {
        handOver = new HandOver(then, around.now() + HAND_OVER_NANOS);
        around.wake().run();
    }

    /** Like {@link #handOver}, and starts no verifier again. */
    public void retire(Runnable then) {
        retired = true;
        handOver(then);
    }

    /** Does a little of whatever there is to do, and returns as {@link Shard#poll} does. */
    public long poll() {
        try {
            return work();
        } catch (AlarmException e) {
            caught(e);
        } catch (Tenure.LeftBehindException e) {
            LOG.error("Shard {} will be rebuilt here: {}", number, e.getMessage());
            endTenure("its replica is being rebuilt");
            wantsRebuild = true;
            pause();
        } catch (IOException | ShardUnavailableException | NewerFormatException e) {
            failed(e);
        }
        return 0;
    }

    private long work() throws IOException {
        advanceHandOver();
        if (retired && handOver == null) {
            return Long.MAX_VALUE;
        }
        if (tenure != null && group.neededBase().isPresent()) {
            endTenure("its replica is catching up");
        }
        if (tenure == null) {
            return start();
        }
        if (checkpointDemanded.getAndSet(false)) {
            tenure.shard.checkpoint();
        }
        long idle = tenure.poll();
        publish(tenure);
        return idle;
    }

    private void publish(Tenure running) {
        Alarm last = alarm;
        if (running.shard.isServing() && role != Role.LEADING) {
            LOG.info("Shard {} is led from here", number);
            serving = running.shard;
            role = Role.LEADING;
            alarm = null;
            pauseNanos = 0;
        } else if (!running.shard.isServing()) {
            role = running.backlog() <= NEAR_ENTRIES ? Role.FOLLOWING : Role.CATCHING_UP;
            if (last != null && running.replayedEra() > last.era()) {
                alarm = null;
                pauseNanos = 0;
            }
        }
    }

    private void advanceHandOver() {
        HandOver wanted = handOver;
        if (wanted == null) {
            return;
        }
        if (tenure != null && tenure.isLeading()) {
            tenure.shard.pause();
            if (tenure.shard.isSettled()) {
                tenure.shard.dismiss(goodbye("it has passed the shard on"));
            } else if (around.now() - wanted.deadline < 0) {
                return;
            }
            endTenure("it has passed the shard on");
        }
        handOver = null;
        wanted.then.run();
    }

    private long start() throws IOException {
        boolean needsState = wantsRebuild || group.neededBase().isPresent() || !checkpoints.exists();
        if (needsState) {
            role = Role.REBUILDING;
            group.abdicate();
        }
        if (around.now() - retryAt < 0) {
            return Math.min(retryAt - around.now(), Tenure.TICK_NANOS);
        }
        if (!needsState) {
            ownCheckpointRefused = true;
            load(checkpoints, group.base().index());
            ownCheckpointRefused = false;
            return 0;
        }
        if (rebuild == null) {
            // A new member hears from the leader first, which may say what the checkpoint must cover.
            if (!wantsRebuild && group.neededBase().isEmpty() && group.committed() < 0) {
                return Tenure.TICK_NANOS;
            }
            rebuild = new Rebuild(number, around, rebuildGoal);
        }
        Optional<Group.Point> base = rebuild.poll();
        if (base.isPresent()) {
            install(rebuild, base.get());
        }
        return base.isPresent() ? 0 : Tenure.TICK_NANOS;
    }

    private void load(CheckpointSource checkpoint, long index) {
        tenure = new Tenure(number, around);
        tenure.load(checkpoint, index, detours);
        outage = "";
    }

    private void install(Rebuild fetched, Group.Point base) throws IOException {
        detours.forgetBranch();
        load(fetched.incoming, (fetched.neededBase.isPresent() ? base : group.base()).index());
        if (ownCheckpointRefused) {
            checkpoints.setAside();
        }
        checkpoints.replaceWith(fetched.incoming);
        if (fetched.neededBase.isPresent()) {
            group.rebase(base);
        }
        endRebuild();
        rebuildGoal = Optional.empty();
        ownCheckpointRefused = false;
        LOG.info("Shard {} has been rebuilt here from another replica's checkpoint", number);
    }

    private void caught(AlarmException raised) {
        alarms.accept(raised);
        Optional<Place> record = tenure != null && raised.mayConcernOneRecord() ? tenure.replaying() : Optional.empty();
        endTenure("its replica has been fenced");
        if (rebuild != null) {
            LOG.error(
                    "INTEGRITY VIOLATION on shard {}, in the checkpoint that another replica sent: {}",
                    number,
                    raised.getMessage());
            endRebuild();
            pause();
        } else if (record.isEmpty()) {
            LOG.error("INTEGRITY VIOLATION on shard {}, whose replica here is fenced: {}", number, raised.getMessage());
            alarm = raised.alarm();
            wantsRebuild = true;
            pause();
        } else if (detours.blame(record.get())) {
            LOG.error(
                    "INTEGRITY VIOLATION on shard {}, whose usable log ends before entry {}: {}",
                    number,
                    record.get().index(),
                    raised.getMessage());
        } else {
            LOG.warn(
                    "Shard {} could not replay a record, and tries it with a fresh verifier: {}",
                    number,
                    raised.getMessage());
        }
    }

    /** Its files are not at fault, so it only keeps out of the way until its verifier and its page store are back. */
    private void sitOut(String reason) {
        if (!reason.equals(outage)) {
            LOG.warn("Shard {} waits here: {}", number, reason);
        }
        outage = reason;
        ownCheckpointRefused &= rebuild != null;
        boolean wanted = wantsRebuild;
        endTenure(reason);
        endRebuild();
        wantsRebuild = wanted;
        group.abdicate();
        retryAt = around.now() + OUTAGE_PAUSE_NANOS;
    }

    private void failed(Exception failure) {
        if (failure instanceof ShardUnavailableException unavailable && unavailable.isOutage()) {
            sitOut(String.valueOf(failure.getMessage()));
            return;
        }
        boolean routine = failure instanceof ShardUnavailableException && failure.getCause() == null;
        if (rebuild != null) {
            LOG.info("Shard {} could not be rebuilt here yet: {}", number, failure.getMessage());
        } else if (routine) {
            LOG.info("Shard {} reloads here: {}", number, failure.getMessage());
        } else {
            LOG.error("Shard {} has stopped here, and will be rebuilt", number, failure);
        }
        // If no other replica can help, its own checkpoint is worth another try: a fresh verifier checks it all the
        // same.
        boolean rebuilding = rebuild != null;
        endTenure(String.valueOf(failure.getMessage()));
        endRebuild();
        wantsRebuild = !rebuilding && !routine;
        if (rebuilding || !routine) {
            pause();
        }
    }

    private void pause() {
        retryAt = around.now() + pauseNanos;
        pauseNanos = Math.min(LONGEST_PAUSE_NANOS, 2 * pauseNanos + Tenure.TICK_NANOS);
    }

    private void endTenure(String reason) {
        serving = null;
        role = Role.LOADING;
        if (tenure != null) {
            tenure.end(goodbye(reason));
            tenure = null;
        }
    }

    private void endRebuild() {
        wantsRebuild = false;
        rebuildGoal = rebuild == null ? rebuildGoal : rebuild.goal();
        try (Rebuild ended = rebuild) {
            rebuild = null;
        } catch (IOException e) {
            LOG.warn("Shard {} could not remove a checkpoint that it had fetched", number, e);
        }
    }

    private byte[] goodbye(String reason) {
        return around.goodbye().apply(reason);
    }

    public void close() {
        endTenure("the server is shutting down");
        endRebuild();
    }
}
