package io.tallystick.shard.store;

import static java.util.Objects.requireNonNull;

import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.past.PastState;
import io.tallystick.protocol.request.Interpreter;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A shard's cells. Warm cells are deferred, up to a budget, and the rest are packed into pages. {@link Steps} runs
 * requests on them, and {@link Upkeep} does what is due between requests. One thread owns it.
 */
public final class CellStore {
    /** Pages are on their way for the requests before the position {@code end}. */
    public record Fetched(int end, CompletableFuture<?> arrived) {}

    private final Parts parts;
    private final CheckpointCopier copier;
    private final Admission admission;
    private final Steps steps;
    private final Upkeep upkeep;
    private final Restorer restorer;

    // Exactly one is set: the first for resident pages, the second for external pages.
    private final @Nullable Lookahead lookahead;
    private final @Nullable ReadAhead readAhead;

    public CellStore(InstructionSink instructions, Pages pages, long seed) {
        var random = new SplittableRandom(seed);
        parts = Parts.create(instructions, pages, random.nextLong());
        readAhead = pages instanceof ExternalPages external ? new ReadAhead(parts, external) : null;
        admission = new Admission(parts.deferred(), random, readAhead == null);
        lookahead = readAhead == null ? new Lookahead(parts, admission) : null;
        copier = new CheckpointCopier(parts, readAhead);
        var packer = new PagePacker(parts, copier);
        steps = new Steps(parts, copier, packer, admission, lookahead, readAhead);
        upkeep = new Upkeep(parts, copier, packer, readAhead);
        restorer = new Restorer(parts, packer, readAhead);
    }

    public Restorer restorer() {
        return restorer;
    }

    public Upkeep upkeep() {
        return upkeep;
    }

    public CheckpointCopier copier() {
        return copier;
    }

    /** What the deferred cells cost to sweep and to keep: their bytes, and a fixed amount for each. */
    public long deferredWeight() {
        return parts.deferred().weight();
    }

    public int deferredCells() {
        return parts.deferred().count();
    }

    /** The size of all the pages, wherever they are. */
    public long pagedBytes() {
        return parts.leaves().pagedBytes();
    }

    /** The heap that grows with the data. */
    public long heapBytes() {
        return parts.index().heapBytes()
                + parts.leaves().heapBytes()
                + parts.pages().heapBytes()
                + parts.deferred().heapBytes();
    }

    /** The off-heap memory that grows with the data. */
    public long offHeapBytes() {
        return parts.pages().residentBytes() + parts.deferred().slabBytes();
    }

    /** Sets the weight that the deferred cells should keep within. */
    public void setBudget(long weight) {
        admission.setBudget(weight);
        upkeep.setBudget(weight);
    }

    /**
     * Warms the processor's cache, or the page cache, for the next few requests, without moving the reader. Returns the position up to which it did.
     *
     * @param gap the bytes that come before each request's length
     */
    public int lookAhead(Reader requests, int gap, PastState past) {
        return lookahead != null
                ? lookahead.run(requests, gap)
                : requireNonNull(readAhead).requests(requests, gap, past).end();
    }

    /** Lets go of the requests that {@link #lookAhead} was given, since their frame may be large. */
    public void forgetRequests() {
        if (lookahead != null) {
            lookahead.forget();
        }
    }

    /** Starts reading the pages of the next requests of a frame, without moving the reader. Null if pages are all in memory, or enough are on their way. */
    public @Nullable Fetched fetch(Reader requests, PastState past) {
        return readAhead == null || readAhead.isBusy() ? null : readAhead.requests(requests, 0, past);
    }

    /** Runs a request that has begun to its end. */
    public void run(Interpreter request) {
        steps.run(request);
    }
}
