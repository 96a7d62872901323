package io.tallystick.shard.link;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.channel.Alarm;
import io.tallystick.protocol.verifier.Answer;
import io.tallystick.protocol.verifier.VerifierPort;
import io.tallystick.shard.ShardUnavailableException;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends batches to the verifier and hands each answer to whoever asked for it. The host predicts everything that it
 * needs in order to go on, so it fills the next batches while the verifier checks the last.
 */
public final class VerifierLink {
    /** Small enough to stay in the processor's cache on its way to the verifier. */
    private static final int FULL_BATCH_BYTES = 128 << 10;
    /** A batch this small is checked sooner than another thread could be woken to do it. */
    private static final int INLINE_BATCH_BYTES = 16 << 10;

    private static final int PIPELINE_BATCHES = 16;

    /** Waking the verifier's thread costs the host as much as dozens of requests, so full batches go in groups. */
    private static final int BATCHES_FOR_A_WAKE = 4;

    /** Receives the answer to one instruction. */
    public interface Handler {
        void answered(boolean done, byte[] bytes);
    }

    /** Receives its answer as soon as that is noticed, which may be in the middle of a request. It adds no instruction. */
    interface EarlyHandler extends Handler {}

    /** An answer that was waited for. */
    public record Outcome(boolean done, byte[] bytes) {}

    private record Sent(CompletableFuture<byte[]> output, int bytes) {}

    private final VerifierPort verifier;
    private final Executor executor;
    private final LongSupplier clock;
    private final Runnable wake;
    private final ArrayDeque<Handler> handlers = new ArrayDeque<>();
    private final ArrayDeque<CompletableFuture<byte[]>> outputs = new ArrayDeque<>();
    /** The answers that have been taken out of the outputs, and wait for {@link #poll}. */
    private final ArrayDeque<Runnable> received = new ArrayDeque<>();

    private @Nullable AlarmException alarm;

    /** The outputs that the verifier may not have finished, oldest first. */
    private final ArrayDeque<Sent> running = new ArrayDeque<>();

    private final long maxRunningBytes;
    private long runningBytes;

    /** Copies that the verifier has finished with. Fresh ones would flush the processor's cache as they went by. */
    private final Queue<Buffer> spareCopies = new ConcurrentLinkedQueue<>();

    /** The running batches that the executor has not been given yet. */
    private final ArrayDeque<Runnable> withheld = new ArrayDeque<>();

    private final Buffer batch = new Buffer();
    private int madeBytes;

    /**
     * @param executor runs large batches, one at a time and in order
     * @param backlogBytes the most that may wait for the verifier
     * @param wake is called, from any thread, when {@link #poll} has something to do
     */
    public VerifierLink(
            VerifierPort verifier, Executor executor, long backlogBytes, LongSupplier clock, Runnable wake) {
        this.maxRunningBytes = backlogBytes;
        this.clock = clock;
        this.verifier = verifier;
        this.executor = executor;
        this.wake = wake;
    }

    /** Starts an instruction that has no answer. The caller appends its operands. */
    Buffer tell(int instruction) {
        return batch.u8(instruction);
    }

    /** Starts an instruction whose answer a later {@link #poll} gives to {@code handler}. */
    Buffer ask(int instruction, Handler handler) {
        handlers.add(handler);
        return tell(instruction);
    }

    /** Sends an instruction, with whatever {@code operands} appends, and waits for its answer. */
    Outcome call(int instruction, Consumer<Buffer> operands) {
        var outcome = new CompletableFuture<Outcome>();
        operands.accept(ask(instruction, (done, bytes) -> outcome.complete(new Outcome(done, bytes))));
        flushAndAwait();
        return outcome.join();
    }

    boolean isFull() {
        return batch.size() + madeBytes >= FULL_BATCH_BYTES;
    }

    /** Ends the batch here if it is full. No cell may be loaded. */
    void mayFlush(int newMadeBytes) {
        madeBytes += newMadeBytes;
        if (isFull()) {
            endBatch(nanos -> {});
            if (withheld.size() == BATCHES_FOR_A_WAKE) {
                release();
            }
        }
    }

    /** Sends the batch. Waits only if the verifier has fallen a whole pipeline behind. */
    public void flush() {
        flush(nanos -> {});
    }

    /** Sends the batch, and tells {@code took}, on any thread, how long the verifier spent on it. */
    public void flush(LongConsumer took) {
        endBatch(took);
        release();
    }

    private void release() {
        for (Runnable task; (task = withheld.poll()) != null; ) {
            executor.execute(task);
        }
    }

    private void endBatch(LongConsumer took) {
        if (batch.size() == 0) {
            return;
        }
        madeBytes = 0;
        while (!running.isEmpty()
                && (running.getFirst().output.isDone()
                        || running.size() == PIPELINE_BATCHES
                        || runningBytes + batch.size() > maxRunningBytes)) {
            Sent oldest = running.remove();
            runningBytes -= oldest.bytes;
            if (!oldest.output.isDone()) {
                release();
            }
            await(oldest.output);
        }
        if (verifier instanceof VerifierPipeline pipeline) {
            if (running.isEmpty() && batch.size() <= INLINE_BATCH_BYTES) {
                outputs.add(CompletableFuture.completedFuture(pipeline.exchange(batch.array(), batch.size(), took)));
            } else {
                expect(pipeline.send(batch.array(), batch.size(), took));
            }
        } else if (running.isEmpty() && (batch.size() <= INLINE_BATCH_BYTES || batch.size() > maxRunningBytes)) {
            outputs.add(CompletableFuture.completedFuture(execute(batch.array(), batch.size(), took)));
        } else {
            // One bulk copy costs less than building each batch in memory that another core has just read.
            Buffer copy = Objects.requireNonNullElseGet(spareCopies.poll(), Buffer::new)
                    .raw(batch.array(), 0, batch.size());
            expect(CompletableFuture.supplyAsync(() -> executeCopy(copy, took), withheld::add));
        }
        batch.clear();
        receive();
    }

    private void expect(CompletableFuture<byte[]> output) {
        var unused = output.whenComplete((bytes, failure) -> wake.run());
        outputs.add(output);
        running.add(new Sent(output, batch.size()));
        runningBytes += batch.size();
    }

    static byte[] await(CompletableFuture<byte[]> output) {
        try {
            return output.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof ShardUnavailableException lost ? lost : e;
        }
    }

    private byte[] executeCopy(Buffer copy, LongConsumer took) {
        byte[] output = execute(copy.array(), copy.size(), took);
        if (copy.size() <= 2 * FULL_BATCH_BYTES) {
            spareCopies.add(copy.clear());
        }
        return output;
    }

    private byte[] execute(byte[] bytes, int length, LongConsumer took) {
        long start = clock.getAsLong();
        byte[] output = verifier.execute(bytes, length);
        took.accept(clock.getAsLong() - start);
        return output;
    }

    /**
     * Hands out the answers that have arrived, and returns whether there were any. Handlers may add instructions.
     *
     * @throws AlarmException if a check has failed
     */
    public boolean poll() {
        boolean any = receive() || !received.isEmpty();
        for (Runnable answer; (answer = received.poll()) != null; ) {
            answer.run();
        }
        if (alarm != null) {
            throw alarm;
        }
        return any;
    }

    /** Takes the answers out of the outputs that have arrived, and returns whether there were any outputs. */
    private boolean receive() {
        boolean any = false;
        while (alarm == null && !outputs.isEmpty() && outputs.getFirst().isDone()) {
            any = true;
            for (var in = new Reader(await(outputs.remove())); alarm == null && in.hasMore(); ) {
                receive(in.u8(), in.sized());
            }
        }
        return any;
    }

    private void receive(int kind, byte[] bytes) {
        if (kind == Answer.ALARM) {
            alarm = new AlarmException(new Alarm(bytes));
            return;
        }
        Handler handler = handlers.remove();
        if (handler instanceof EarlyHandler) {
            handler.answered(kind == Answer.DONE, bytes);
        } else {
            received.add(() -> handler.answered(kind == Answer.DONE, bytes));
        }
    }

    /**
     * Sends the batch, and waits for it and all before it. Only early answers are handed out. Returns false if the verifier
     * has raised an alarm, which the next {@link #poll} throws.
     */
    boolean awaitEarlyAnswers() {
        flush();
        while (alarm == null && !outputs.isEmpty()) {
            await(outputs.getFirst());
            receive();
        }
        return alarm == null;
    }

    /** Waits for every batch that has been sent, and hands out the answers. */
    public void awaitSent() {
        for (poll(); !outputs.isEmpty(); poll()) {
            release();
            await(outputs.getFirst());
        }
    }

    /** Sends the batch, waits for it and all before it, and hands out the answers. */
    public void flushAndAwait() {
        flush();
        awaitSent();
    }

    /** Whether every instruction so far has been answered. */
    public boolean isIdle() {
        return handlers.isEmpty() && received.isEmpty();
    }
}
