package io.tallystick.sql.catalog;

import static java.util.stream.Collectors.joining;

import io.tallystick.sql.value.SqlState;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A table.
 *
 * @param primary the index that holds the rows. If it has no columns, each row gets a hidden key.
 */
public record Table(String name, List<Column> columns, Index primary, List<Index> indexes) {
    public int id() {
        return primary.id();
    }

    public boolean hasKey() {
        return !primary.columns().isEmpty();
    }

    /** The primary key, if the table has one, and then the other indexes. */
    public List<Index> allIndexes() {
        return hasKey() ? Stream.concat(Stream.of(primary), indexes.stream()).toList() : indexes;
    }

    public int width() {
        return columns.size();
    }

    public Column column(int number) {
        return columns.get(number);
    }

    public List<String> columnNames() {
        return columns.stream().map(Column::name).toList();
    }

    public int columnNumber(String column) {
        return IntStream.range(0, columns.size())
                .filter(i -> columns.get(i).name().equalsIgnoreCase(column))
                .findFirst()
                .orElseThrow(() -> SqlState.NO_SUCH_COLUMN.failure("table " + name + " has no column " + column));
    }

    public List<Integer> columnNumbers(List<String> names) {
        List<Integer> numbers = names.stream().map(this::columnNumber).toList();
        if (Set.copyOf(numbers).size() < numbers.size()) {
            throw SqlState.SYNTAX.failure("a column is named twice in " + names);
        }
        return numbers;
    }

    public String namesOf(List<Integer> numbers) {
        return numbers.stream().map(number -> columns.get(number).name()).collect(joining(", "));
    }

    public Table with(Column last) {
        return new Table(name, Stream.concat(columns.stream(), Stream.of(last)).toList(), primary, indexes);
    }

    public Table with(Index index) {
        Stream<Index> all = Stream.concat(without(index).indexes.stream(), Stream.of(index));
        return new Table(name, columns, primary, all.toList());
    }

    public Table without(Index index) {
        Stream<Index> others = indexes.stream().filter(other -> other.id() != index.id());
        return new Table(name, columns, primary, others.toList());
    }
}
