package io.tallystick.sql.exec;

import io.tallystick.sql.value.Cursor;
import io.tallystick.sql.value.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Caches a table that a subquery reads for each outer row without an index. From the second read on, the rows
 * come from a hash table on the columns that must equal outer values.
 */
public record Spool(Plan input, List<Expr> columns, List<Expr> outerValues) {
    private static final class Kept {
        boolean opened;

        @Nullable
        HashTable rows;
    }

    public Plan plan() {
        return Plan.of("Keep in memory", List.of(input), this::open);
    }

    private Cursor open(Run run) {
        Kept kept = run.state(this, Kept.class, Kept::new);
        if (!kept.opened) {
            kept.opened = true;
            return input.open(run);
        }
        if (kept.rows == null) {
            var rows = new HashTable();
            input.open(run).forEach(row -> {
                run.keep(2 * row.bytes());
                rows.add(Expr.evalAll(columns, row, run), row);
            });
            kept.rows = rows;
        }
        return kept.rows.matches(outerValues, Row.EMPTY, run).filter(row -> {
            run.tick();
            return true;
        });
    }
}
