package io.tallystick.sql.exec;

import com.google.common.collect.Iterables;
import io.tallystick.sql.value.Cursor;
import io.tallystick.sql.value.Row;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;

/**
 * GROUP BY. Its rows are the grouped columns and then the calls.
 *
 * @param groupings for each grouping set, which of {@code columns} it has
 */
public record Aggregation(Plan input, List<Integer> columns, List<List<Integer>> groupings, List<Call> calls) {
    private static final int ACCUMULATOR_BYTES = 96;

    /**
     * An aggregate function.
     *
     * @param filter the column that says whether a row counts, or -1
     */
    public record Call(Supplier<Accumulator> accumulator, List<Integer> arguments, boolean distinct, int filter) {}

    private final class Group {
        final Row values;
        final List<Accumulator> accumulators =
                calls.stream().map(call -> call.accumulator.get()).toList();
        final Set<Row> seen = new HashSet<>(0);

        Group(Row values) {
            this.values = values;
        }

        void add(Row row, Run run) {
            for (int i = 0; i < calls.size(); i++) {
                Call call = calls.get(i);
                List<Integer> arguments = call.arguments;
                Object value = arguments.isEmpty() ? true : row.get(arguments.get(0));
                if (value == null
                        || (arguments.size() > 1 && row.pick(arguments).hasNull())
                        || (call.filter >= 0 && !Objects.equals(row.get(call.filter), true))) {
                    continue;
                }
                if (call.distinct) {
                    Row key = row.pick(arguments).key();
                    if (!seen.add(Row.of(i, key))) {
                        continue;
                    }
                    run.hold(2 * key.bytes());
                }
                accumulators.get(i).add(value);
            }
        }

        Row result() {
            Row result = values.resized(columns.size() + calls.size());
            for (int i = 0; i < calls.size(); i++) {
                result.set(columns.size() + i, accumulators.get(i).result());
            }
            return result;
        }
    }

    public Plan plan() {
        String label = columns.isEmpty() ? "Aggregate" : "Group";
        return Plan.of(label, List.of(input), run -> Cursor.each(groupings, grouping -> group(grouping, run)));
    }

    private Cursor group(List<Integer> grouping, Run run) {
        var groups = new LinkedHashMap<Row, Group>();
        if (grouping.isEmpty()) {
            groups.put(Row.EMPTY, new Group(new Row(columns.size())));
        }
        input.open(run).forEach(row -> {
            Group group = groups.computeIfAbsent(row.pick(grouping).key(), key -> {
                var values = new Row(columns.size());
                grouping.forEach(column -> values.set(columns.indexOf(column), row.get(column)));
                run.hold(2 * key.bytes() + ACCUMULATOR_BYTES * (calls.size() + 2L));
                return new Group(values);
            });
            group.add(row, run);
        });
        return Cursor.of(Iterables.transform(groups.values(), Group::result));
    }
}
