package io.tallystick.bench.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchColumnType;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** TPC-H's tables and queries, from Trino's generator. The tables have their primary keys and no other index. */
public final class Tpch {
    private static final Map<String, String> KEYS = Map.ofEntries(
            entry("customer", "c_custkey"),
            entry("orders", "o_orderkey"),
            entry("lineitem", "l_orderkey, l_linenumber"),
            entry("part", "p_partkey"),
            entry("partsupp", "ps_partkey, ps_suppkey"),
            entry("supplier", "s_suppkey"),
            entry("nation", "n_nationkey"),
            entry("region", "r_regionkey"));

    private Tpch() {}

    public static void load(Sql sql, double scale, Predicate<String> wanted) throws SQLException {
        for (TpchTable<?> table : TpchTable.getTables()) {
            if (wanted.test(table.getTableName())) {
                load(sql, table, scale);
            }
        }
    }

    private static <E extends TpchEntity> void load(Sql sql, TpchTable<E> table, double scale) throws SQLException {
        String name = table.getTableName();
        List<TpchColumn<E>> columns = table.getColumns();
        sql.script(columns.stream()
                .map(column -> column.getColumnName() + " " + type(column.getType()) + " NOT NULL")
                .collect(joining(", ", "CREATE TABLE " + name + " (", ", PRIMARY KEY (" + KEYS.get(name) + "))")));
        Stream<E> rows = StreamSupport.stream(table.createGenerator(scale, 1, 1).spliterator(), false);
        sql.batch(
                "INSERT INTO " + name + " VALUES (?" + ", ?".repeat(columns.size() - 1) + ")",
                rows.map(row ->
                        columns.stream().map(column -> value(column, row)).toList()));
    }

    private static String type(TpchColumnType type) {
        return switch (type.getBase()) {
            case IDENTIFIER -> "BIGINT";
            case INTEGER -> "INTEGER";
            case DATE -> "DATE";
            case DOUBLE -> "DECIMAL(15, 2)";
            case VARCHAR -> "VARCHAR(" + type.getPrecision().orElseThrow() + ")";
        };
    }

    private static <E extends TpchEntity> Object value(TpchColumn<E> column, E row) {
        return switch (column.getType().getBase()) {
            case IDENTIFIER -> column.getIdentifier(row);
            case INTEGER -> column.getInteger(row);
            case DATE -> LocalDate.ofEpochDay(column.getDate(row));
            case DOUBLE -> BigDecimal.valueOf(column.getDouble(row)).setScale(2, RoundingMode.HALF_UP);
            case VARCHAR -> column.getString(row);
        };
    }

    /** Runs query 1 to 22. Only Presto's ways of writing a decimal and a date are changed, which H2 does not read. */
    public static List<List<Object>> query(Sql sql, int number) throws SQLException, IOException {
        String text;
        try (InputStream in = requireNonNull(TpchTable.class.getResourceAsStream("queries/q" + number + ".sql"))) {
            text = new String(in.readAllBytes(), UTF_8)
                    .replaceAll("--.*", "")
                    .replaceAll("(?i)decimal '([0-9.]+)'", "$1")
                    .replaceAll("date\\(('.*?')\\)", "DATE $1")
                    .replaceFirst(";\\s*$", "");
        }
        // H2 does not see the join condition that all three branches share, and would try every pair.
        if (number == 19
                && sql.connection.getMetaData().getDatabaseProductName().equals("H2")) {
            text = text.replace("WHERE", "WHERE p_partkey = l_partkey AND (") + ")";
        }
        int last = text.lastIndexOf(';');
        if (last >= 0) {
            sql.script(text.substring(0, last));
        }
        return sql.query(text.substring(last + 1));
    }
}
