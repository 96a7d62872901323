package io.tallystick.node.runner;

import io.tallystick.shard.Counter;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Makes the rounds of a counter that blocks on an executor. */
record AsyncCounter(Counter blocking, Executor executor) implements Counter {
    @Override
    public CompletableFuture<Long> promisedEra(int shard) {
        return blocking.promisedEra(shard);
    }

    @Override
    public CompletableFuture<List<byte[]>> ask(byte[] request) {
        return CompletableFuture.completedFuture(request).thenComposeAsync(blocking::ask, executor);
    }
}
