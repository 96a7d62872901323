package io.tallystick.sql.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.tallystick.sql.catalog.Column;
import io.tallystick.sql.catalog.Table;
import io.tallystick.sql.exec.Expr;
import io.tallystick.sql.exec.Plan;
import io.tallystick.sql.exec.Run;
import io.tallystick.sql.storage.TableWriter;
import io.tallystick.sql.syntax.Tokens;
import io.tallystick.sql.value.Conversions;
import io.tallystick.sql.value.Cursor;
import io.tallystick.sql.value.Field;
import io.tallystick.sql.value.Row;
import io.tallystick.sql.value.SqlFailure;
import io.tallystick.sql.value.SqlState;
import io.tallystick.sql.value.Type;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.rel.RelRoot;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlDelete;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlInsert;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUpdate;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Compiles one statement. A change is planned as the query for its rows, and the table's columns do the converting, since
 * Calcite's own assignment would cut a long string short.
 */
public final class StatementCompiler {
    private static final SqlParserPos NOWHERE = SqlParserPos.ZERO;

    private final Frontend frontend;
    private final int parameterCount;
    private final Parameters parameters;
    private final Planner planner;

    private StatementCompiler(Frontend frontend, int parameterCount, Parameters parameters) {
        this.frontend = frontend;
        this.parameterCount = parameterCount;
        this.parameters = parameters;
        this.planner = new Planner(parameterCount);
    }

    /** {@code given} has the types of those parameters whose types are not to be inferred. */
    public static Compiled compile(Frontend frontend, String sql, Map<Integer, Type> given) {
        var compiler = new StatementCompiler(frontend, new Tokens(sql).countParameters(), new Parameters(given));
        return compiler.compile(Dialect.parse(sql));
    }

    /** A query for one row of the default values of these columns. */
    public static Compiled defaults(Frontend frontend, List<Column> columns) {
        var compiler = new StatementCompiler(frontend, 0, new Parameters());
        List<SqlNode> values = defaultsOf(columns);
        Stream<String> texts = columns.stream().map(Column::defaultSql).filter(Objects::nonNull);
        if (texts.anyMatch(sql -> new Tokens(sql).countParameters() > 0)) {
            throw SqlState.SYNTAX.failure("a default cannot have a parameter");
        }
        Compiled compiled = compiler.compiled(List.of(), compiler.values(List.of(values), columns), null);
        if (!compiled.subqueries().isEmpty()) {
            throw SqlState.SYNTAX.failure("a default cannot have a subquery");
        }
        return compiled;
    }

    private Compiled compile(SqlNode statement) {
        if (statement instanceof SqlInsert insert && !insert.isUpsert()) {
            return insert(insert);
        }
        if (statement instanceof SqlUpdate update) {
            return update(update);
        }
        if (statement instanceof SqlDelete delete) {
            return delete(delete);
        }
        if (!statement.isA(SqlKind.QUERY)) {
            String kind = statement.getKind().name().replace('_', ' ');
            throw SqlFailure.unsupported(statement instanceof SqlInsert ? "UPSERT" : kind);
        }
        RelRoot root = frontend.convert(statement, parameters);
        List<Field> fields = root.validatedRowType.getFieldList().stream()
                .map(StatementCompiler::field)
                .toList();
        return compiled(fields, planner.plan(root.project(true)), null);
    }

    private static Field field(RelDataTypeField field) {
        RelDataType type = field.getType();
        if (SqlTypeUtil.isInterval(type)) {
            throw SqlState.UNSUPPORTED.failure("a result cannot be an interval; use TIMESTAMPDIFF");
        }
        return new Field(field.getName(), Types.of(type), type.isNullable());
    }

    private Compiled compiled(List<Field> fields, Plan source, Compiled.@Nullable Change change) {
        Binder binder = planner.binder;
        List<Type> types = IntStream.range(0, parameterCount)
                .mapToObj(i -> binder.parameterTypes.getOrDefault(i, Type.of(Type.Kind.NULL)))
                .toList();
        return new Compiled(fields, types, parameters.retyping(), binder.slots(), source, binder.subqueries, change);
    }

    private Table table(SqlNode name) {
        if (name instanceof SqlIdentifier identifier && identifier.isSimple()) {
            return frontend.catalog.table(identifier.getSimple());
        }
        throw SqlState.NO_SUCH_TABLE.failure("there are no schemas; name the table alone");
    }

    private static List<Integer> columns(Table table, SqlNodeList names) {
        return table.columnNumbers(names.stream()
                .map(name -> Util.last(((SqlIdentifier) name).names))
                .toList());
    }

    private static List<SqlNode> defaultsOf(List<Column> columns) {
        return columns.stream().map(StatementCompiler::defaultOf).toList();
    }

    private static SqlNode defaultOf(Column column) {
        String sql = column.defaultSql();
        return sql == null ? SqlLiteral.createNull(NOWHERE) : Dialect.parseExpression(sql);
    }

    /** Gives a type to a bare parameter or NULL, which a select list would refuse. */
    private static SqlNode typed(SqlNode given, Column column) {
        SqlNode value = Dialect.isDefault(given) ? defaultOf(column) : given;
        if (!(value instanceof SqlDynamicParam) && !SqlUtil.isNullLiteral(value, false)) {
            return value;
        }
        Type type = column.type();
        boolean isString = type.kind().isText() || type.kind() == Type.Kind.VARBINARY;
        return Types.cast(value, isString ? Types.widest(type) : type);
    }

    private Plan select(List<SqlNode> columns, @Nullable SqlNode from, @Nullable SqlNode where) {
        SqlNodeList list = SqlNodeList.of(NOWHERE, new ArrayList<>(columns));
        var select = new SqlSelect(NOWHERE, null, list, from, where, null, null, null, null, null, null, null, null);
        return planner.plan(frontend.convert(select, parameters).project(true));
    }

    /** Each row that the condition picks: its columns, its key, and then the other values. */
    private Plan targets(Table table, @Nullable SqlIdentifier alias, @Nullable SqlNode where, List<SqlNode> values) {
        SqlNode from = SqlValidatorUtil.addAlias(
                new SqlIdentifier(List.of(Frontend.TARGETS, table.name()), NOWHERE),
                alias == null ? table.name() : alias.getSimple());
        List<SqlNode> columns = Lists.asList(SqlIdentifier.star(NOWHERE), values.toArray(SqlNode[]::new));
        return select(columns, from, where);
    }

    private static byte[] key(Row row, int width) {
        return ((ByteString) requireNonNull(row.get(width))).getBytes();
    }

    private Compiled delete(SqlDelete delete) {
        Table table = table(delete.getTargetTable());
        int width = table.width();
        BiConsumer<Row, TableWriter> apply = (row, writer) -> writer.remove(key(row, width), row.resized(width));
        Plan rows = targets(table, delete.getAlias(), delete.getCondition(), List.of());
        return compiled(List.of(), rows, new Compiled.Change("Delete from", table, apply, false));
    }

    private Compiled update(SqlUpdate update) {
        Table table = table(update.getTargetTable());
        int width = table.width();
        List<Integer> columns = columns(table, update.getTargetColumnList());
        List<SqlNode> values = IntStream.range(0, columns.size())
                .mapToObj(i -> typed(update.getSourceExpressionList().get(i), table.column(columns.get(i))))
                .toList();
        BiConsumer<Row, TableWriter> apply = (row, writer) -> {
            Row changed = row.resized(width);
            for (int i = 0; i < columns.size(); i++) {
                changed.set(columns.get(i), row.get(width + 1 + i));
            }
            writer.remove(key(row, width), row.resized(width));
            writer.add(changed, key(row, width));
        };
        Plan rows = targets(table, update.getAlias(), update.getCondition(), values);
        return compiled(List.of(), rows, new Compiled.Change("Update", table, apply, false));
    }

    private Compiled insert(SqlInsert insert) {
        Table table = table(insert.getTargetTable());
        List<Integer> all = IntStream.range(0, table.width()).boxed().toList();
        List<Integer> given = insert.getTargetColumnList() == null ? all : columns(table, insert.getTargetColumnList());
        List<Column> targets = given.stream().map(table.columns()::get).toList();
        SqlNode source = insert.getSource();
        boolean listed = source.getKind() == SqlKind.VALUES;
        Plan rows = listed ? values(listedRows((SqlCall) source), targets) : query(source, targets);
        List<Integer> omitted =
                all.stream().filter(column -> !given.contains(column)).toList();
        List<Column> left = omitted.stream().map(table.columns()::get).toList();
        Plan defaults = values(List.of(defaultsOf(left)), left);
        List<Integer> order = Stream.concat(given.stream(), omitted.stream()).toList();
        List<Integer> places = all.stream().map(order::indexOf).toList();
        Function<Run, Cursor> wholeRows = run -> {
            Row rest = new Row(all.size())
                    .with(given.size(), requireNonNull(defaults.open(run).next()));
            return rows.open(run).map(row -> rest.with(0, row).pick(places));
        };
        boolean isBlind = listed && planner.binder.subqueries.isEmpty();
        var change = new Compiled.Change("Insert into", table, (row, writer) -> writer.add(row, null), isBlind);
        return compiled(List.of(), new Plan(rows.label(), rows.inputs(), wholeRows, Plan.Order.NONE), change);
    }

    private static List<List<SqlNode>> listedRows(SqlCall values) {
        return values.getOperandList().stream()
                .map(row -> ((SqlCall) row).getOperandList())
                .toList();
    }

    private Plan query(SqlNode source, List<Column> targets) {
        if (source instanceof SqlSelect select && select.getSelectList().size() == targets.size()) {
            for (int i = 0; i < targets.size(); i++) {
                select.getSelectList().set(i, typed(select.getSelectList().get(i), targets.get(i)));
            }
        }
        RelRoot root = frontend.convert(source, parameters);
        requireWidth(root.fields.size(), targets);
        return planner.plan(root.project(true));
    }

    private static void requireWidth(int width, List<Column> targets) {
        if (width != targets.size()) {
            throw SqlState.SYNTAX.failure("the INSERT has " + width + " values for " + targets.size() + " columns");
        }
    }

    /** Parameters and plain literals, of which there may be many thousands, do not go through Calcite. */
    private Plan values(List<List<SqlNode>> rows, List<Column> targets) {
        var computed = new ArrayList<SqlNode>();
        var compiled = new ArrayList<List<Expr>>();
        for (List<SqlNode> row : rows) {
            requireWidth(row.size(), targets);
            compiled.add(IntStream.range(0, row.size())
                    .mapToObj(i -> cell(row.get(i), targets.get(i), computed))
                    .toList());
        }
        Plan others = computed.isEmpty() ? null : select(computed, null, null);
        return Plan.of("Values", List.of(), run -> {
            List<Row> results =
                    others == null ? List.of(Row.EMPTY) : others.open(run).take(1);
            return Cursor.of(Lists.transform(compiled, row -> Expr.evalAll(row, results.get(0), run)));
        });
    }

    private Expr cell(SqlNode value, Column column, List<SqlNode> computed) {
        if (value instanceof SqlDynamicParam parameter) {
            planner.binder.parameterTypes.put(parameter.getIndex(), column.type());
            return (row, run) -> run.slot(parameter.getIndex());
        }
        if (SqlUtil.isNullLiteral(value, false)) {
            return (row, run) -> null;
        }
        if (value instanceof SqlNumericLiteral number && number.isExact()) {
            Object constant = Conversions.bounded(number.getValueAs(BigDecimal.class));
            return (row, run) -> constant;
        }
        if (value instanceof SqlCharStringLiteral text) {
            Object constant = text.getValueAs(String.class);
            return (row, run) -> constant;
        }
        int place = computed.size();
        computed.add(typed(value, column));
        return (row, run) -> row.get(place);
    }
}
