package io.tallystick.bench.engine;

import io.tallystick.bench.load.Mix;
import io.tallystick.bench.load.Operations;
import io.tallystick.bench.load.Sample;
import io.tallystick.bench.load.Skew;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.atomic.LongAdder;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

/** A contender in process: loaded stores that share the records evenly, each driven by one JMH thread. */
public final class Stores<S extends Store> implements Closeable {
    private final List<S> stores;
    private final List<Operations> generators;

    public Stores(int records, List<S> stores) {
        this.stores = stores;
        int share = records / stores.size();
        this.generators = stores.stream().map(store -> new Operations(share, 0)).toList();
        stores.forEach(store -> store.load(share));
    }

    public S first() {
        return stores.get(0);
    }

    public Sample run(Mix mix, Skew skew, Duration time) throws RunnerException {
        var operations = new LongAdder();
        var worstDelay = new LongAccumulator(Math::max, 0);
        TurnBenchmark.turn = thread -> {
            Store store = stores.get(thread);
            long done = 0;
            for (long end = System.nanoTime() + time.toNanos(); System.nanoTime() - end < 0; done += Operations.BATCH) {
                store.submit(generators.get(thread).next(mix, skew, Operations.BATCH));
            }
            worstDelay.accumulate(store.settle());
            operations.add(done);
        };
        RunResult result = new Runner(new OptionsBuilder()
                        .include(TurnBenchmark.class.getName())
                        .forks(0)
                        .threads(stores.size())
                        .verbosity(VerboseMode.SILENT)
                        .shouldFailOnError(true)
                        .build())
                .runSingle();
        return new Sample(operations.sum(), (long) result.getPrimaryResult().getScore(), worstDelay.get(), 0);
    }

    @Override
    public void close() throws IOException {
        for (Store store : stores) {
            store.close();
        }
    }
}
