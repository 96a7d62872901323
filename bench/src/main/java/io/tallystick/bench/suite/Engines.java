package io.tallystick.bench.suite;

import io.tallystick.bench.engine.Store;
import io.tallystick.bench.engine.Stores;
import io.tallystick.bench.engine.UnverifiedEngine;
import io.tallystick.bench.engine.VerifiedEngine;
import io.tallystick.bench.load.Mix;
import io.tallystick.bench.load.Skew;
import io.tallystick.bench.load.Worker;
import io.tallystick.shard.engine.ShardOptions;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** Starts the contenders that run in process. */
final class Engines {
    /** The most that the engine ever defers. It holds 24 million of these records. */
    static final long MAX_WEIGHT = ShardOptions.MAX_DEFERRED_BYTES;

    private static final int HEAP_MEGABYTES = 7 << 10;

    private Engines() {}

    static Worker<Stores<VerifiedEngine>> verified(int records, int shards, boolean oneThread) throws IOException {
        return loaded(() -> new Stores<>(
                records,
                Stream.generate(() -> new VerifiedEngine(ShardOptions.defaults(Plan.VERIFY_WITHIN, shards), oneThread))
                        .limit(shards)
                        .toList()));
    }

    /** Nothing is deferred, and the verifier keeps only the root and the path that it is using. */
    static Worker<Stores<VerifiedEngine>> merkleTree(int records) throws IOException {
        return loaded(() -> new Stores<>(
                records,
                List.of(new VerifiedEngine(
                        new ShardOptions(Plan.VERIFY_WITHIN, 0, ShardOptions.FEWEST_CACHED_NODES, 0, 1), false))));
    }

    static Worker<Stores<UnverifiedEngine>> unverified(int records, long weight) throws IOException {
        return loaded(() -> new Stores<>(records, List.of(new UnverifiedEngine(weight))));
    }

    static <S extends Store> Worker<Stores<S>> plain(Worker.Factory<Stores<S>> factory) throws IOException {
        return new Worker<>(HEAP_MEGABYTES, factory);
    }

    private static <S extends Store> Worker<Stores<S>> loaded(Worker.Factory<Stores<S>> factory) throws IOException {
        return new Worker<>(HEAP_MEGABYTES, true, factory);
    }

    /** Waits for the workers to load, which they do side by side. */
    static void awaitLoaded(Worker<?>... workers) throws IOException {
        for (Worker<?> worker : workers) {
            worker.call(contender -> true);
        }
    }

    static <S extends Store> Turns.Contender under(Worker<Stores<S>> worker, Mix mix, Skew skew) {
        return time -> worker.call(stores -> stores.run(mix, skew, time));
    }
}
