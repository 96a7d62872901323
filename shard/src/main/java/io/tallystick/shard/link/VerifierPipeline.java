package io.tallystick.shard.link;

import io.tallystick.protocol.verifier.VerifierPort;
import io.tallystick.shard.ShardUnavailableException;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongConsumer;

/**
 * A verifier in another process, which is sent each batch without waiting for the one before. When it cannot be reached,
 * every batch fails with a {@link ShardUnavailableException} that {@link ShardUnavailableException#isOutage says so}.
 */
public interface VerifierPipeline extends VerifierPort {
    /** The array is free again on return. {@code took} hears, on any thread, how long the verifier spent. */
    CompletableFuture<byte[]> send(byte[] batch, int length, LongConsumer took);

    /** Like {@link #send}, and waits for the answer on the caller's thread. Every earlier batch must have been answered. */
    byte[] exchange(byte[] batch, int length, LongConsumer took);

    /** Ends the verifier. */
    void close();

    @Override
    default byte[] execute(byte[] batch, int length) {
        return VerifierLink.await(send(batch, length, nanos -> {}));
    }
}
