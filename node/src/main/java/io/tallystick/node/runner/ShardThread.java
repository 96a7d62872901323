package io.tallystick.node.runner;

import io.tallystick.node.lifecycle.Threads;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/** The thread that owns one shard, on a single server or a cluster's node. It sleeps between turns unless it is woken. */
public final class ShardThread {
    private final Thread thread;
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private Runnable body = () -> {};

    /** The permit of {@link LockSupport#unpark} is not enough, since any lock or wait inside a turn may consume it. */
    private volatile boolean woken;

    private volatile boolean stopping;

    public ShardThread(int shard) {
        this.thread = Threads.daemon("shard-" + shard, () -> {
            try {
                body.run();
            } finally {
                ended.complete(null);
            }
        });
    }

    public void start(Runnable work) {
        body = work;
        thread.start();
    }

    /** Only the shard's thread calls this. Each turn returns how many nanoseconds may pass before the next. */
    public void takeTurnsUntil(BooleanSupplier done, LongSupplier turn) {
        for (woken = false; !done.getAsBoolean(); woken = false) {
            long idle = turn.getAsLong();
            if (!woken && !done.getAsBoolean()) {
                Threads.pause(idle);
            }
        }
    }

    /** Makes sure that a turn begins after this call. Thread-safe. */
    public void wake() {
        if (!woken) {
            woken = true;
            LockSupport.unpark(thread);
        }
    }

    public boolean isStopping() {
        return stopping;
    }

    /** Asks the thread to end, and completes when it has. Thread-safe. */
    public CompletableFuture<Void> stop() {
        stopping = true;
        wake();
        return ended();
    }

    public CompletableFuture<Void> ended() {
        return ended;
    }
}
