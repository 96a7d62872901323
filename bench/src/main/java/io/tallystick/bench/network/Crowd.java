package io.tallystick.bench.network;

import io.tallystick.bench.load.Details;
import io.tallystick.bench.load.Mix;
import io.tallystick.bench.load.Operations;
import io.tallystick.bench.load.Sample;
import io.tallystick.bench.load.Skew;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;

/** A contender over the network: threads that each have a generator, and a connection to one server. */
public final class Crowd implements Closeable {
    private final int records;
    private final List<Line> lines = new ArrayList<>();
    private final List<Operations> generators = new ArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final LongAdder operations = new LongAdder();
    private int streams;
    private CompletableFuture<Sample> background = new CompletableFuture<>();
    private volatile boolean stopping;

    public Crowd(int records) {
        this.records = records;
    }

    /** Replaces the connections with {@code count} new ones. */
    public int dial(int count, Line.Dialler dialler) throws IOException {
        hangUp();
        for (int i = 0; i < count; i++) {
            lines.add(dialler.open());
            generators.add(new Operations(records, streams++));
        }
        return count;
    }

    /** Replaces the connections with one new one, which {@code count} threads share. */
    public int share(int count, Line.Dialler dialler) throws IOException {
        hangUp();
        Line shared = dialler.open();
        return dial(count, () -> shared);
    }

    /** Stores every record, in scattered order. */
    public Sample load() {
        var next = new AtomicInteger();
        return drive(generator -> {
            int first = next.getAndAdd(Operations.BATCH);
            return first < records ? Optional.of(generator.load(first, false)) : Optional.empty();
        });
    }

    public Sample run(Mix mix, int batch, Duration time) {
        return run(mix, Skew.ZIPF, batch, time);
    }

    public Sample run(Mix mix, Skew skew, int batch, Duration time) {
        long end = System.nanoTime() + time.toNanos();
        return runWhile(mix, skew, batch, () -> System.nanoTime() - end < 0);
    }

    public Sample runWhile(Mix mix, int batch, BooleanSupplier goOn) {
        return runWhile(mix, Skew.ZIPF, batch, goOn);
    }

    private Sample runWhile(Mix mix, Skew skew, int batch, BooleanSupplier goOn) {
        return drive(
                generator -> goOn.getAsBoolean() ? Optional.of(generator.next(mix, skew, batch)) : Optional.empty());
    }

    /** Makes blocking calls in the background, until {@link #stop}. */
    public boolean start(Mix mix) {
        stopping = false;
        background = CompletableFuture.supplyAsync(() -> runWhile(mix, 1, () -> !stopping), threads);
        return true;
    }

    public Sample stop() {
        stopping = true;
        return background.join();
    }

    /** The operations answered so far in this turn. Thread-safe. */
    public long operations() {
        return operations.sum();
    }

    private Sample drive(Function<Operations, Optional<Operations>> source) {
        operations.reset();
        var latency = new Recorder(3);
        KernelCounts counts = KernelCounts.now();
        long start = System.nanoTime();
        List<CompletableFuture<Long>> running = IntStream.range(0, lines.size())
                .mapToObj(i -> CompletableFuture.supplyAsync(
                        () -> drive(lines.get(i), () -> source.apply(generators.get(i)), latency), threads))
                .toList();
        long worstDelay =
                running.stream().mapToLong(CompletableFuture::join).max().orElseThrow();
        long nanos = System.nanoTime() - start;
        Histogram took = latency.getIntervalHistogram();
        Details details = counts.since(
                operations.sum(), took.getValueAtPercentile(99) / 1e3, took.getValueAtPercentile(99.9) / 1e3);
        return new Sample(operations.sum(), nanos, worstDelay, took.getValueAtPercentile(50), details);
    }

    private long drive(Line line, Supplier<Optional<Operations>> source, Recorder latency) {
        for (Optional<Operations> batch = source.get(); batch.isPresent(); batch = source.get()) {
            long sent = System.nanoTime();
            line.run(batch.get());
            latency.recordValue(System.nanoTime() - sent);
            operations.add(batch.get().size());
        }
        return line.settle();
    }

    @Override
    public void close() throws IOException {
        threads.shutdown();
        hangUp();
    }

    private void hangUp() throws IOException {
        for (Line line : Set.copyOf(lines)) {
            line.close();
        }
        lines.clear();
        generators.clear();
    }
}
