package io.tallystick.sql.exec;

import io.tallystick.sql.value.Cursor;
import io.tallystick.sql.value.Row;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Rows by a key. A key with a NULL in it matches nothing. */
final class HashTable {
    private final Map<Row, List<Row>> byKey = new HashMap<>();

    void add(Row key, Row row) {
        if (!key.hasNull()) {
            byKey.computeIfAbsent(key.key(), unused -> new ArrayList<>(1)).add(row);
        }
    }

    /** The rows whose key equals these values of another row. */
    Cursor matches(List<Expr> values, Row other, Run run) {
        return Cursor.of(byKey.getOrDefault(Expr.evalAll(values, other, run).key(), List.of()));
    }
}
