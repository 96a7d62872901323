package io.tallystick.node.lifecycle;

import io.tallystick.recovery.counter.ClusterCounter;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Makes the node's daemon threads and executors, and waits for them. */
public final class Threads {
    private Threads() {}

    public static ExecutorService single(String name) {
        return Executors.newSingleThreadExecutor(task -> daemon(name, task));
    }

    public static Thread daemon(String name, Runnable task) {
        var thread = new Thread(task, "tallystick-" + name);
        thread.setDaemon(true);
        return thread;
    }

    /** Shuts down and waits for queued work. It never interrupts, since that would close a file during a write. */
    public static void finish(ExecutorService thread) {
        thread.shutdown();
        try {
            thread.awaitTermination(1, TimeUnit.MINUTES);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    public static ExecutorService many(String name) {
        return Executors.newCachedThreadPool(task -> daemon(name, task));
    }

    /** Threads are made when there is work, and end when there has been none for a while. */
    public static ExecutorService atMost(int threads, String name) {
        var pool = new ThreadPoolExecutor(
                threads, threads, 10, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), task -> daemon(name, task));
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    public static ScheduledExecutorService timer(String name) {
        return Executors.newSingleThreadScheduledExecutor(task -> daemon(name, task));
    }

    /** Once the timer has been shut down, tasks are dropped. */
    public static ClusterCounter.Timer later(ScheduledExecutorService timer) {
        return (task, delayNanos) -> {
            try {
                var unused = timer.schedule(task, delayNanos, TimeUnit.NANOSECONDS);
            } catch (RejectedExecutionException stopping) {
                // The timer's user is stopping, so nobody waits for the task.
            }
        };
    }

    public static <T> CompletableFuture<T> supply(Callable<T> work, Executor thread) {
        Supplier<T> unchecked = () -> {
            try {
                return work.call();
            } catch (Exception e) {
                throw new CompletionException(e);
            }
        };
        return CompletableFuture.supplyAsync(unchecked, thread);
    }

    public static CompletableFuture<Void> allOf(Stream<? extends CompletableFuture<?>> tasks) {
        return CompletableFuture.allOf(tasks.toArray(CompletableFuture<?>[]::new));
    }

    /** Waits this long, or until the thread is unparked. */
    public static void pause(long nanos) {
        if (nanos > 0) {
            LockSupport.parkNanos(Math.min(nanos, TimeUnit.HOURS.toNanos(1)));
        }
    }
}
