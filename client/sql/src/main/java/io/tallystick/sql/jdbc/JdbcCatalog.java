package io.tallystick.sql.jdbc;

import io.tallystick.sql.catalog.Catalog;
import io.tallystick.sql.catalog.Index;
import io.tallystick.sql.catalog.Table;
import io.tallystick.sql.exec.Like;
import io.tallystick.sql.value.Field;
import io.tallystick.sql.value.Row;
import io.tallystick.sql.value.SqlFailure;
import io.tallystick.sql.value.Type;
import io.tallystick.sql.value.Values;
import java.lang.reflect.Method;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@link DatabaseMetaData}. A database has no catalogs or schemas, so those arguments are ignored. */
final class JdbcCatalog extends JdbcProxy {
    private final JdbcConnection connection;

    JdbcCatalog(JdbcConnection connection) {
        super(connection.lock);
        this.connection = connection;
    }

    @Override
    boolean isClosed() {
        return connection.isClosed();
    }

    @Override
    SqlFailure closed() {
        return connection.closed();
    }

    @Override
    @Nullable
    Object otherwise(Method method, Object[] arguments) {
        return switch (method.getName()) {
            case "getConnection" -> connection.self;
            case "getURL" -> connection.url;
            case "getTableTypes" -> result("getTableTypes", Stream.of(row("TABLE"), row("VIEW")));
            default ->
                method.getReturnType() == ResultSet.class
                        ? result(method.getName(), Stream.empty())
                        : JdbcTraits.answer(method, arguments);
        };
    }

    public ResultSet getTables(
            @Nullable String catalog, @Nullable String schema, @Nullable String pattern, String @Nullable [] types) {
        Catalog all = connection.session.catalog();
        return result(
                "getTables",
                names(all, pattern)
                        .map(name -> row(null, null, name, all.tables().containsKey(name) ? "TABLE" : "VIEW"))
                        .filter(row -> types == null || Arrays.asList(types).contains(row.get(3))));
    }

    public ResultSet getColumns(
            @Nullable String catalog,
            @Nullable String schema,
            @Nullable String tablePattern,
            @Nullable String pattern) {
        Catalog all = connection.session.catalog();
        var rows = new ArrayList<Row>();
        for (String name : names(all, tablePattern).sorted().toList()) {
            List<Field> fields = connection.session.fieldsOf(name);
            Table table = all.tables().get(name);
            for (int i = 0; i < fields.size(); i++) {
                Field field = fields.get(i);
                Type type = field.type();
                if (matches(pattern, field.name())) {
                    rows.add(row(
                            null,
                            null,
                            name,
                            field.name(),
                            JdbcFields.code(type),
                            type.kind().name(),
                            JdbcFields.size(type),
                            null,
                            JdbcFields.scale(type),
                            10,
                            field.nullable() ? DatabaseMetaData.columnNullable : DatabaseMetaData.columnNoNulls,
                            null,
                            table == null ? null : table.columns().get(i).defaultSql(),
                            null,
                            null,
                            null,
                            i + 1,
                            field.nullable() ? "YES" : "NO",
                            null,
                            null,
                            null,
                            null,
                            "NO",
                            "NO"));
                }
            }
        }
        return result("getColumns", rows.stream());
    }

    public ResultSet getPrimaryKeys(@Nullable String catalog, @Nullable String schema, String name) {
        return result(
                "getPrimaryKeys",
                table(name)
                        .flatMap(table -> columns(
                                table,
                                table.primary(),
                                (column, place) -> row(
                                        null,
                                        null,
                                        table.name(),
                                        column,
                                        place,
                                        table.primary().name())))
                        .sorted((a, b) -> Values.compare(a.get(3), b.get(3))));
    }

    /** The primary key, which suits any scope and holds no NULL. */
    public ResultSet getBestRowIdentifier(
            @Nullable String catalog, @Nullable String schema, String name, int scope, boolean nullable) {
        return result(
                "getBestRowIdentifier",
                table(name)
                        .flatMap(table -> table.primary().columns().stream().map(table.columns()::get))
                        .map(column -> row(
                                DatabaseMetaData.bestRowSession,
                                column.name(),
                                JdbcFields.code(column.type()),
                                column.type().kind().name(),
                                JdbcFields.size(column.type()),
                                null,
                                JdbcFields.scale(column.type()),
                                DatabaseMetaData.bestRowNotPseudo)));
    }

    public ResultSet getIndexInfo(
            @Nullable String catalog, @Nullable String schema, String name, boolean onlyUnique, boolean approximate) {
        return result(
                "getIndexInfo",
                table(name)
                        .flatMap(table -> table.allIndexes().stream()
                                .filter(index -> index.unique() || !onlyUnique)
                                .sorted(Comparator.comparing((Index index) -> !index.unique())
                                        .thenComparing(Index::name))
                                .flatMap(index -> columns(
                                        table,
                                        index,
                                        (column, place) -> row(
                                                null,
                                                null,
                                                table.name(),
                                                !index.unique(),
                                                null,
                                                index.name(),
                                                DatabaseMetaData.tableIndexOther,
                                                place,
                                                column,
                                                "A")))));
    }

    public ResultSet getTypeInfo() {
        return result(
                "getTypeInfo",
                Stream.of(Type.Kind.values())
                        .filter(kind -> kind != Type.Kind.NULL)
                        .map(kind -> kind == Type.Kind.DECIMAL
                                ? new Type(kind, Type.MAX_DIGITS, Type.MAX_DIGITS)
                                : kind == Type.Kind.TIMESTAMP ? Type.TIMESTAMP : Type.of(kind))
                        .sorted(Comparator.comparingInt(JdbcFields::code))
                        .map(type -> row(
                                type.kind().name(),
                                JdbcFields.code(type),
                                JdbcFields.size(type),
                                null,
                                null,
                                null,
                                DatabaseMetaData.typeNullable,
                                type.kind().isText(),
                                DatabaseMetaData.typeSearchable,
                                false,
                                false,
                                false,
                                null,
                                0,
                                JdbcFields.scale(type),
                                null,
                                null,
                                10)));
    }

    private Stream<Table> table(String name) {
        return Stream.ofNullable(connection.session.catalog().tables().get(name));
    }

    private static Stream<Row> columns(Table table, Index index, BiFunction<String, Integer, Row> row) {
        return IntStream.range(0, index.columns().size())
                .mapToObj(i ->
                        row.apply(table.columns().get(index.columns().get(i)).name(), i + 1));
    }

    private static Stream<String> names(Catalog catalog, @Nullable String pattern) {
        return Stream.concat(catalog.tables().keySet().stream(), catalog.views().keySet().stream())
                .filter(name -> matches(pattern, name));
    }

    private static boolean matches(@Nullable String pattern, String name) {
        return pattern == null
                || new Like(pattern.toLowerCase(Locale.ROOT), "\\").matches(name.toLowerCase(Locale.ROOT));
    }

    private static Row row(@Nullable Object... values) {
        var row = new Row(values.length);
        for (int i = 0; i < values.length; i++) {
            Object value = values[i];
            row.set(i, value == null ? null : JavaValues.fromJava(value, null));
        }
        return row;
    }

    /** A short row ends in NULLs. */
    private ResultSet result(String method, Stream<Row> rows) {
        List<Field> fields = CatalogColumns.of(method);
        return JdbcResultSet.of(
                connection, fields, rows.map(row -> row.resized(fields.size())).toList());
    }
}
