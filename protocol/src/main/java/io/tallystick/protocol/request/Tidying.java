package io.tallystick.protocol.request;

import io.tallystick.protocol.Limits;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cell.Space;
import io.tallystick.protocol.past.Horizons;
import io.tallystick.protocol.past.Pass;
import io.tallystick.protocol.past.PastKey;
import io.tallystick.protocol.past.PastState;
import io.tallystick.protocol.past.Row;
import io.tallystick.protocol.past.Span;
import java.util.Iterator;

/** One request that takes a {@link Pass} a little further. The host chooses only when, and never which cells are dropped. */
final class Tidying {
    private static final int CELLS_AT_ONCE = 128;

    private final Interpreter interpreter;
    private final PastState past;
    private final boolean ofFeed;
    private final Pass pass;

    Tidying(Interpreter interpreter, PastState past, boolean ofFeed) {
        this.interpreter = interpreter;
        this.past = past;
        this.ofFeed = ofFeed;
        this.pass = ofFeed ? past.pruning : past.releasing;
    }

    void start() {
        if (pass.isWanted()) {
            interpreter.markWritten();
            var rest = new Span(pass.nextKey(), new byte[0]);
            interpreter.scan(
                    ofFeed ? Space.FEED : Space.RETAINED,
                    rest,
                    CELLS_AT_ONCE,
                    false,
                    cells -> goOn(cells.all.iterator(), cells.resumeKey));
        } else {
            interpreter.end();
        }
    }

    private void goOn(Iterator<Row> cells, byte[] resumeKey) {
        while (cells.hasNext() && interpreter.examinedBytes() < 4 * Limits.CELL_VALUE_BYTES) {
            Runnable next = () -> goOn(cells, resumeKey);
            if (ofFeed ? prune(cells.next(), next) : release(cells.next(), next)) {
                return;
            }
        }
        pass.goOnFrom(cells.hasNext() ? cells.next().key : resumeKey);
        interpreter.end();
    }

    // Each of these two returns whether it has begun to drop the cell, in which case it runs next afterwards.

    private boolean prune(Row feedCell, Runnable next) {
        var in = new Reader(feedCell.value);
        long time = in.i64();
        byte[] key = in.raw(in.remaining());
        Horizons.Horizon horizon = past.horizons.of(key);
        if (horizon != null) {
            // Stops the host from having history dropped that nobody has pruned.
            if (time > horizon.time()) {
                return false;
            }
            horizon.noteDropped(new Reader(feedCell.key).i64());
        }
        drop(Space.HISTORY, PastKey.of(key, time), () -> drop(Space.FEED, feedCell.key, next));
        return true;
    }

    private boolean release(Row pastCell, Runnable next) {
        // Stops the host from having a cell dropped, and an open snapshot then answered from the live one.
        if (past.snapshots.need(PastKey.subject(pastCell.key), PastKey.mark(pastCell.key))) {
            return false;
        }
        drop(Space.RETAINED, pastCell.key, next);
        return true;
    }

    private void drop(int space, byte[] key, Runnable next) {
        interpreter.runOn(space, Op.DELETE.request(key), nothing -> next.run());
    }
}
