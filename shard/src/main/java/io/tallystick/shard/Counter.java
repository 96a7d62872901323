package io.tallystick.shard;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The way to the endorsers. Requests and answers are opaque here: only verifiers and endorsers can make them. */
public interface Counter {
    /** The newest era that has been promised for the shard, so that a start can ask for the next. */
    CompletableFuture<Long> promisedEra(int shard);

    /** Puts a request to the endorsers. Completes with the answers that came, or exceptionally if none can. */
    CompletableFuture<List<byte[]>> ask(byte[] request);

    /** Whether {@link #ask} would first have to wait for another shard's request. */
    default boolean isBusy() {
        return false;
    }
}
