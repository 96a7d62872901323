package io.tallystick.sql.exec;

import io.tallystick.sql.value.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A compiled expression. */
public interface Expr {
    @Nullable
    Object eval(Row row, Run run);

    default boolean holds(Row row, Run run) {
        return eval(row, run) instanceof Boolean truth && truth;
    }

    static Row evalAll(List<Expr> expressions, Row row, Run run) {
        var values = new Row(expressions.size());
        for (int i = 0; i < expressions.size(); i++) {
            values.set(i, expressions.get(i).eval(row, run));
        }
        return values;
    }
}
