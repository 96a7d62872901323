package io.tallystick.client;

import io.tallystick.protocol.channel.Frame;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;

/** A request on its way to a result. One with no request is a barrier: it waits for all that came before it. */
final class Call<T> {
    /** What a call costs to keep besides its request. */
    private static final int OVERHEAD_BYTES = 256;

    final byte[] request;
    final boolean mayWrite;

    /** {@link Frame#VOUCH}, {@link Frame#REDEEM} or 0. With either, it has a frame to itself, and the reply's note comes before its payload. */
    final int receiptFlag;

    final Decoders.Decoder<T> decoder;
    final long deadlineNanos;
    final CompletableFuture<Result<T>> future = new CompletableFuture<>();

    Call(byte[] request, boolean mayWrite, int receiptFlag, Decoders.Decoder<T> decoder, long deadlineNanos) {
        this.request = request;
        this.mayWrite = mayWrite;
        this.receiptFlag = receiptFlag;
        this.decoder = decoder;
        this.deadlineNanos = deadlineNanos;
    }

    boolean isBarrier() {
        return request.length == 0;
    }

    boolean isOverdue(long now) {
        return now - deadlineNanos >= 0;
    }

    int cost() {
        return OVERHEAD_BYTES + request.length;
    }

    void fail(Throwable failure) {
        future.completeExceptionally(failure);
    }

    /** Removes calls from the head of a queue while they have ended or are overdue, and fails the overdue ones. */
    static void expire(Queue<Call<?>> calls, Predicate<Call<?>> isOverdue, Function<Call<?>, Throwable> failure) {
        for (Call<?> call; (call = calls.peek()) != null; calls.remove()) {
            if (!call.future.isDone()) {
                if (!isOverdue.test(call)) {
                    return;
                }
                call.fail(failure.apply(call));
            }
        }
    }
}
