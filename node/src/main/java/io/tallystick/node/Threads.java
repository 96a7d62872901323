package io.tallystick.node;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** The helper threads that shards and the counter hand work to. */
final class Threads {
    private Threads() {}

    static ExecutorService single(String name) {
        return Executors.newSingleThreadExecutor(task -> daemon(name, task));
    }

    static Thread daemon(String name, Runnable task) {
        var thread = new Thread(task, "tallystick-" + name);
        thread.setDaemon(true);
        return thread;
    }

    /** Lets queued work end. It is never interrupted, since that would close a file in the middle of a write. */
    static void finish(ExecutorService thread) {
        thread.shutdown();
        try {
            thread.awaitTermination(1, TimeUnit.MINUTES);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
