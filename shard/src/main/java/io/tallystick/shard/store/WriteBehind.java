package io.tallystick.shard.store;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The changes that the external page store does not have yet. They are written in batches, in order, on another thread. */
final class WriteBehind {
    /** With this many batches under way, the shard's thread waits. */
    private static final int BATCHES = 8;

    private static final int OVERHEAD_BYTES = 80;

    private record Batch(Map<Long, byte[]> changes, CompletableFuture<?> written) {}

    private final ExternalPageStore store;
    private final Executor thread;
    private final long batchBytes;

    /** The newest is first. */
    private final ArrayDeque<Batch> sent = new ArrayDeque<>();

    private Map<Long, byte[]> open = new HashMap<>();
    private long openBytes;

    /** Every task is chained to this future, so nothing is written or frozen after a write has failed. */
    private CompletableFuture<?> last = CompletableFuture.allOf();

    WriteBehind(ExternalPageStore store, Executor thread, long maxBytes) {
        this.store = store;
        this.thread = thread;
        this.batchBytes = maxBytes / (BATCHES + 1);
    }

    /** An entry's unwritten contents, or null if the store has its latest. */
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
        last = last.thenRunAsync(() -> store.write(changes), thread);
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
