package io.tallystick.sql.engine;

import static java.util.stream.Collectors.joining;

import io.tallystick.sql.catalog.Catalog;
import io.tallystick.sql.catalog.Table;
import io.tallystick.sql.syntax.Tokens;
import io.tallystick.sql.value.Field;
import io.tallystick.sql.value.Row;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** SHOW TABLES and DESCRIBE. */
final class Listings {
    private Listings() {}

    static Answer of(Tokens in, Catalog catalog, Function<String, List<Field>> fieldsOf) {
        if (in.take("SHOW")) {
            in.expect("TABLES");
            in.expectEnd();
            Stream<Row> tables = catalog.tables().keySet().stream().map(name -> Row.of(name, "TABLE"));
            Stream<Row> views = catalog.views().keySet().stream().map(name -> Row.of(name, "VIEW"));
            return Answer.listing(Stream.concat(tables, views), "name", "kind");
        }
        in.expect("DESCRIBE");
        String name = in.name();
        in.expectEnd();
        Table table = catalog.tables().get(name);
        List<Field> fields = fieldsOf.apply(name);
        Stream<Row> rows = IntStream.range(0, fields.size()).mapToObj(i -> describe(fields.get(i), i, table));
        return Answer.listing(rows, "column", "type", "default", "indexes");
    }

    /** {@code table} is null for a view. */
    private static Row describe(Field field, int column, @Nullable Table table) {
        String type = field.type() + (field.nullable() ? "" : " NOT NULL");
        if (table == null) {
            return Row.of(field.name(), type, null, "");
        }
        String indexes = table.allIndexes().stream()
                .filter(index -> index.columns().contains(column))
                .map(index -> index.name() + (index.ready() ? "" : " (unfinished)"))
                .collect(joining(", "));
        return Row.of(field.name(), type, table.column(column).defaultSql(), indexes);
    }
}
