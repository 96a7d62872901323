package io.tallystick.sql.exec;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.tallystick.sql.value.Cursor;
import io.tallystick.sql.value.Row;
import java.util.HashSet;
import java.util.List;

/** UNION, INTERSECT and EXCEPT, on inputs whose columns have the same types. */
public final class SetOperations {
    private SetOperations() {}

    public static Plan union(List<Plan> inputs) {
        return Plan.of("Union", inputs, run -> Cursor.each(inputs, input -> input.open(run)));
    }

    public static Plan distinct(Plan input) {
        return Plan.of("Distinct", List.of(input), run -> {
            var seen = new HashSet<Row>();
            return input.open(run).filter(row -> seen.add(row.key())).map(run::hold);
        });
    }

    /** Each right row matches one equal left row. INTERSECT keeps the matched left rows, and EXCEPT the others. */
    public static Plan pair(Plan left, Plan right, boolean keepPaired) {
        return Plan.of(keepPaired ? "Intersect" : "Except", List.of(left, right), run -> {
            Multiset<Row> unpaired = HashMultiset.create();
            right.open(run).forEach(row -> {
                if (unpaired.add(row.key(), 1) == 0) {
                    run.hold(row);
                }
            });
            return left.open(run).filter(row -> unpaired.remove(row.key()) == keepPaired);
        });
    }
}
