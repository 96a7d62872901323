package io.tallystick.client;

import io.netty.channel.EventLoop;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.tallystick.client.Network.Demand;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Decides which thread runs a client's event loop. A blocking caller that finds the loop free runs it until its call has
 * ended, because waking another thread and being woken by it would cost more than the rest of the call. Otherwise a
 * background thread runs the loop for as long as anything is awaited. An idle client has no thread.
 */
final class LoopDriver {
    private static final Executor BACKGROUND = new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            1,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            new DefaultThreadFactory("tallystick-client", true));

    /** A caller that has left provisional results has this long to call again, before a background thread takes over. */
    private static final Executor AFTER_A_PAUSE =
            CompletableFuture.delayedExecutor(10, TimeUnit.MILLISECONDS, Runnable::run);

    /** A loop that has not run for this long first looks for connections that have ended meanwhile. */
    private static final long STALE_NANOS = TimeUnit.MICROSECONDS.toNanos(500);

    /** The end of a connection may lie behind a last message, and that behind TLS's own. */
    private static final int CATCH_UP_POLLS = 4;

    private static final long LONGEST_POLL_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final ThreadLocal<Boolean> IS_DRIVING = ThreadLocal.withInitial(() -> false);

    private final MovableEventLoop loop = new MovableEventLoop(() -> BACKGROUND.execute(this::runInBackground));
    private volatile Supplier<Demand> demand = () -> Demand.NONE;
    private long lastRun = System.nanoTime();

    /** Whether a blocking caller has found the loop taken, and so would run it next time. */
    private volatile boolean wanted;

    /** Whether the end of a pause is scheduled. */
    private volatile boolean pausing;

    EventLoop loop() {
        return loop;
    }

    void serve(Supplier<Demand> newDemand) {
        demand = newDemand;
    }

    /** Whether this thread is running any client's loop, since a callback of one client may call another. */
    static boolean isDriving() {
        return IS_DRIVING.get();
    }

    /** See {@link Network#drive}. */
    <F extends CompletableFuture<?>> F drive(Supplier<F> call, long nanos) {
        if (isDriving() || Thread.currentThread().isInterrupted() || !loop.claim()) {
            wanted = true;
            return call.get();
        }
        try {
            long start = begin();
            F future = call.get();
            var unused = future.whenComplete((result, failure) -> loop.wake());
            loop.runTasks();
            for (long left = nanos;
                    left > 0 && !future.isDone() && !Thread.currentThread().isInterrupted();
                    left = nanos - (System.nanoTime() - start)) {
                loop.poll(Math.min(left, LONGEST_POLL_NANOS));
                loop.runTasks();
            }
            return future;
        } finally {
            end();
        }
    }

    private void runInBackground() {
        loop.takeOver();
        try {
            begin();
            for (loop.runTasks(); isNeededInBackground(); loop.runTasks()) {
                // A callback may have interrupted this thread, which could then never sleep.
                Thread.interrupted();
                loop.poll(LONGEST_POLL_NANOS);
            }
            wanted = false;
        } finally {
            end();
        }
    }

    private boolean isNeededInBackground() {
        Demand now = demand.get();
        return loop.hasTasks() || now == Demand.CALLS || (now == Demand.NEWS && !wanted);
    }

    private long begin() {
        IS_DRIVING.set(true);
        long now = System.nanoTime();
        int polls = now - lastRun > STALE_NANOS ? CATCH_UP_POLLS : 0;
        while (polls > 0 && loop.poll(0)) {
            polls--;
        }
        return now;
    }

    private void end() {
        Demand left = demand.get();
        lastRun = System.nanoTime();
        IS_DRIVING.set(false);
        loop.release(left == Demand.CALLS);
        if (left == Demand.NEWS && !pausing) {
            pausing = true;
            AFTER_A_PAUSE.execute(this::endPause);
        }
    }

    /** If the loop has an owner now, that one begins the next pause when it leaves. */
    private void endPause() {
        pausing = false;
        if (loop.reserve()) {
            BACKGROUND.execute(this::runInBackground);
        }
    }
}
