package io.tallystick.shard.store;

import io.tallystick.protocol.Limits;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.request.Op;
import io.tallystick.protocol.request.Request;
import org.jspecify.annotations.Nullable;

/** Starts reading the pages, and their table nodes, that the shard will soon need, so that their waits overlap. */
final class ReadAhead {
    private static final int REQUESTS = 256;

    private final ExternalPages pages;
    private final LeafIndex leaves;
    private final DeferredCells deferred;
    private final InstructionSink instructions;

    ReadAhead(ExternalPages pages, LeafIndex leaves, DeferredCells deferred, InstructionSink instructions) {
        this.pages = pages;
        this.leaves = leaves;
        this.deferred = deferred;
        this.instructions = instructions;
    }

    boolean isBusy() {
        return pages.isBusy();
    }

    /** See {@link CellStore#fetch}. A request may be any bytes at all. */
    CellStore.Fetched requests(Reader requests, int gap) {
        byte[] bytes = requests.array();
        int at = requests.position();
        int end = at + requests.remaining();
        try {
            for (int seen = 0; seen < REQUESTS && at < end && pages.mayWant(); seen++) {
                var in = new Reader().wrap(bytes, at, end - at);
                in.skip(gap);
                int length = in.i32();
                Request.forEach(bytes, in.skip(length), length, (op, keyAt, keyLength) -> {
                    // A reverse scan does not start at its first key, and seldom reaches it.
                    if (op != Op.REVERSE_SCAN) {
                        key(bytes, keyAt, keyLength);
                    }
                });
                at = in.position();
            }
        } catch (MalformedException refusedWhenItRuns) {
            at = end;
        }
        return new CellStore.Fetched(at, pages.fetch());
    }

    private void key(byte[] key, int at, int length) {
        if (length <= Limits.KEY_BYTES && deferred.find(key, at, length) == Slabs.NONE) {
            want(leaves.floor(key, at, length));
        }
    }

    /** For a scan that has reached this leaf: fetches the next {@code count} pages, unless the first is in memory or being fetched. */
    void beyond(Leaf leaf, boolean inReverse, int count) {
        Leaf next = neighbour(leaf, inReverse);
        if (next != null && next.hasPage() && !pages.isNear(next.pageNumber)) {
            from(leaf, inReverse, count + 1, Long.MAX_VALUE);
        }
    }

    private @Nullable Leaf neighbour(Leaf leaf, boolean inReverse) {
        return inReverse ? leaves.before(leaf) : leaves.after(leaf);
    }

    void from(Leaf first, boolean inReverse, int count, long bytes) {
        Leaf leaf = first;
        long left = bytes;
        for (int i = 0; i < count && left > 0 && leaf != null; i++, leaf = neighbour(leaf, inReverse)) {
            want(leaf);
            left -= leaf.pageBytes;
        }
        start();
    }

    void want(Leaf leaf) {
        if (leaf.hasPage() && pages.mayWant()) {
            pages.want(leaf.pageNumber, leaf.pageBytes);
            instructions.want(leaf.pageNumber);
        }
    }

    void start() {
        var unused = pages.fetch();
    }
}
