package io.tallystick.shard;

import java.util.concurrent.CompletableFuture;

/** Takes a request of the host's own to whichever replica leads a shard. Thread-safe. */
public interface Courier {
    /** For a shard that runs by itself, as while a generation is made. */
    Courier NONE = (shard, request) ->
            CompletableFuture.failedFuture(ShardUnavailableException.stopped("no other shard is running"));

    /** Completes, on any thread, with the voucher that the request earns, or with no bytes. It may fail, or never complete. */
    CompletableFuture<byte[]> carry(int shard, byte[] request);
}
