package io.tallystick.bench.network;

import io.tallystick.bench.load.Operations;
import io.tallystick.client.Entry;
import io.tallystick.client.Mode;
import io.tallystick.client.Result;
import io.tallystick.client.Tallystick;
import io.tallystick.client.View;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;

/** A client of its own that reads one key again and again: as it is now, or as of random times. */
public final class OneKeyLine implements Line {
    private final Tallystick client;
    private final byte[] key;
    private final Instant from;
    private final long nanos;

    /** With a period of no length, it makes ordinary gets. */
    public OneKeyLine(String config, Mode mode, byte[] key, Instant from, Instant to) throws IOException {
        this.client = Tallystick.builder(Path.of(config)).mode(mode).open();
        this.key = key;
        this.from = from;
        this.nanos = Duration.between(from, to).toNanos();
    }

    /** Makes as many reads as the batch has operations. */
    @Override
    public void run(Operations batch) {
        if (batch.size() == 1) {
            requireFound(nanos == 0 ? client.get(key) : past().get(key));
            return;
        }
        var calls = new ArrayList<CompletableFuture<Result<Optional<Entry>>>>(batch.size());
        while (calls.size() < batch.size()) {
            calls.add(nanos == 0 ? client.getAsync(key) : past().getAsync(key));
        }
        calls.get(calls.size() - 1).join();
        calls.forEach(call -> requireFound(call.join()));
    }

    private static void requireFound(Result<Optional<Entry>> read) {
        if (read.value().isEmpty()) {
            throw new IllegalStateException("the benchmark's key is missing");
        }
    }

    private View past() {
        return client.ledger().asOf(from.plusNanos(ThreadLocalRandom.current().nextLong(nanos)));
    }

    @Override
    public long settle() {
        client.verify();
        return 0;
    }

    @Override
    public void close() {
        client.close();
    }
}
