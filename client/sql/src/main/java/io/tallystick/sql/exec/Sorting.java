package io.tallystick.sql.exec;

import io.tallystick.sql.value.Cursor;
import io.tallystick.sql.value.Row;
import io.tallystick.sql.value.SqlState;
import io.tallystick.sql.value.Type;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/** ORDER BY, OFFSET and LIMIT. */
public final class Sorting {
    private static final int MIN_TRIMMED = 1000;

    private Sorting() {}

    /** With a limit, it holds little more than twice that many rows. */
    public static Plan sort(Plan input, Comparator<Row> order, Expr offset, Expr limit) {
        return Plan.of("Sort", List.of(input), run -> {
            long wanted = count(offset, run, 0) + count(limit, run, Integer.MAX_VALUE);
            var rows = new ArrayList<Row>();
            input.open(run).forEach(row -> {
                rows.add(run.hold(row));
                if (rows.size() > 2 * wanted + MIN_TRIMMED) {
                    rows.sort(order);
                    List<Row> beyond = rows.subList((int) wanted, rows.size());
                    run.hold(-beyond.stream().mapToLong(Row::bytes).sum());
                    beyond.clear();
                }
            });
            rows.sort(order);
            return Cursor.of(rows);
        });
    }

    public static Plan limit(Plan input, Expr offset, Expr limit) {
        Function<Run, Cursor> limited = run -> {
            var toSkip = new AtomicLong(count(offset, run, 0));
            var left = new AtomicLong(count(limit, run, Long.MAX_VALUE));
            Cursor rows = input.open(run).filter(row -> toSkip.getAndDecrement() <= 0);
            return () -> left.getAndDecrement() > 0 ? rows.next() : null;
        };
        return new Plan(() -> "Limit", List.of(input), limited, input.order());
    }

    private static long count(Expr expression, Run run, long ifNull) {
        Object value = expression.eval(Row.EMPTY, run);
        long count = value == null ? ifNull : Math.min((Long) Type.BIGINT.cast(value), Long.MAX_VALUE / 8);
        if (count < 0) {
            throw SqlState.BAD_ARGUMENT.failure("LIMIT and OFFSET cannot be negative");
        }
        return count;
    }
}
