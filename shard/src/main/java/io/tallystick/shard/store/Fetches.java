package io.tallystick.shard.store;

import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;

/** The reads that are under way, ahead of need and on other threads. */
final class Fetches {
    /** Takes in what has been read, on the shard's thread. */
    interface Arrivals {
        void arrived(long id, byte[] contents);
    }

    private record Fetch(long[] ids, long bytes, CompletableFuture<byte[][]> contents) {}

    private final ExternalPageStore store;
    private final Executor threads;
    private final Arrivals arrivals;
    private final Map<Long, Fetch> byId = new HashMap<>();
    private final Set<Fetch> underWay = new HashSet<>();
    private final Queue<Fetch> ended = new ConcurrentLinkedQueue<>();
    private long bytesUnderWay;

    // What the next call of start is to read, and to wait for.
    private final Set<Long> wanted = new LinkedHashSet<>();
    private final Set<Fetch> awaited = new HashSet<>();
    private long wantedBytes;

    Fetches(ExternalPageStore store, Executor threads, Arrivals arrivals) {
        this.store = store;
        this.threads = threads;
        this.arrivals = arrivals;
    }

    long bytesUnderWay() {
        return bytesUnderWay;
    }

    long wantedBytes() {
        return wantedBytes;
    }

    boolean isUnderWay(long id) {
        return byId.containsKey(id);
    }

    void want(long id, int bytes) {
        Fetch earlier = byId.get(id);
        if (earlier != null) {
            awaited.add(earlier);
        } else if (wanted.add(id)) {
            wantedBytes += bytes;
        }
    }

    /** Completes when all that was wanted since the last call has been read, or could not be. */
    CompletableFuture<?> start() {
        long[] ids = wanted.stream().mapToLong(Long::longValue).toArray();
        int parts = Math.min(ids.length, store.parallelReads());
        for (int part = 0; part < parts; part++) {
            long[] share = Arrays.copyOfRange(ids, ids.length * part / parts, ids.length * (part + 1) / parts);
            awaited.add(begin(share, wantedBytes / parts));
        }
        var all = CompletableFuture.allOf(
                awaited.stream().map(fetch -> fetch.contents).toArray(CompletableFuture<?>[]::new));
        wanted.clear();
        awaited.clear();
        wantedBytes = 0;
        return all;
    }

    private Fetch begin(long[] ids, long bytes) {
        var fetch = new Fetch(ids, bytes, CompletableFuture.supplyAsync(() -> store.read(ids), threads));
        var unused = fetch.contents.whenComplete((contents, failure) -> ended.add(fetch));
        for (long id : ids) {
            byId.put(id, fetch);
        }
        underWay.add(fetch);
        bytesUnderWay += bytes;
        return fetch;
    }

    /** Notes that an entry is changing, so that a read of it which is under way is dropped as stale. */
    void forget(long id) {
        byId.remove(id);
    }

    /** Waits for an entry, if it is being read. */
    void await(long id) {
        Fetch fetch = byId.get(id);
        if (fetch != null) {
            deliver(fetch);
        }
    }

    void poll() {
        for (Fetch fetch; (fetch = ended.poll()) != null; ) {
            deliver(fetch);
        }
    }

    private void deliver(Fetch fetch) {
        if (underWay.remove(fetch)) {
            bytesUnderWay -= fetch.bytes;
            byte[][] contents = ExternalPages.await(fetch.contents);
            for (int i = 0; i < contents.length; i++) {
                if (byId.remove(fetch.ids[i], fetch)) {
                    arrivals.arrived(fetch.ids[i], contents[i]);
                }
            }
        }
    }

    /** Waits for the reads that are under way, and drops their results. */
    void finish() {
        underWay.forEach(fetch ->
                fetch.contents.handle((contents, tooLateToMatter) -> true).join());
    }
}
