package io.tallystick.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.protocol.past.Moment;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;

/**
 * The store as it was at one moment: {@link Ledger#asOf as of a time}, or in a {@link Snapshot}. The same read always gives the same
 * answer, and sees every transaction whole. Otherwise the calls are like those of {@link Tallystick}. Thread-safe.
 */
public sealed class View permits Snapshot {
    final Tallystick client;
    private final Reads reads;

    View(Tallystick client, IntFunction<Moment> moments) {
        this.client = client;
        this.reads = new Reads(client.router(), client.entries(), moments);
    }

    public final Result<Optional<Entry>> get(byte[] key) {
        return client.await(false, () -> getAsync(key));
    }

    /** Like {@link #get(byte[])}, for a key in UTF-8. */
    public final Result<Optional<Entry>> get(String key) {
        return get(key.getBytes(UTF_8));
    }

    public final CompletableFuture<Result<Optional<Entry>>> getAsync(byte[] key) {
        requireReadable(Range.of(client.entries().encryption().storedKey(Operands.key(key))));
        return reads.get(key);
    }

    public final Result<Scan> scan(Range range, int limit) {
        return client.await(false, () -> scanAsync(range, limit));
    }

    public final CompletableFuture<Result<Scan>> scanAsync(Range range, int limit) {
        requireReadable(range);
        return reads.scan(range, Direction.FORWARD, limit);
    }

    public final Result<Scan> reverseScan(Range range, int limit) {
        return client.await(false, () -> reverseScanAsync(range, limit));
    }

    public final CompletableFuture<Result<Scan>> reverseScanAsync(Range range, int limit) {
        requireReadable(range);
        return reads.scan(range, Direction.REVERSE, limit);
    }

    public final Result<Long> count(Range range) {
        return client.await(false, () -> countAsync(range));
    }

    public final CompletableFuture<Result<Long>> countAsync(Range range) {
        requireReadable(range);
        return reads.count(range);
    }

    void requireReadable(Range range) {
        client.requireOpen();
    }
}
