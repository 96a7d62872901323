package io.tallystick.bench.network;

import static io.tallystick.bench.load.Operations.GET;
import static io.tallystick.bench.load.Operations.word;

import io.tallystick.bench.load.Operations;
import io.tallystick.client.Mode;
import io.tallystick.client.Result;
import io.tallystick.client.Tallystick;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAccumulator;

/** A Java client of its own, through the public API. */
public final class TallyLine implements Line {
    private final Tallystick client;
    private final LongAccumulator worstDelayNanos = new LongAccumulator(Math::max, 0);

    public TallyLine(String config, Mode mode) throws IOException {
        client = Tallystick.builder(Path.of(config)).mode(mode).open();
    }

    @Override
    public void run(Operations batch) {
        if (batch.size() > 1) {
            pipeline(batch);
        } else if (batch.kind(0) == GET) {
            requireFound(client.get(word(batch.key(0))));
        } else {
            client.put(word(batch.key(0)), word(batch.value()));
        }
    }

    private void pipeline(Operations batch) {
        var calls = new ArrayList<CompletableFuture<? extends Result<?>>>(batch.size());
        for (int i = 0; i < batch.size(); i++) {
            byte[] key = word(batch.key(i));
            calls.add(batch.kind(i) == GET ? client.getAsync(key) : client.putAsync(key, word(batch.value())));
        }
        var unused = calls.get(0).thenAccept(this::timeUntilFinal);
        // Replies come in order, so waiting for the last first wakes this thread only once.
        calls.get(calls.size() - 1).join();
        calls.forEach(call -> requireFound(call.join()));
    }

    private void timeUntilFinal(Result<?> result) {
        long replied = System.nanoTime();
        var unused = result.whenFinal().thenRun(() -> worstDelayNanos.accumulate(System.nanoTime() - replied));
    }

    private static void requireFound(Result<?> result) {
        if (result.value().equals(Optional.empty())) {
            throw new IllegalStateException("a read found nothing");
        }
    }

    @Override
    public long settle() {
        client.verify();
        return worstDelayNanos.getThenReset();
    }

    @Override
    public void close() {
        client.close();
    }
}
