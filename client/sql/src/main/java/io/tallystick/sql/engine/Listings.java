package io.tallystick.sql.engine;

import static java.util.stream.Collectors.joining;

import io.tallystick.sql.catalog.Catalog;
import io.tallystick.sql.catalog.Table;
import io.tallystick.sql.syntax.Tokens;
import io.tallystick.sql.value.Field;
import io.tallystick.sql.value.Row;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** SHOW TABLES and DESCRIBE. */
final class Listings {
    private Listings() {}

    static Answer of(Tokens in, Catalog catalog, Function<String, List<Field>> fieldsOf) {
        if (in.take("SHOW")) {
            in.expect("TABLES");
            in.expectEnd();
            return Answer.listing(
                    Stream.concat(
                            catalog.tables().keySet().stream().map(name -> Row.of(name, "TABLE")),
                            catalog.views().keySet().stream().map(name -> Row.of(name, "VIEW"))),
                    "name",
                    "kind");
        }
        in.expect("DESCRIBE");
        String name = in.name();
        in.expectEnd();
        Optional<Table> table = Optional.ofNullable(catalog.tables().get(name));
        List<Field> fields = fieldsOf.apply(name);
        return Answer.listing(
                IntStream.range(0, fields.size())
                        .mapToObj(i -> Row.of(
                                fields.get(i).name(),
                                fields.get(i).type() + (fields.get(i).nullable() ? "" : " NOT NULL"),
                                table.map(found -> found.columns().get(i).defaultSql())
                                        .orElse(null),
                                table.stream()
                                        .flatMap(found -> found.allIndexes().stream())
                                        .filter(index -> index.columns().contains(i))
                                        .map(index -> index.name() + (index.ready() ? "" : " (unfinished)"))
                                        .collect(joining(", ")))),
                "column",
                "type",
                "default",
                "indexes");
    }
}
