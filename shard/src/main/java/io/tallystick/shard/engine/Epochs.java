package io.tallystick.shard.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.channel.Frame;
import io.tallystick.shard.ShardUnavailableException;
import io.tallystick.shard.link.InstructionWriter;
import io.tallystick.shard.link.VerifierLink;
import io.tallystick.shard.store.CellStore;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Ends epochs in the background: starts the next, sweeps the cells still stamped with the old one between requests,
 * closes the old epoch, and has it certified in a round with the counter.
 */
final class Epochs {
    private static final long SLICE_WEIGHT = 128 << 10;
    /** However far behind a sweep is, requests get a turn this often. */
    private static final long LONGEST_TURN_NANOS = 10_000_000;
    /** Nobody waits for a follower, which ends epochs only to find damage before it is promoted. */
    private static final long FOLLOWER_EPOCH_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** While requests keep coming, an urgent epoch stays open this long, so that they share its syncs. */
    private static final long GATHER_NANOS = TimeUnit.MICROSECONDS.toNanos(700);

    private final Environment environment;
    private final VerifierLink link;
    private final InstructionWriter instructions;
    private final CellStore store;
    private final Pacer pacer;
    final ShardMetrics metrics = new ShardMetrics();

    private long newest = 1;
    private long closed;
    private long certified;
    /** The epoch that holds the start record. Earlier epochs are closed but never certified. */
    private long first = Long.MAX_VALUE;

    private long closedAt;
    private boolean sweeping;
    private long sweepStart;
    private long sweptWeight;

    /** Whether anyone waits for the newest epoch, and since when. An epoch that nobody waits for is left open. */
    private boolean awaited;

    private long awaitedSince;
    private boolean urgent;
    private long urgentSince;

    private @Nullable Round round;
    private @Nullable LongConsumer nextStart;

    /** A round with the counter. It may go out once the verifier has made its request and the log has its record. */
    private static final class Round {
        final long epoch;
        final long closedAt;
        long lsn;
        byte @Nullable [] request;

        @Nullable
        CompletableFuture<List<byte[]>> answers;

        Round(long epoch, long closedAt) {
            this.epoch = epoch;
            this.closedAt = closedAt;
        }
    }

    Epochs(Environment environment, VerifierLink link, InstructionWriter instructions, CellStore store, Pacer pacer) {
        this.environment = environment;
        this.link = link;
        this.instructions = instructions;
        this.store = store;
        this.pacer = pacer;
    }

    long newest() {
        return newest;
    }

    long certified() {
        return certified;
    }

    long closed() {
        return closed;
    }

    boolean isLeading() {
        return newest >= first;
    }

    /** Notes that the start record is in the newest epoch, and has that certified soon. */
    void lead(long now) {
        first = newest;
        if (awaited) {
            metrics.awaited(now);
        }
        replied(Frame.VERIFY, now);
    }

    /** Whether nothing that was served is still provisional. */
    boolean isSettled() {
        return !awaited && certified == newest - 1;
    }

    /** Notes a reply to a frame with these flags. */
    void replied(int flags, long now) {
        if (!awaited) {
            awaited = true;
            awaitedSince = now;
            if (isLeading()) {
                metrics.awaited(now);
            }
        }
        if (!urgent && (flags & (Frame.VERIFY | Frame.ONLINE)) != 0) {
            urgent = true;
            urgentSince = now;
        }
        if ((flags & Frame.ONLINE) != 0) {
            pacer.sawOnlineClient(now);
        }
    }

    /** Has the next epoch start soon. {@code start} is given the last stamp, and must write the instruction that starts it. */
    void startNextWith(LongConsumer start) {
        nextStart = start;
        replied(Frame.VERIFY, environment.now());
    }

    /** Ends the newest epoch as soon as possible, if anyone waits for it. */
    void hurry() {
        urgent = awaited;
    }

    /** How long {@link #advanceClosing} has nothing to do, unless something wakes the shard. */
    long idleNanos(long now) {
        long length = isLeading() ? pacer.epochNanos(store.deferredWeight()) : FOLLOWER_EPOCH_NANOS;
        return awaited ? awaitedSince + length - now : Long.MAX_VALUE;
    }

    /**
     * Does the next piece of closing an epoch, and returns whether there was any. No log record may be open.
     *
     * @param serving whether the shard has just served requests, and so is likely to have more
     */
    boolean advanceClosing(boolean serving) {
        long now = environment.now();
        // While a round is under way, closing an urgent epoch gains nothing, and more replies can join the epoch.
        boolean hurried = urgent && round == null && !(serving && now - urgentSince < GATHER_NANOS);
        if (!sweeping && (hurried || idleNanos(now) <= 0)) {
            if (nextStart == null) {
                instructions.startEpoch();
            } else {
                nextStart.accept(instructions.lastStamp());
                nextStart = null;
            }
            store.upkeep().beginSweep(instructions.lastStamp());
            newest++;
            sweeping = true;
            sweepStart = now;
            sweptWeight = 0;
            awaited = false;
            urgent = false;
        }
        boolean worked = sweeping;
        if (sweeping) {
            sweep(now);
        }
        return worked;
    }

    /** Sweeps one slice, and more while the sweep is behind its schedule. */
    private void sweep(long start) {
        boolean large = store.deferredWeight() > SLICE_WEIGHT;
        long now = start;
        do {
            if (large) {
                // A slice gets a batch to itself, so that its cost can be told from that of the requests.
                link.flush();
            }
            if (store.upkeep().sweep(SLICE_WEIGHT)) {
                instructions.closeEpoch();
                sweeping = false;
                closed++;
                closedAt = now;
                return;
            }
            link.flush(nanos -> pacer.swept(SLICE_WEIGHT, nanos));
            sweptWeight += SLICE_WEIGHT;
            now = environment.now();
        } while (pacer.sweepNanos(sweptWeight) < now - sweepStart && now - start < LONGEST_TURN_NANOS);
    }

    /**
     * Does the next piece of certifying the closed epochs, and returns whether there was any. {@code certifying} is told the
     * epoch just after the instruction that certifies it, and may add instructions that rely on that.
     */
    boolean advanceRound(LongConsumer certifying) {
        Round current = round;
        if (current == null) {
            boolean due = closed > certified && closed >= first;
            if (due) {
                beginRound(new Round(closed, closedAt));
            }
            return due;
        }
        // The counter must never be ahead of the disk, or an honest crash would look like a rollback.
        if (current.request != null && environment.log().durableLsn() >= current.lsn) {
            current.answers = environment.counter().ask(current.request);
            current.request = null;
            var unused = current.answers.whenComplete(
                    (answers, failure) -> environment.wake().run());
        }
        if (current.answers != null && current.answers.isDone()) {
            instructions.certify(awaitCounter(current.answers), (done, reason) -> onCertified(current, done, reason));
            current.answers = null;
            certifying.accept(current.epoch);
            return true;
        }
        return false;
    }

    private void beginRound(Round next) {
        round = next;
        instructions.beginRound((done, bytes) -> {
            var in = new Reader(bytes);
            next.lsn = in.i64();
            next.request = in.raw(in.remaining());
        });
    }

    private void onCertified(Round current, boolean accepted, byte[] reason) {
        if (!accepted) {
            throw ShardUnavailableException.refused(new String(reason, UTF_8));
        }
        metrics.certified(current.epoch - Math.max(certified, first - 1), environment.now());
        certified = current.epoch;
        round = null;
        pacer.certified(environment.now() - current.closedAt);
    }

    static <T> T awaitCounter(CompletableFuture<T> answer) {
        try {
            return answer.join();
        } catch (CompletionException e) {
            throw new ShardUnavailableException("the counter failed", Objects.requireNonNullElse(e.getCause(), e));
        }
    }

    /** Cancels a round that is under way, so that the counter stops retrying it. */
    void abandon() {
        if (round != null && round.answers != null) {
            round.answers.cancel(false);
        }
    }
}
