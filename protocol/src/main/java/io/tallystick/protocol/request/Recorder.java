package io.tallystick.protocol.request;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.cell.Cell;
import io.tallystick.protocol.cell.Effect;
import io.tallystick.protocol.cell.Space;
import io.tallystick.protocol.past.Author;
import io.tallystick.protocol.past.Horizons;
import io.tallystick.protocol.past.PastKey;
import io.tallystick.protocol.past.PastState;

/**
 * The steps that follow a write of a client's key, if the key is kept or lies in an open snapshot. Each adds one cell, whose
 * version is that of the write.
 *
 * <pre>
 * space    key                                     value
 * retained {@link PastKey} just after the snapshot what a get would have found
 * history  {@link PastKey} at the write's time     what a get would have found | {@link Author}
 * feed     number:i64                              time:i64 | key
 * </pre>
 */
final class Recorder {
    private final Request request;
    private final Wanted wanted;
    private final PastState past;
    private final Buffer value = new Buffer();

    /** The newest snapshot that may need the old value, or 0. */
    private long snapshot;

    /** The write's time if the key is kept, or 0. */
    private long time;

    private boolean busy;

    Recorder(Request request, Wanted wanted, PastState past) {
        this.request = request;
        this.wanted = wanted;
        this.past = past;
    }

    /** Whether the next step is one of these. */
    boolean isBusy() {
        return busy;
    }

    /** Is shown the cell that a write is about to change, or to follow. */
    void note(byte[] bytes, int cell, boolean found, long writeTime) {
        Horizons.Horizon horizon = past.horizons.of(request.bytes, request.keyAt, request.keyLength);
        // A part that was in doubt at a restore may be older than a prefix that the new generation keeps.
        time = horizon != null && writeTime > horizon.time() ? writeTime : 0;
        snapshot = past.snapshots.newestOver(request.bytes, request.keyAt, request.keyLength);
        long sequence = Cell.sequence(bytes, cell);
        if (found && sequence > snapshot && TwoPhaseCommit.isOwnSequence(sequence)) {
            // The key has been written since the snapshot, and its past cell was left then.
            snapshot = 0;
        }
        if (time == 0 && snapshot == 0) {
            return;
        }
        value.u8(found ? Item.FOUND : Item.ABSENT);
        if (found) {
            Cell.appendVersionAndValue(value, bytes, cell);
        }
    }

    /** Asks for the next cell, once the write itself has been made. Returns whether there is one to add. */
    boolean start() {
        busy = snapshot != 0 || time != 0;
        if (busy) {
            wanted.space = snapshot != 0 ? Space.RETAINED : Space.HISTORY;
            wanted.wantsCarried = true;
            PastKey.append(
                    wanted.carried.clear(),
                    request.bytes,
                    request.keyAt,
                    request.keyLength,
                    snapshot != 0 ? snapshot + 1 : time);
        }
        return busy;
    }

    Effect step(byte[] bytes, int cell, boolean found, Buffer made, Writer writer) {
        // The first value that is replaced after a snapshot, or within a request, is the one that a read will want.
        boolean needed = !found && !(wanted.space == Space.RETAINED && leadsToSameSubject(bytes, cell));
        if (needed) {
            if (wanted.space == Space.HISTORY) {
                value.raw(writer.author());
            }
            wanted.beginWritten(made, bytes, cell, false, writer.era, writer.sequence, value.size())
                    .raw(value.array(), 0, value.size());
            past.count(1);
        }
        if (wanted.space == Space.RETAINED) {
            int size = needed ? Cell.HEADER_BYTES + wanted.carried.size() + value.size() : 0;
            past.snapshots.retain(request.bytes, request.keyAt, request.keyLength, size);
            snapshot = 0;
            if (!start()) {
                finish();
            }
        } else if (wanted.space == Space.HISTORY && needed) {
            wanted.space = Space.FEED;
            wanted.carried.clear().i64(past.takeChangeNumber());
            value.clear().i64(time).raw(request.bytes, request.keyAt, request.keyLength);
        } else {
            finish();
        }
        return needed ? Effect.SPLIT : Effect.KEPT;
    }

    private boolean leadsToSameSubject(byte[] bytes, int cell) {
        int subject = wanted.carried.size() - Long.BYTES;
        return Cell.nextSpace(bytes, cell) == wanted.space
                && Cell.nextLength(bytes, cell) == wanted.carried.size()
                && Bytes.compare(bytes, Cell.nextAt(bytes, cell), subject, wanted.carried.array(), 0, subject) == 0;
    }

    private void finish() {
        busy = false;
        time = 0;
        value.clear();
        wanted.space = Space.CLIENTS;
    }
}
