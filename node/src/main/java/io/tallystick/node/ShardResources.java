package io.tallystick.node;

import io.tallystick.protocol.verifier.VerifierPort;
import io.tallystick.shard.Counter;
import io.tallystick.shard.Environment;
import io.tallystick.shard.Log;
import io.tallystick.shard.checkpoint.CheckpointStore;
import io.tallystick.shard.link.VerifierPipeline;
import io.tallystick.shard.store.ChroniclePageStore;
import io.tallystick.shard.store.PackedPages;
import io.tallystick.shard.store.PageStore;
import java.util.concurrent.ExecutorService;

/** What one verifier's shard needs in a server besides its log: pages, and threads for the verifier and for checkpoints. */
public final class ShardResources implements AutoCloseable {
    private final ExecutorService verifierThread;
    private final ExecutorService checkpointThread;
    private final PageStore pages = new PackedPages(new ChroniclePageStore());

    private final VerifierPort verifier;

    public ShardResources(int shard, VerifierPort verifier) {
        this.verifier = verifier;
        this.verifierThread = Threads.single("verifier-" + shard);
        this.checkpointThread = Threads.single("checkpoint-" + shard);
    }

    public Environment environment(Log log, CheckpointStore checkpoints, Counter counter, Runnable wake) {
        return new Environment(
                verifier, verifierThread, pages, log, checkpoints, checkpointThread, counter, System::nanoTime, wake);
    }

    @Override
    public void close() {
        if (verifier instanceof VerifierPipeline remote) {
            remote.close();
        }
        Threads.finish(verifierThread);
        Threads.finish(checkpointThread);
        pages.close();
    }
}
