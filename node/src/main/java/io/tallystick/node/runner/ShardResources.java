package io.tallystick.node.runner;

import io.tallystick.node.lifecycle.Threads;
import io.tallystick.node.pages.PageStoreFactory;
import io.tallystick.protocol.verifier.VerifierPort;
import io.tallystick.shard.Counter;
import io.tallystick.shard.Courier;
import io.tallystick.shard.Log;
import io.tallystick.shard.checkpoint.CheckpointStore;
import io.tallystick.shard.engine.Environment;
import io.tallystick.shard.engine.MemoryBudget;
import io.tallystick.shard.link.VerifierPipeline;
import io.tallystick.shard.store.Pages;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.ExecutorService;

/** What one verifier's shard needs in a server besides its log: pages, and threads for the verifier and for checkpoints. */
public final class ShardResources implements AutoCloseable {
    private static final int PAGE_THREADS = 18;

    private final ExecutorService verifierThread;
    private final ExecutorService checkpointThread;
    private final ExecutorService pageThreads;
    private final Pages pages;
    private final MemoryBudget memoryBudget;

    private final VerifierPort verifier;

    /** Opens the resources of one of the {@code shards} shards on this node. */
    public ShardResources(int shard, Path directory, int shards, PageStoreFactory pageStores, VerifierPort verifier) {
        this.pageThreads = Threads.atMost(PAGE_THREADS, "pages-" + shard);
        this.pages = pageStores.pages(shard, directory, shards, pageThreads);
        this.memoryBudget = pageStores.budgetFor(shards);
        this.verifier = verifier;
        this.verifierThread = Threads.single("verifier-" + shard);
        this.checkpointThread = Threads.single("checkpoint-" + shard);
    }

    public Environment environment(
            Log log, CheckpointStore checkpoints, Counter counter, Courier courier, Runnable wake) {
        return new Environment(
                verifier,
                verifierThread,
                pages,
                memoryBudget,
                log,
                checkpoints,
                checkpointThread,
                counter,
                courier,
                System::nanoTime,
                () -> ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now()),
                wake);
    }

    @Override
    public void close() {
        if (verifier instanceof VerifierPipeline remote) {
            remote.close();
        }
        Threads.finish(verifierThread);
        Threads.finish(checkpointThread);
        pages.close();
        Threads.finish(pageThreads);
    }
}
