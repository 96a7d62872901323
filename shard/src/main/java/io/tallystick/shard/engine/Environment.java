package io.tallystick.shard.engine;

import io.tallystick.protocol.verifier.VerifierPort;
import io.tallystick.shard.Counter;
import io.tallystick.shard.Courier;
import io.tallystick.shard.Log;
import io.tallystick.shard.checkpoint.CheckpointStore;
import io.tallystick.shard.store.Pages;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;

/**
 * Everything outside a shard that it uses. A shard starts no thread and reads no clock of its own, so a test can
 * control all of it.
 *
 * @param verifierThread runs the verifier's large batches, one at a time and in order
 * @param checkpointThread writes checkpoints, one task at a time and in order
 * @param clock monotonic nanoseconds
 * @param timeOfDay microseconds since 1970
 * @param wake asks, from any thread, for {@link Shard#poll} to be called again
 */
public record Environment(
        VerifierPort verifier,
        Executor verifierThread,
        Pages pages,
        MemoryBudget memoryBudget,
        Log log,
        CheckpointStore checkpoints,
        Executor checkpointThread,
        Counter counter,
        Courier courier,
        LongSupplier clock,
        LongSupplier timeOfDay,
        Runnable wake) {
    long now() {
        return clock.getAsLong();
    }
}
