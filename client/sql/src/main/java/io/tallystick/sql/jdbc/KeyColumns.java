package io.tallystick.sql.jdbc;

import io.tallystick.sql.catalog.Table;
import io.tallystick.sql.value.SqlState;
import java.sql.Statement;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Which columns a program wants as generated keys. */
final class KeyColumns {
    static final Function<Table, List<Integer>> NONE = table -> List.of();

    private KeyColumns() {}

    /** Reads the arguments of a call that takes a statement's text, and perhaps a flag, names or positions. */
    static Function<Table, List<Integer>> askedBy(Object[] arguments) {
        Object asked = arguments.length == 2 ? arguments[1] : null;
        if (asked instanceof String[] given) {
            List<String> names = Stream.of(given).toList();
            return table -> names.stream().map(table::columnNumber).toList();
        }
        if (asked instanceof int[] given) {
            List<Integer> positions = IntStream.of(given).boxed().toList();
            return table -> positions.stream().map(at -> number(table, at)).toList();
        }
        return asked instanceof Integer flag && flag == Statement.RETURN_GENERATED_KEYS
                ? table -> table.primary().columns()
                : NONE;
    }

    private static int number(Table table, int position) {
        if (position < 1 || position > table.columns().size()) {
            throw SqlState.NO_SUCH_INDEX.failure(
                    "table " + table.name() + " has " + table.columns().size() + " columns, counted from 1");
        }
        return position - 1;
    }
}
