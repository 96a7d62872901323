package io.tallystick.protocol.request;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cell.Cell;
import io.tallystick.protocol.cell.Space;
import io.tallystick.protocol.past.Author;
import io.tallystick.protocol.past.HistoryPage;
import io.tallystick.protocol.past.Moment;
import io.tallystick.protocol.past.PastKey;
import io.tallystick.protocol.past.Row;
import io.tallystick.protocol.past.Span;
import io.tallystick.protocol.past.Write;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads the past of one key. A past cell holds what its write replaced, so a write's own value is in the key's next past
 * cell, or else in its live cell.
 */
final class KeyHistory {
    private final Interpreter interpreter;
    private final Buffer scan = new Buffer();

    KeyHistory(Interpreter interpreter) {
        this.interpreter = interpreter;
    }

    /** What a past cell says that its subject held. Null if it was absent. */
    static @Nullable Row heldBefore(byte[] subject, Row pastCell) {
        return Row.readFound(subject, new Reader(pastCell.value));
    }

    /** Scans for the key's first past cell after the moment. Every read of the past does this, so it builds its request in place. */
    void firstAfter(byte[] key, Moment moment, Consumer<Reader> next) {
        appendBound(scan.clear().u8(Op.SCAN.code), key, moment.mark() + 1);
        appendBound(scan, key, PastKey.END);
        scan.i32(Integer.BYTES).i32(1);
        interpreter.runOn(moment.space(), scan.array(), scan.size(), next);
    }

    private static void appendBound(Buffer out, byte[] key, long mark) {
        int lengthAt = out.reserve(Short.BYTES);
        PastKey.append(out, key, 0, key.length, mark);
        Bytes.putU16(out.array(), lengthAt, out.size() - lengthAt - Short.BYTES);
    }

    /** {@code next} is given a reader that stands at what a get would have found. */
    void getAt(byte[] key, Moment moment, Consumer<Reader> next) {
        firstAfter(key, moment, cells -> {
            if (cells.u8() == Item.ROW) {
                cells.skip(cells.u16() + Cell.VERSION_BYTES + Integer.BYTES);
                next.accept(cells);
            } else {
                interpreter.runOn(Space.CLIENTS, Op.GET.request(key), next);
            }
        });
    }

    /** Reads the oldest or the newest changes of a period. */
    void page(byte[] key, long after, long through, int limit, boolean newest, Consumer<HistoryPage> next) {
        var period = new Span(PastKey.of(key, after + 1), PastKey.of(key, through + 1));
        interpreter.scan(Space.HISTORY, period, limit, newest, cells -> {
            if (newest) {
                Collections.reverse(cells.all);
            }
            boolean more = !cells.isComplete();
            long from = more && newest ? PastKey.mark(cells.resumeKey) : after;
            long to = more && !newest ? PastKey.mark(cells.resumeKey) - 1 : through;
            getAt(
                    key,
                    Moment.at(to),
                    last -> next.accept(assemble(key, from, to, more, cells.all, Row.readFound(key, last))));
        });
    }

    private static HistoryPage assemble(
            byte[] key, long after, long through, boolean more, List<Row> cells, @Nullable Row last) {
        var changes = new ArrayList<Write>();
        Row held = last;
        for (int i = cells.size() - 1; i >= 0; i--) {
            Row cell = cells.get(i);
            var in = new Reader(cell.value);
            byte[] written = held == null ? null : held.value;
            held = Row.readFound(key, in);
            changes.add(new Write(PastKey.mark(cell.key), cell.version, Author.read(in), written));
        }
        Collections.reverse(changes);
        return new HistoryPage(after, through, more, held, changes);
    }
}
