package io.tallystick.protocol.request;

import io.tallystick.protocol.bytes.Reader;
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

    KeyHistory(Interpreter interpreter) {
        this.interpreter = interpreter;
    }

    /** What a past cell says that its subject held. Null if it was absent. */
    static @Nullable Row heldBefore(byte[] subject, Row pastCell) {
        return Row.readFound(subject, new Reader(pastCell.value));
    }

    /** Finds the key's first past cell after the moment, if it has one. */
    void firstAfter(byte[] key, Moment moment, Consumer<List<Row>> next) {
        var later = new Span(PastKey.of(key, moment.mark() + 1), PastKey.of(key, PastKey.END));
        interpreter.scan(moment.space(), later, 1, false, cells -> next.accept(cells.all));
    }

    /** {@code next} is given null if the key was absent. */
    void heldAt(byte[] key, Moment moment, Consumer<@Nullable Row> next) {
        firstAfter(key, moment, cells -> {
            if (cells.isEmpty()) {
                interpreter.runOn(Space.CLIENTS, Op.GET.request(key), live -> next.accept(Row.readFound(key, live)));
            } else {
                next.accept(heldBefore(key, cells.get(0)));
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
            heldAt(key, Moment.at(to), last -> next.accept(assemble(key, from, to, more, cells.all, last)));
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
