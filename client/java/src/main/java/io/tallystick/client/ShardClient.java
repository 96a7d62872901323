package io.tallystick.client;

import static java.util.Objects.requireNonNull;

import io.tallystick.client.secrecy.ClientEncryption;
import io.tallystick.protocol.Limits;
import io.tallystick.protocol.Position;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.channel.Frame;
import io.tallystick.protocol.channel.Reply;
import io.tallystick.protocol.cluster.Address;
import io.tallystick.protocol.request.Status;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Carries calls to one shard: it batches them into frames, reconnects, and enforces their deadlines. Apart from {@link
 * #submit}, it runs on the network's thread.
 */
final class ShardClient implements SecureChannel.Listener, LeaderFinder.Caller {
    /** Calls beyond these wait here, where a broken connection cannot make their outcome unknown. */
    private static final int WINDOW_BYTES = 1 << 20;

    private static final int WINDOW_FRAMES = 256;
    /** A host that certifies nothing gets no more requests after this many promises. */
    private static final int MAX_PROMISES = 100_000;

    private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    /** After this much silence from a leader, the client keeps its channel but also looks for a successor. */
    private static final long DOUBT_NANOS = TimeUnit.SECONDS.toNanos(1);
    /** How long calls wait for another replica to take over from one that was caught. */
    private static final long TAKEOVER_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** A shard that has kept calls waiting this long without any reply counts as silent. */
    private static final long SILENCE_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** A frame's calls that have no reply yet. A barrier can only be the last. */
    private record Sent(ArrayDeque<Call<?>> calls, int bytes) {}

    private final ClientContext context;
    private final int shard;
    private final Network network;
    private final FinalityTracker tracker;
    private final LeaderFinder finder;
    private final Queue<Call<?>> submitted = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean pumpScheduled = new AtomicBoolean();
    private final ArrayDeque<Call<?>> unsent = new ArrayDeque<>();
    private final ArrayDeque<Sent> inFlight = new ArrayDeque<>();
    private final ArrayDeque<Call<?>> awaitingFinality = new ArrayDeque<>();
    private final Buffer frame = new Buffer();

    private @Nullable SecureChannel channel;
    private Optional<Address> address = Optional.empty();
    private int inFlightBytes;
    private boolean everOpened;
    private boolean ticking;

    /** Whether a deferred call has begun to wait for its result to be final. */
    private boolean hurried;

    private long silentSince;

    /** When the shard last replied, or else was given a call while it had none. It outlasts connections. */
    private long owingSince;

    private volatile boolean silent;

    private String trouble = "it did not answer";
    /** Once set, the end of every call. */
    private @Nullable TallystickException refusal;
    /** A verifier's alarm, until a later incarnation is reached. */
    private @Nullable IntegrityViolationException alarm;

    private long alarmedAt;

    ShardClient(
            ClientContext context,
            int shard,
            HistoryPosition highestFinal,
            KnownGenerations generations,
            Network network) {
        this.context = context;
        this.shard = shard;
        this.network = network;
        this.tracker = new FinalityTracker(shard, context.topology(), highestFinal, generations);
        this.finder = new LeaderFinder(context, shard, tracker, network, this);
    }

    /** Thread-safe. */
    HistoryPosition highestFinal() {
        return tracker.highestFinal();
    }

    /** Whether calls have waited in vain for some time, and no reply has come since. Thread-safe. */
    boolean isSilent() {
        return silent;
    }

    /** Thread-safe. The calls that are submitted before the network's thread gets to them share a frame. */
    void submit(Call<?> call) {
        submitted.add(call);
        if (!pumpScheduled.getAndSet(true)) {
            try {
                network.execute(this::takeSubmitted);
            } catch (RejectedExecutionException closed) {
                pumpScheduled.set(false);
                for (Call<?> stranded; (stranded = submitted.poll()) != null; ) {
                    stranded.fail(new UnavailableException("the client is closed"));
                }
            }
        }
    }

    private void takeSubmitted() {
        pumpScheduled.set(false);
        if (!owesAnswer()) {
            owingSince = network.nanos();
        }
        for (Call<?> call; (call = submitted.poll()) != null; ) {
            if (refusal != null) {
                call.fail(refusal);
            } else if (call.isBarrier() && unsent.isEmpty() && inFlight.isEmpty() && tracker.size() == 0) {
                awaitLedger(call);
            } else {
                unsent.add(call);
            }
        }
        pump();
    }

    private void pump() {
        if (refusal != null || (unsent.isEmpty() && inFlight.isEmpty() && tracker.size() == 0)) {
            return;
        }
        if (channel == null || isInDoubt()) {
            finder.dial(address);
        }
        while (channel != null
                && !unsent.isEmpty()
                && inFlightBytes < WINDOW_BYTES
                && inFlight.size() < WINDOW_FRAMES
                && (tracker.size() < MAX_PROMISES
                        || (inFlight.isEmpty() && unsent.getFirst().isBarrier()))) {
            sendFrame(channel, false);
        }
        if (hurried && channel != null) {
            hurried = false;
            sendFrame(channel, true);
        }
        if (!ticking) {
            ticking = true;
            network.schedule(this::tick, TICK_NANOS);
        }
    }

    private boolean expectsAnswer() {
        return !inFlight.isEmpty() || !awaitingFinality.isEmpty();
    }

    private boolean owesAnswer() {
        return expectsAnswer() || !unsent.isEmpty();
    }

    private boolean isInDoubt() {
        return context.contact().isReplicated() && expectsAnswer() && network.nanos() - silentSince > DOUBT_NANOS;
    }

    private void sendFrame(SecureChannel open, boolean verify) {
        var calls = new ArrayDeque<Call<?>>();
        int bytes = 0;
        boolean barrier = false;
        int receiptFlag = 0;
        while (!barrier && receiptFlag == 0 && !unsent.isEmpty()) {
            int size = Integer.BYTES + unsent.getFirst().request.length;
            if (bytes > 0 && (bytes + size > Limits.SHARED_FRAME_BYTES || unsent.getFirst().receiptFlag != 0)) {
                break;
            }
            receiptFlag = unsent.getFirst().receiptFlag;
            barrier = unsent.getFirst().isBarrier();
            calls.add(unsent.remove());
            bytes += size;
        }
        int flags = receiptFlag
                | (verify || barrier || receiptFlag == Frame.VOUCH ? Frame.VERIFY : 0)
                | (context.mode() == Mode.ONLINE ? Frame.ONLINE : 0);
        Frame.start(frame.clear(), flags);
        for (Call<?> call : calls) {
            if (receiptFlag == Frame.REDEEM) {
                frame.raw(call.request);
            } else if (!call.isBarrier()) {
                frame.sized(call.request);
            }
        }
        if (!expectsAnswer()) {
            silentSince = network.nanos();
        }
        inFlight.add(new Sent(calls, bytes));
        inFlightBytes += bytes;
        open.send(frame);
    }

    @Override
    public void reached(Address where, SecureChannel opened) {
        trouble = "another replica took over";
        requeue(disconnect(), false);
        channel = opened;
        address = Optional.of(where);
        opened.passTo(this);
        opened();
    }

    @Override
    public void opened() {
        everOpened = true;
        alarm = null;
        silentSince = network.nanos();
        trouble = "it did not answer";
        // The host tells a channel of certified epochs only after replying on it.
        if (tracker.size() > 0) {
            sendFrame(requireNonNull(channel), true);
        }
        pump();
    }

    @Override
    public boolean replied(Reply reply) {
        silentSince = network.nanos();
        owingSince = silentSince;
        silent = false;
        finder.hangUp();
        boolean finished = false;
        if (!reply.isNotice()) {
            Sent sent = inFlight.getFirst();
            var position = new Position(tracker.era(), reply.lsn());
            var payload = new Reader();
            for (Reader results = reply.results(); results.hasMore(); ) {
                Status status = Status.of(results.u8());
                int length = results.i32();
                payload.wrap(results.array(), results.skip(length), length);
                Call<?> call = sent.calls.remove();
                answer(
                        call,
                        status,
                        call.receiptFlag == 0 ? payload : afterNote(reply, payload),
                        position,
                        reply.epoch());
            }
            if (!sent.calls.isEmpty() && sent.calls.getFirst().receiptFlag == Frame.REDEEM) {
                redeemed(sent.calls.remove(), afterNote(reply, new Reader()), position);
            }
            if (!sent.calls.isEmpty() && sent.calls.getFirst().isBarrier()) {
                awaitLedger(sent.calls.remove());
            }
            finished = sent.calls.isEmpty();
            if (finished) {
                inFlightBytes -= inFlight.remove().bytes;
            }
        }
        tracker.certified(reply.certifiedEpoch());
        expire(awaitingFinality, false, this::unconfirmed);
        pump();
        return finished;
    }

    private static Reader afterNote(Reply reply, Reader payload) {
        return new Reader(new Buffer()
                .sized(reply.note())
                .raw(payload.raw(payload.remaining()))
                .toArray());
    }

    /** A signature speaks for itself, so there is nothing to wait for. */
    private static <T> void redeemed(Call<T> call, Reader note, Position position) {
        call.future.complete(
                new Result<>(call.decoder.decode(Status.UNCHANGED, note, position), CompletableFuture.allOf()));
    }

    private <T> void answer(Call<T> call, Status status, Reader payload, Position position, long epoch) {
        if (call.future.isDone()) {
            return;
        }
        boolean early = context.mode() == Mode.DEFERRED && call.receiptFlag == 0;
        // A refusal is a result like any other: a lying host can cause one, so it too must become final.
        FinalityTracker.Promise promise = tracker.promise(epoch, position.lsn(), status == Status.WRITTEN);
        CompletableFuture<Void> finality = promise.future;
        RuntimeException refused = status == Status.DECLINED && !call.mayWrite
                ? new UnavailableException("the host of shard " + shard + " declined a read")
                : Decoders.refusal(status);

        Runnable outcome;
        boolean mustBeFinal = false;
        try {
            if (refused == null) {
                var result = new Result<>(call.decoder.decode(status, payload, position), finality);
                outcome = () -> call.future.complete(result);
                mustBeFinal = call.decoder.mustBeFinal(result.value());
            } else {
                outcome = () -> call.fail(refused);
            }
        } catch (ClientEncryption.UnreadableException e) {
            // Until it is final, the value may be a lie, which must not pass for a mistake with the data key.
            outcome = () -> call.fail(new DataKeyException(
                    e.getMessage() + (status == Status.WRITTEN ? ". The transaction's writes were made" : "")));
            mustBeFinal = true;
        }
        Runnable tell = outcome;
        if (early && !mustBeFinal) {
            promise.told = true;
            tell.run();
        } else {
            hurried |= early;
            awaitingFinality.add(call);
            var unused = finality.whenComplete((none, failure) -> finish(call, tell, failure));
        }
    }

    private <T> void awaitLedger(Call<T> barrier) {
        var result = new Result<>(
                barrier.decoder.decode(Status.UNCHANGED, new Reader(), Position.NONE), CompletableFuture.allOf());
        if (tracker.size() > 0) {
            awaitingFinality.add(barrier);
        }
        var unused = tracker.last()
                .whenComplete((none, failure) -> finish(
                        barrier, () -> barrier.future.complete(result), refusal != null ? refusal : tracker.broken()));
    }

    private static void finish(Call<?> call, Runnable tell, @Nullable Throwable failure) {
        if (failure == null) {
            tell.run();
        } else {
            call.fail(failure);
        }
    }

    @Override
    public void dismissed() {
        trouble = "its leader is changing";
        requeue(disconnect(), true);
        pump();
    }

    @Override
    public void ended(SecureChannel.Ending ending) {
        trouble = ending.reason();
        finder.lost(ending);
        requeue(disconnect(), false);
    }

    private void requeue(List<Call<?>> unanswered, boolean knownNotToHaveRun) {
        for (int i = unanswered.size() - 1; i >= 0; i--) {
            Call<?> call = unanswered.get(i);
            // A write that may have been applied is never sent again, and nor is one whose caller was told so.
            if (call.mayWrite && !knownNotToHaveRun) {
                call.fail(unknown(call));
            } else if (!call.future.isDone()) {
                unsent.addFirst(call);
            }
        }
    }

    @Override
    public void missed(SecureChannel.Ending ending, boolean exhausted) {
        if (channel != null) {
            return;
        }
        trouble = ending.reason();
        boolean denied = ending.kind() == SecureChannel.Ending.Kind.DENIED;
        // A server that was never there is a mistake to report at once. One that was there may be restarting.
        if (denied || (exhausted && !everOpened)) {
            finder.hangUp();
            tracker.abandon(new UnconfirmedException(
                    "shard " + shard + " can no longer confirm its results: " + trouble, false));
            failUnsent(call -> denied ? new DeniedException(trouble) : unavailable(call));
        } else {
            network.execute(this::pump);
        }
    }

    private void failUnsent(Function<Call<?>, TallystickException> failure) {
        while (!unsent.isEmpty()) {
            Call<?> call = unsent.remove();
            if (call.isBarrier() && tracker.size() == 0) {
                awaitLedger(call);
            } else {
                call.fail(failure.apply(call));
            }
        }
    }

    @Override
    public void alarmed(long era, IntegrityViolationException violation) {
        if (!context.contact().isReplicated()) {
            refuse(violation);
            return;
        }
        alarmedAt = alarm == null ? network.nanos() : alarmedAt;
        alarm = violation;
        // What that incarnation said is suspect. What an earlier one said, a later one can still settle.
        if (era == tracker.era()) {
            disconnect().forEach(call -> call.fail(violation));
            tracker.abandon(violation);
        }
    }

    @Override
    public void violated(IntegrityViolationException violation) {
        refuse(violation);
    }

    /** Ends every call, present and future. */
    void close() {
        refuse(new UnavailableException("the client is closed"));
    }

    private void refuse(TallystickException reason) {
        boolean closing = reason instanceof UnavailableException;
        refusal = Objects.requireNonNullElse(refusal, reason);
        trouble = reason.text();
        finder.hangUp();
        disconnect().forEach(call -> call.fail(closing ? unknown(call) : reason));
        unsent.forEach(call -> call.fail(reason));
        unsent.clear();
        tracker.failAll(closing ? unconfirmed() : reason);
        takeSubmitted();
    }

    private List<Call<?>> disconnect() {
        if (channel != null) {
            channel.close();
            channel = null;
            address = Optional.empty();
        }
        var unanswered = new ArrayList<Call<?>>();
        inFlight.forEach(sent -> unanswered.addAll(sent.calls));
        inFlight.clear();
        inFlightBytes = 0;
        return unanswered;
    }

    private void tick() {
        ticking = false;
        long now = network.nanos();
        if (owesAnswer() && now - owingSince > SILENCE_NANOS) {
            silent = true;
        }
        expire(unsent, true, this::unavailable);
        expire(awaitingFinality, true, this::unconfirmed);
        for (Sent sent : inFlight) {
            for (Call<?> call : sent.calls) {
                if (!call.isOverdue(now)) {
                    break;
                }
                if (!call.future.isDone()) {
                    call.fail(unknown(call));
                }
            }
        }
        if (alarm != null && channel == null && now - alarmedAt > TAKEOVER_NANOS) {
            failUnsent(this::unavailable);
            alarmedAt = now;
        }
        if (channel != null && now - silentSince > context.timeout().toNanos()) {
            if (expectsAnswer()) {
                ended(new SecureChannel.Ending("it did not answer", SecureChannel.Ending.Kind.LOST));
            } else if (tracker.size() > 0) {
                // Nobody is asking, so a dead connection would otherwise leave these results provisional for ever.
                sendFrame(channel, true);
            }
        }
        pump();
    }

    /** Drops the calls at the head of a queue that have ended, and with {@code overdue} ends those out of time. */
    private void expire(ArrayDeque<Call<?>> calls, boolean overdue, Function<Call<?>, TallystickException> failure) {
        for (Call<?> call; (call = calls.peek()) != null; calls.remove()) {
            if (!call.future.isDone()) {
                if (!overdue || !call.isOverdue(network.nanos())) {
                    return;
                }
                call.fail(failure.apply(call));
            }
        }
    }

    /** The failure of a call that was sent and not answered. */
    private TallystickException unknown(Call<?> call) {
        return call.mayWrite
                ? new OutcomeUnknownException("a write to shard " + shard + " may or may not have been applied: "
                        + trouble + "; read the key to find out")
                : unavailable(call);
    }

    private TallystickException unavailable(Call<?> call) {
        if (alarm != null) {
            return alarm;
        }
        return call.isBarrier() && tracker.size() > 0
                ? unconfirmed()
                : new UnavailableException("shard " + shard + " is unavailable: " + trouble);
    }

    private TallystickException unconfirmed(Call<?> unused) {
        return alarm != null ? alarm : unconfirmed();
    }

    private TallystickException unconfirmed() {
        return new UnconfirmedException("shard " + shard + " has not confirmed its results: " + trouble, false);
    }
}
