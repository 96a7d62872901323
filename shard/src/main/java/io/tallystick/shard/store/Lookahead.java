package io.tallystick.shard.store;

import io.tallystick.protocol.Limits;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.Reader;

/**
 * Brings into the processor's cache what the next few requests will need. Finding one cell is a chain of cache misses,
 * each waiting for the last. Here each link is taken for many requests in one tight loop, so that their misses overlap.
 * It only reads, and nothing depends on what it finds.
 */
final class Lookahead {
    /** Enough to keep the memory busy, and few enough that their pages are still in the cache when they are used. */
    static final int REQUESTS = 64;

    /** An operation's code, and the length of its first key. */
    private static final int KEY_OFFSET = 1 + Short.BYTES;

    /** Keys that lie in one array. */
    static final class Keys {
        final int[] offsets = new int[REQUESTS];
        final int[] lengths = new int[REQUESTS];
        byte[] bytes = new byte[0];
        int count;
    }

    private final DeferredCells deferred;
    private final LeafIndex leaves;
    private final PageSlots pages;
    private final Witness witness;
    private final Keys keys = new Keys();
    private final Leaf[] found = new Leaf[REQUESTS];
    private final int[] slots = new int[REQUESTS];

    Lookahead(DeferredCells deferred, LeafIndex leaves, PageSlots pages, Witness witness) {
        this.witness = witness;
        this.deferred = deferred;
        this.leaves = leaves;
        this.pages = pages;
    }

    /** See {@link CellStore#lookAhead}. */
    int run(Reader requests, int gap) {
        int end = takeKeys(requests.array(), requests.position(), requests.position() + requests.remaining(), gap);
        // A lone request has nothing to overlap with.
        if (keys.count > 1) {
            deferred.prefetchAndDropFound(keys);
            leaves.floorAll(keys, found);
            int count = 0;
            for (int i = 0; i < keys.count; i++) {
                slots[count] = found[i].slot;

                count += found[i].slot >>> 31 ^ 1;
            }
            if (count > 1) {
                witness.prefetch(slots, count);
                pages.prefetch(slots, count);
            }
        }
        return end;
    }

    /** A request may be any bytes at all. */
    private int takeKeys(byte[] bytes, int from, int end, int gap) {
        int count = 0;
        int at = from;
        for (int seen = 0; seen < REQUESTS && end - at >= gap + Integer.BYTES; seen++) {
            int length = Bytes.i32(bytes, at + gap);
            at += gap + Integer.BYTES;
            if (length < 0 || length > end - at) {
                at = end;
                break;
            }
            if (length >= KEY_OFFSET) {
                keys.offsets[count] = at + KEY_OFFSET;
                keys.lengths[count++] =
                        Math.min(Bytes.u16(bytes, at + 1), Math.min(length - KEY_OFFSET, Limits.KEY_BYTES));
            }
            at += length;
        }
        keys.bytes = bytes;
        keys.count = count;
        return at;
    }
}
