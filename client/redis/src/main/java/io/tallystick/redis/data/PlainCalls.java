package io.tallystick.redis.data;

import io.tallystick.client.Result;
import io.tallystick.redis.wire.ErrorReply;
import io.tallystick.redis.wire.Reply;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Brings the results of plain GETs and SETs back to the gateway's thread. A shard answers in order, so the calls that
 * one turn of that thread makes to a shard need one hand-off between them, instead of one each.
 */
final class PlainCalls {
    private record Call<T>(
            CompletableFuture<Result<T>> future, Function<Result<T>, Reply> toReply, Consumer<Reply> done) {
        void finish() {
            Reply reply;
            try {
                reply = toReply.apply(future.join());
            } catch (CompletionException | CancellationException | ErrorReply e) {
                reply = Failures.reply(e);
            }
            done.accept(reply);
        }
    }

    private final Executor thread;
    private final Map<Integer, ArrayDeque<Call<?>>> thisTurn = new HashMap<>();

    PlainCalls(Executor thread) {
        this.thread = thread;
    }

    <T> void add(
            int shard, CompletableFuture<Result<T>> future, Function<Result<T>, Reply> toReply, Consumer<Reply> done) {
        if (thisTurn.isEmpty()) {
            thread.execute(this::endTurn);
        }
        thisTurn.computeIfAbsent(shard, unused -> new ArrayDeque<>()).add(new Call<>(future, toReply, done));
    }

    private void endTurn() {
        thisTurn.values().forEach(calls -> finishAfter(calls.getLast(), calls));
        thisTurn.clear();
    }

    private void finishAfter(Call<?> awaited, ArrayDeque<Call<?>> calls) {
        var unused = awaited.future.whenCompleteAsync((result, failure) -> finish(calls), thread);
    }

    private void finish(ArrayDeque<Call<?>> calls) {
        while (!calls.isEmpty() && calls.getFirst().future.isDone()) {
            calls.remove().finish();
        }
        // A call that fails may end before the earlier ones.
        if (!calls.isEmpty()) {
            finishAfter(calls.getFirst(), calls);
        }
    }
}
