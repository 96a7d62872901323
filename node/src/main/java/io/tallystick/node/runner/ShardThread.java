package io.tallystick.node.runner;

import static java.util.Objects.requireNonNull;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.EventLoop;
import io.netty.channel.ManualIoEventLoop;
import io.netty.channel.nio.NioIoHandler;
import io.tallystick.node.lifecycle.Threads;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The thread that owns one shard, on a single server or a cluster's node. Between turns it is the event loop of the shard's
 * connections, and it makes the shard's short syncs itself. A small round thus runs to its end without waking another thread.
 */
public final class ShardThread {
    /** A sync waits this long for the shard to run out of other work, and then goes to a thread of its own. */
    private static final long HOLD_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    /** Syncs that take longer than this on average are left to their own thread, so that the shard serves meanwhile. */
    private static final long SLOW_SYNC_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private static final long LONGEST_SLEEP_NANOS = TimeUnit.HOURS.toNanos(1);

    /** A connection that is closing needs a few passes of the loop to leave it. */
    private static final int LAST_PASSES = 8;

    /** A thread that is stuck would never notice that the connections waiting for it have closed, and free their places. */
    private static final int MAX_ARRIVING = 128;

    private record Held(Syncs syncs, Runnable task, long since) {}

    private final Thread thread;
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final ArrayDeque<Held> held = new ArrayDeque<>();
    private final AtomicInteger arriving = new AtomicInteger();
    private Runnable body = () -> {};
    private boolean takingTurns;

    /** Null unless the thread runs. */
    private volatile @Nullable ManualIoEventLoop loop;

    private volatile boolean woken;
    private volatile boolean stopping;

    public ShardThread(int shard) {
        this.thread = Threads.daemon("shard-" + shard, this::run);
    }

    public void start(Runnable work) {
        body = work;
        thread.start();
    }

    private void run() {
        try {
            var opened = new ManualIoEventLoop(thread, NioIoHandler.newFactory()) {
                @Override
                protected boolean canBlock() {
                    return !woken;
                }
            };
            loop = opened;
            try {
                body.run();
            } finally {
                close(opened);
            }
        } finally {
            ended.complete(null);
        }
    }

    private void close(ManualIoEventLoop opened) {
        synchronized (this) {
            loop = null;
        }
        for (int pass = 0; pass < LAST_PASSES; pass++) {
            opened.runNow();
        }
        var unused = opened.shutdownGracefully(0, 0, TimeUnit.SECONDS);
        while (!opened.isTerminated()) {
            opened.runNow();
        }
    }

    /** Registers a channel that is on no event loop, unless this thread has ended or is far behind. Thread-safe. */
    public synchronized Optional<ChannelFuture> adopt(Channel channel) {
        EventLoop running = loop;
        if (running == null || arriving.get() >= MAX_ARRIVING) {
            return Optional.empty();
        }
        arriving.incrementAndGet();
        return Optional.of(running.register(channel).addListener(arrived -> arriving.decrementAndGet()));
    }

    /** Only the shard's thread calls this. Each turn returns how many nanoseconds may pass before the next. */
    public void takeTurnsUntil(BooleanSupplier done, LongSupplier turn) {
        ManualIoEventLoop sockets = requireNonNull(loop);
        takingTurns = true;
        try {
            for (woken = false; !done.getAsBoolean(); woken = false) {
                long idle = turn.getAsLong();
                if (!held.isEmpty() && !mayHold()) {
                    handOver();
                }
                if (idle > 0 && held.isEmpty() && !done.getAsBoolean()) {
                    sockets.run(Math.min(idle, LONGEST_SLEEP_NANOS));
                } else if (sockets.runNow() == 0 && idle > 0 && !woken) {
                    syncHere();
                }
            }
        } finally {
            takingTurns = false;
            handOver();
        }
    }

    private boolean mayHold() {
        for (Held waiting : held) {
            if (!waiting.syncs.isQuick() || System.nanoTime() - waiting.since > HOLD_NANOS) {
                return false;
            }
        }
        return true;
    }

    private void syncHere() {
        for (Held next; (next = held.poll()) != null; ) {
            next.syncs.runTimed(next.task);
        }
    }

    private void handOver() {
        for (Held next; (next = held.poll()) != null; ) {
            next.syncs.runInBackground(next.task);
        }
    }

    /**
     * Returns an executor for tasks that wait for a disk. A task that a turn submits runs between turns if {@code isShort} holds, the
     * disk is fast and the shard has nothing else to do. Any other runs on {@code background}. A turn must not wait for a task.
     */
    public Executor syncs(Executor background, BooleanSupplier isShort) {
        return new Syncs(background, isShort);
    }

    private final class Syncs implements Executor {
        private final Executor background;
        private final BooleanSupplier isShort;
        private final AtomicInteger inBackground = new AtomicInteger();
        private volatile long usualNanos;

        Syncs(Executor background, BooleanSupplier isShort) {
            this.background = background;
            this.isShort = isShort;
        }

        @Override
        public void execute(Runnable task) {
            if (thread.equals(Thread.currentThread()) && takingTurns) {
                held.add(new Held(this, task, System.nanoTime()));
            } else {
                runInBackground(task);
            }
        }

        boolean isQuick() {
            return inBackground.get() == 0 && usualNanos < SLOW_SYNC_NANOS && isShort.getAsBoolean();
        }

        void runInBackground(Runnable task) {
            inBackground.incrementAndGet();
            background.execute(() -> {
                try {
                    runTimed(task);
                } finally {
                    inBackground.decrementAndGet();
                }
            });
        }

        void runTimed(Runnable task) {
            long start = System.nanoTime();
            task.run();
            long before = usualNanos;
            usualNanos = before + (System.nanoTime() - start - before) / 8;
        }
    }

    /** Makes sure that a turn begins after this call. Thread-safe. */
    public void wake() {
        if (!woken) {
            woken = true;
            ManualIoEventLoop running = loop;
            if (running != null) {
                running.wakeup();
            }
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
