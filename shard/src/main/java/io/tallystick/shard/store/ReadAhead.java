package io.tallystick.shard.store;

import io.tallystick.protocol.Limits;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cell.Space;
import io.tallystick.protocol.past.Moment;
import io.tallystick.protocol.past.PastKey;
import io.tallystick.protocol.past.PastState;
import io.tallystick.protocol.request.LedgerRequest;
import io.tallystick.protocol.request.Op;
import io.tallystick.protocol.request.Request;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;

/** Starts reading the pages, and their table nodes, that the shard will soon need, so that their waits overlap. */
final class ReadAhead {
    private static final int REQUESTS = 256;

    private final ExternalPages pages;
    private final LeafIndex index;
    private final Leaves leaves;
    private final DeferredCells deferred;
    private final InstructionSink instructions;

    ReadAhead(Parts parts, ExternalPages pages) {
        this.pages = pages;
        this.index = parts.index();
        this.leaves = parts.leaves();
        this.deferred = parts.deferred();
        this.instructions = parts.instructions();
    }

    /** Whether the page is in memory, or is being fetched. */
    boolean isNear(int pageNumber) {
        return pages.isNear(pageNumber);
    }

    boolean isBusy() {
        return pages.isBusy();
    }

    /** See {@link CellStore#fetch}. A request may be any bytes at all. */
    CellStore.Fetched requests(Reader requests, int gap, PastState past) {
        byte[] bytes = requests.array();
        int at = requests.position();
        int end = at + requests.remaining();
        try {
            for (int seen = 0; seen < REQUESTS && at < end && pages.mayWant(); seen++) {
                var in = new Reader().wrap(bytes, at, end - at);
                in.skip(gap);
                int length = in.i32();
                int requestAt = in.skip(length);
                Request.forEach(bytes, requestAt, length, (op, keyAt, keyLength) -> {
                    // A reverse scan does not start at its first key, and seldom reaches it.
                    if (op != Op.REVERSE_SCAN) {
                        key(bytes, keyAt, keyLength);
                    }
                    if (op.writesKey() && past.isInUse()) {
                        pastCellsOfWrite(past, Arrays.copyOfRange(bytes, keyAt, keyAt + keyLength));
                    } else if (op == Op.GET_AT) {
                        var read = new LedgerRequest(bytes, requestAt, length);
                        Moment moment = Moment.read(read.argument());
                        pastCell(moment.space(), read.range.from, moment.mark());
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
        if (length <= Limits.KEY_BYTES
                && deferred.find(deferred.hash(key, at, length), Space.CLIENTS, key, at, length) == Slabs.NONE) {
            want(index.floor(Space.CLIENTS, key, at, length));
        }
    }

    private void pastCellsOfWrite(PastState past, byte[] key) {
        if (past.horizons.of(key) != null) {
            pastCell(Space.HISTORY, key, PastKey.END);
        }
        if (past.snapshots.newestOver(key, 0, key.length) != 0) {
            pastCell(Space.RETAINED, key, PastKey.END);
        }
    }

    private void pastCell(int space, byte[] subject, long mark) {
        if (subject.length <= Limits.KEY_BYTES) {
            byte[] key = PastKey.of(subject, mark);
            want(index.floor(space, key, 0, key.length));
        }
    }

    /** For a scan that has reached this position: fetches the next {@code count} pages, unless the first is near. */
    void beyond(int position, boolean inReverse, int count) {
        int next = neighbour(position, inReverse);
        if (next == LeafIndex.NO_POSITION || !pages.has(index.leafAt(next)) || isNear(index.leafAt(next))) {
            return;
        }
        for (int i = 0, at = position; i <= count && at != LeafIndex.NO_POSITION; i++, at = neighbour(at, inReverse)) {
            want(index.leafAt(at));
        }
        start();
    }

    private int neighbour(int position, boolean inReverse) {
        return inReverse ? index.before(position) : index.after(position);
    }

    /** Fetches pages, up to both limits. {@code next} gives the first that is wanted from a number on, or -1. */
    void inOrderOfNumber(IntUnaryOperator next, int from, int count, long bytes) {
        long left = bytes;
        for (int i = 0, leaf = next.applyAsInt(from);
                i < count && left > 0 && leaf >= 0;
                i++, leaf = next.applyAsInt(leaf + 1)) {
            want(leaf);
            left -= leaves.pageBytes(leaf);
        }
        start();
    }

    void want(int leaf) {
        if (pages.has(leaf) && pages.mayWant()) {
            pages.want(leaf, leaves.pageBytes(leaf));
            instructions.want(leaf);
        }
    }

    void start() {
        var unused = pages.fetch();
    }
}
