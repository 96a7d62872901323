package io.tallystick.shard.store;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The changes that the backing does not have yet. They go to it in batches, in order, on another thread. */
final class WriteBehind {
    /** With this many under way, the shard's thread waits. */
    private static final int BATCHES = 8;

    private static final int OVERHEAD_BYTES = 80;

    private record Batch(Map<Long, byte[]> changes, CompletableFuture<?> written) {}

    private final ExternalPageStore backing;
    private final Executor thread;
    private final long batchBytes;

    /** The newest is first. */
    private final ArrayDeque<Batch> sent = new ArrayDeque<>();

    private Map<Long, byte[]> open = new HashMap<>();
    private long openBytes;

    /** Everything is chained to this, so nothing is written or frozen after a write has failed. */
    private CompletableFuture<?> last = CompletableFuture.allOf();

    WriteBehind(ExternalPageStore backing, Executor thread, long mostBytes) {
        this.backing = backing;
        this.thread = thread;
        this.batchBytes = mostBytes / (BATCHES + 1);
    }

    /** Null if the backing is up to date. */
    byte @Nullable [] find(long id) {
        Long key = id;
        byte[] found = open.get(key);
        for (Iterator<Batch> batches = sent.iterator(); found == null && batches.hasNext(); ) {
            found = batches.next().changes.get(key);
        }
        return found;
    }

    void put(long id, byte[] contents) {
        byte[] replaced = open.put(id, contents);
        openBytes += contents.length + (replaced == null ? OVERHEAD_BYTES : -replaced.length);
        if (openBytes >= batchBytes) {
            flush();
        }
    }

    void flush() {
        if (open.isEmpty()) {
            return;
        }
        Map<Long, byte[]> changes = open;
        open = new HashMap<>();
        openBytes = 0;
        last = last.thenRunAsync(() -> backing.write(changes), thread);
        sent.addFirst(new Batch(changes, last));
        poll();
    }

    /** Runs a task after every change so far has been written, and before any later one. */
    <T> CompletableFuture<T> then(Supplier<T> task) {
        flush();
        CompletableFuture<?> written = last;
        CompletableFuture<T> result = written.thenApplyAsync(none -> task.get(), thread);
        last = CompletableFuture.allOf(written, result.handle((value, reportedToItsCaller) -> true));
        return result;
    }

    /** Forgets the batches that have been written, and throws if one could not be. */
    void poll() {
        while (!sent.isEmpty()
                && (sent.size() > BATCHES || sent.getLast().written.isDone())) {
            ExternalPages.await(sent.removeLast().written);
        }
    }

    /** Waits for whatever is under way. */
    void finish() {
        last.handle((none, tooLateToMatter) -> true).join();
    }
}
