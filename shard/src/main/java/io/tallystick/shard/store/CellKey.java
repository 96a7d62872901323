package io.tallystick.shard.store;

import io.tallystick.protocol.Limits;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.cell.Cell;
import io.tallystick.protocol.cell.Page;
import io.tallystick.protocol.cell.Space;

/**
 * A key with its {@link Space}. The {@link LeafIndex} knows no spaces, and holds <em>sort keys</em>, whose bytes alone give the
 * order of the cells. Nearly every key of a client is its own sort key.
 *
 * <pre>
 * sort key := a client's key that does not start with ff ff
 *           | ff ff | 0:u8 | the rest of one that does
 *           | ff ff | space:u8 | key
 * </pre>
 */
public record CellKey(int space, byte[] bytes) {
    public static final int MAX_SORT_KEY_BYTES = Limits.CELL_KEY_BYTES + 3;

    private static final byte[] MARK = {-1, -1};

    static CellKey of(byte[] bytes, int cell) {
        return new CellKey(Cell.space(bytes, cell), Cell.key(bytes, cell));
    }

    static CellKey nextOf(byte[] bytes, int cell) {
        return new CellKey(Cell.nextSpace(bytes, cell), Cell.next(bytes, cell));
    }

    public static CellKey firstOf(Page page) {
        return new CellKey(page.firstSpace(), page.firstKey());
    }

    public byte[] sortKey() {
        return isOwnSortKey(space, bytes, 0, bytes.length)
                ? bytes
                : appendMarked(new Buffer(), space, bytes, 0, bytes.length).toArray();
    }

    static boolean isOwnSortKey(int space, byte[] key, int at, int length) {
        return space == Space.CLIENTS && (length < MARK.length || key[at] != MARK[0] || key[at + 1] != MARK[1]);
    }

    /** Appends the sort key of a key that is not its own. */
    static Buffer appendMarked(Buffer out, int space, byte[] key, int at, int length) {
        int skipped = space == Space.CLIENTS ? MARK.length : 0;
        return out.raw(MARK).u8(space).raw(key, at + skipped, length - skipped);
    }
}
