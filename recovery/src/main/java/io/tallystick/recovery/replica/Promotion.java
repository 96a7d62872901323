package io.tallystick.recovery.replica;

import io.tallystick.shard.Counter;
import io.tallystick.shard.ShardUnavailableException;
import io.tallystick.shard.engine.Follower;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * The steps between winning an election and logging a start. The order matters: every record that the counter's
 * promises name was committed before them, and so before the barrier that follows them. A log that still lacks one at
 * the barrier has been rolled back; a barrier that cannot be committed only means that the shard is unavailable.
 */
final class Promotion {
    private static final int CLAIMS = 3;

    final long term;

    private final int shard;
    private final Surroundings around;
    private final Follower follower;

    private CompletableFuture<?> awaited = new CompletableFuture<>();
    private Runnable next = () -> {};
    private int claims;
    private long barrier = -1;
    private boolean failed;

    Promotion(int shard, long term, Surroundings around, Follower follower) {
        this.shard = shard;
        this.term = term;
        this.around = around;
        this.follower = follower;
        // A leader that is cut off from its group must not fence the one that has replaced it.
        after(around.group().append(Entries.barrier()), index -> claim());
    }

    private void claim() {
        if (++claims > CLAIMS) {
            throw new ShardUnavailableException("the counter has not promised it an incarnation");
        }
        Counter counter = around.counter();
        after(counter.promisedEra(shard), era -> after(counter.ask(follower.claim(era)), this::promised));
    }

    private void promised(List<byte[]> promises) {
        if (follower.promised(promises)) {
            after(around.group().append(Entries.barrier()), index -> barrier = index);
        } else {
            claim();
        }
    }

    private <T> void after(CompletableFuture<T> answer, Consumer<T> step) {
        awaited = answer;
        next = () -> step.accept(answer.join());
        var unused = answer.whenComplete((value, failure) -> around.wake().run());
    }

    /** Takes the next step if it is due, and returns whether it was. */
    boolean advance() {
        if (barrier >= 0 || !awaited.isDone()) {
            return false;
        }
        failed = awaited.isCompletedExceptionally();
        if (!failed) {
            next.run();
        }
        return !failed;
    }

    boolean hasFailed() {
        return failed;
    }

    /** The entry to replay through, or -1 until the verifier has its promise and that entry is committed. */
    long barrier() {
        return barrier;
    }

    void abandon() {
        awaited.cancel(false);
    }
}
