package io.tallystick.shard.store;

import io.tallystick.protocol.Limits;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.Reader;

/**
 * Brings into the processor's cache what the next few requests will need. Finding one cell is a chain of cache misses,
 * each waiting for the last. Here each link is taken for many requests in one tight loop, so that their misses overlap.
 * It only reads.
 */
final class Lookahead {
    /** Enough to keep the memory busy, and few enough that their pages are still in the cache when they are used. */
    static final int REQUESTS = 64;

    /** An operation's code, and the length of its first key. */
    private static final int KEY_OFFSET = 1 + Short.BYTES;

    private static final byte[] NO_REQUESTS = new byte[0];

    /** Keys that lie in one array. */
    static final class Keys {
        final int[] offsets = new int[REQUESTS];
        final int[] lengths = new int[REQUESTS];
        final long[] hashes = new long[REQUESTS];
        byte[] bytes = NO_REQUESTS;
        int count;
    }

    private final DeferredCells deferred;
    private final LeafIndex index;
    private final Pages pages;
    private final Admission admission;
    private final Keys keys = new Keys();

    /** The leaves of {@link #keys}. They are valid while the index's count of changes is {@link #foundAtChanges}. */
    private final int[] found = new int[REQUESTS];

    private long foundAtChanges;
    private int nextFound;
    private final int[] pageNumbers = new int[REQUESTS];

    Lookahead(Parts parts, Admission admission) {
        this.admission = admission;
        this.deferred = parts.deferred();
        this.index = parts.index();
        this.pages = parts.pages();
    }

    /** See {@link CellStore#lookAhead}. */
    int run(Reader requests, int gap) {
        int end = takeKeys(requests.array(), requests.position(), requests.position() + requests.remaining(), gap);
        nextFound = REQUESTS;
        // A lone request has nothing to overlap with.
        if (keys.count > 1) {
            deferred.prefetchAndDropFound(keys);
            admission.prefetch(keys);
            index.floorAll(keys, found);
            foundAtChanges = index.changes();
            nextFound = 0;
            int count = 0;
            for (int i = 0; i < keys.count; i++) {
                pageNumbers[count] = found[i];
                count += pages.has(found[i]) ? 1 : 0;
            }
            if (count > 1) {
                pages.prefetch(pageNumbers, count);
            }
        }
        return end;
    }

    void forget() {
        keys.bytes = NO_REQUESTS;
        keys.count = 0;
    }

    /** The key's leaf, without a second search if the last {@link #run} found it. The requests must not have changed since. */
    int leafOf(int space, byte[] key, int at, int length) {
        if (key == keys.bytes && index.changes() == foundAtChanges && CellKey.isOwnSortKey(space, key, at, length)) {
            while (nextFound < keys.count && keys.offsets[nextFound] < at) {
                nextFound++;
            }
            if (nextFound < keys.count && keys.offsets[nextFound] == at && keys.lengths[nextFound] == length) {
                return found[nextFound];
            }
        }
        return index.floor(space, key, at, length);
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
