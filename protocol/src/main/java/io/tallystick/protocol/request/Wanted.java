package io.tallystick.protocol.request;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.cell.Cell;

/** The cell that a request's next step needs. It is asked for by the current operation's key, or by a key that is carried here. */
final class Wanted {
    /** In a range, the key that the walk has reached. In a delete, the deleted cell's next key. Otherwise a past or feed cell's key. */
    final Buffer carried = new Buffer();

    int space;
    boolean wantsCarried;

    /** Whether it is the last cell before the key. An empty key then comes after every key. */
    boolean inReverse;

    /** Whether it is the cell whose next key is the key, which has just been deleted. */
    boolean unlinking;

    private final Request request;

    Wanted(Request request) {
        this.request = request;
    }

    byte[] bytes() {
        return wantsCarried ? carried.array() : request.bytes;
    }

    int at() {
        return wantsCarried ? 0 : request.keyAt;
    }

    int length() {
        return wantsCarried ? carried.size() : request.keyLength;
    }

    /** Orders a cell's key against the wanted key. */
    int compareKey(byte[] bytes, int cell) {
        return Cell.compareKey(bytes, cell, space, bytes(), at(), length());
    }

    int compareNext(byte[] bytes, int cell) {
        return Cell.compareNext(bytes, cell, space, bytes(), at(), length());
    }

    boolean isProvedBy(byte[] bytes, int cell, int keyOrder) {
        if (inReverse) {
            return isLastBefore(bytes, cell, keyOrder);
        }
        if (keyOrder >= 0) {
            return keyOrder == 0 && !unlinking;
        }
        int nextOrder = compareNext(bytes, cell);
        return unlinking ? nextOrder == 0 : nextOrder > 0;
    }

    private boolean isLastBefore(byte[] bytes, int cell, int keyOrder) {
        if (carried.size() == 0) {
            // Only the clients' space has a sentinel. Another may be empty, and the cell is then one of an earlier
            // space.
            return Cell.space(bytes, cell) <= space
                    && (Cell.nextLength(bytes, cell) == 0 || Cell.nextSpace(bytes, cell) > space);
        }
        // The key's order stops a false cell from leading the walk up, out of its range and its client's grant.
        return keyOrder < 0 && compareNext(bytes, cell) >= 0;
    }

    void carryNext(byte[] bytes, int cell) {
        carried.clear().raw(bytes, Cell.nextAt(bytes, cell), Cell.nextLength(bytes, cell));
    }

    /** Appends what takes the cell's place when the wanted key is written, all but the value. The key takes the cell's next key. */
    Buffer beginWritten(Buffer made, byte[] bytes, int cell, boolean found, long era, long sequence, int valueLength) {
        if (!found) {
            Cell.appendRelinked(made, bytes, cell, space, bytes(), at(), length());
        }
        int nextLength = Cell.nextLength(bytes, cell);
        return Cell.appendHeader(
                        made, Cell.flags(space, Cell.nextSpace(bytes, cell)), length(), nextLength, valueLength)
                .i64(era)
                .i64(sequence)
                .raw(bytes(), at(), length())
                .raw(bytes, Cell.nextAt(bytes, cell), nextLength);
    }
}
