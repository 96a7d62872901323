package io.tallystick.bench.disk;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.bench.load.Sample;
import io.tallystick.bench.network.ServerProcess;
import io.tallystick.cli.Tally;
import io.tallystick.client.Entry;
import io.tallystick.client.LimitExceededException;
import io.tallystick.client.Mode;
import io.tallystick.client.Tallystick;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.PrimitiveIterator;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** A real server on RocksDB with direct I/O, its verifier in a process of 96 MiB, and one deferred client with a data key. */
public final class EncryptedNode implements DiskStore {
    private static final int BATCHES_UNDER_WAY = 4;

    private final Path home;
    private final String[] options;
    private ServerProcess server;
    private Tallystick client;

    public EncryptedNode(Path home, long memoryBytes) throws IOException {
        this.home = home;
        String store = "--store rocksdb --direct-io --memory " + (memoryBytes >> 20) + "m";
        this.options = (store + " --placement process --verifier-heap 96m").split(" ", -1);
        server = ServerProcess.tallystick(home, options);
        var messages = new ByteArrayOutputStream();
        var err = new PrintStream(messages, true, UTF_8);
        String key = home.resolve("data.key").toString();
        String[] command = {"--home", home.toString(), "data-key", "create", key};
        if (Tally.run(InputStream.nullInputStream(), messages, err, command) != 0) {
            throw new IOException(messages.toString(UTF_8));
        }
        client = connect(home);
    }

    private static Tallystick connect(Path home) throws IOException {
        return Tallystick.builder(home.resolve("client.conf"))
                .mode(Mode.DEFERRED)
                .timeout(Duration.ofMinutes(5))
                .open();
    }

    @Override
    public void write(PrimitiveIterator.OfInt numbers) {
        var random = new SplittableRandom();
        pipeline(numbers::hasNext, () -> {
            int number = numbers.nextInt();
            return client.putAsync(Records.key(number), Records.value(number, random));
        });
    }

    /** Like {@link #write}, but returns false if the server has reached its memory setting. */
    public boolean accepts(PrimitiveIterator.OfInt numbers) {
        try {
            write(numbers);
            return true;
        } catch (CompletionException e) {
            if (e.getCause() instanceof LimitExceededException) {
                return false;
            }
            throw e;
        }
    }

    @Override
    public Sample run(int records, int readPercent, Duration time) {
        var random = new SplittableRandom();
        long start = System.nanoTime();
        long done = pipeline(() -> System.nanoTime() - start < time.toNanos(), () -> {
            int number = random.nextInt(records);
            return random.nextInt(100) < readPercent
                    ? client.getAsync(Records.key(number))
                            .thenAccept(found -> Records.check(
                                    number, found.value().map(Entry::value).orElse(null)))
                    : client.putAsync(Records.key(number), Records.value(number, random));
        });
        return new Sample(done, System.nanoTime() - start, 0, 0);
    }

    /** Returns how many calls it made, once every result is final. */
    private long pipeline(BooleanSupplier more, Supplier<CompletableFuture<?>> call) {
        var batches = new ArrayDeque<CompletableFuture<?>>();
        long done = 0;
        while (more.getAsBoolean()) {
            var calls = new ArrayList<CompletableFuture<?>>();
            while (calls.size() < BATCH && more.getAsBoolean()) {
                calls.add(call.get());
            }
            done += calls.size();
            batches.add(CompletableFuture.allOf(calls.toArray(CompletableFuture<?>[]::new)));
            if (batches.size() == BATCHES_UNDER_WAY) {
                batches.remove().join();
            }
        }
        batches.forEach(CompletableFuture::join);
        client.verify();
        return done;
    }

    @Override
    public void settle() {
        server.awaitQuiet();
    }

    public long peakResidentBytes() throws IOException {
        return server.peakResidentBytes();
    }

    /** Stops the server, and returns how long it then takes to be ready again. */
    public Duration restart() throws IOException {
        client.close();
        server.stop();
        server.close();
        long start = System.nanoTime();
        server = ServerProcess.tallystick(home, options);
        client = connect(home);
        return Duration.ofNanos(System.nanoTime() - start);
    }

    @Override
    public void close() {
        try (ServerProcess ending = server) {
            client.close();
        }
    }
}
