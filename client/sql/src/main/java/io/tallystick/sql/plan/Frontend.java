package io.tallystick.sql.plan;

import static java.util.stream.Collectors.toSet;

import io.tallystick.sql.catalog.Catalog;
import io.tallystick.sql.catalog.Table;
import io.tallystick.sql.catalog.View;
import io.tallystick.sql.exec.HistoryAccess;
import io.tallystick.sql.syntax.Tokens;
import io.tallystick.sql.value.SqlFailure;
import io.tallystick.sql.value.SqlState;
import io.tallystick.sql.value.Type;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import org.apache.calcite.config.CalciteConnectionConfig;
import org.apache.calcite.config.CalciteConnectionProperty;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelRoot;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.runtime.CalciteException;
import org.apache.calcite.schema.TranslatableTable;
import org.apache.calcite.schema.impl.AbstractSchema;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/** Has Calcite resolve a query's names and types against one catalog, and turn it into relational algebra. */
public final class Frontend {
    /** The schema in which each table has one more column, its rows' keys, for UPDATE and DELETE. */
    static final String TARGETS = "$targets";

    private static final String PUBLIC = "public";
    private static final CalciteConnectionConfig CONNECTION =
            CalciteConnectionConfig.DEFAULT.set(CalciteConnectionProperty.CASE_SENSITIVE, "false");

    final Catalog catalog;

    private final CalciteCatalogReader reader;
    private Set<String> used = new TreeSet<>();

    public Frontend(Catalog catalog) {
        this.catalog = catalog;
        CalciteSchema root = CalciteSchema.createRootSchema(false, false);
        root.add("TEXT", types -> Types.toCalcite(Type.TEXT, false));
        CalciteSchema targets = root.add(TARGETS, new AbstractSchema());
        CalciteSchema history = root.add(HistoryAccess.SCHEMA, new AbstractSchema());
        // Tables are not in the root, where a schema would hide one of the same name.
        CalciteSchema own = root.add(PUBLIC, new AbstractSchema());
        catalog.tables().forEach((name, table) -> {
            own.add(name, new Stored(table, Form.ROWS));
            targets.add(name, new Stored(table, Form.WITH_KEY));
            history.add(name, new Stored(table, Form.HISTORY));
        });
        catalog.views().forEach((name, view) -> own.add(name, new Expanded(view)));
        for (int number = 0; number < GivenRow.SCHEMAS.size(); number++) {
            CalciteSchema given = root.add(GivenRow.SCHEMAS.get(number), new AbstractSchema());
            for (Table table : catalog.tables().values()) {
                given.add(table.name(), GivenRow.asTable(new Stored(table, Form.ROWS), number));
            }
        }
        reader = new CalciteCatalogReader(root, List.of(PUBLIC), Types.FACTORY, CONNECTION);
    }

    /** What a query reads of a table. */
    enum Form {
        ROWS,
        WITH_KEY,
        HISTORY
    }

    /** A table as Calcite sees it. */
    final class Stored extends AbstractTable {
        final Table table;
        final Form form;

        Stored(Table table, Form form) {
            this.table = table;
            this.form = form;
        }

        /** The columns and indexes that the query can use. */
        Table shape() {
            return form == Form.HISTORY ? HistoryAccess.shapeOf(table) : table;
        }

        @Override
        public RelDataType getRowType(RelDataTypeFactory types) {
            used.add(table.name());
            RelDataTypeFactory.Builder row = types.builder();
            shape().columns()
                    .forEach(column -> row.add(column.name(), Types.toCalcite(column.type(), column.nullable())));
            return (form == Form.WITH_KEY ? row.add("$key", SqlTypeName.VARBINARY) : row).build();
        }
    }

    private final class Expanded extends AbstractTable implements TranslatableTable {
        private final View view;
        private @Nullable RelDataType rowType;

        Expanded(View view) {
            this.view = view;
        }

        @Override
        public RelDataType getRowType(RelDataTypeFactory types) {
            used.add(view.name());
            if (rowType == null) {
                rowType = expand(Converter.newCluster()).getRowType();
            }
            return rowType;
        }

        @Override
        public RelNode toRel(RelOptTable.ToRelContext context, RelOptTable table) {
            return expand(context.getCluster());
        }

        private RelNode expand(RelOptCluster cluster) {
            RelRoot root = convert(Dialect.parse(view.sql()), new Parameters(), cluster);
            RelNode query = root.project(true);
            RelDataType row = query.getRowType();
            List<RexInputRef> columns = view.sources().stream()
                    .map(name -> RexInputRef.of(row.getFieldNames().indexOf(name), row))
                    .toList();
            return LogicalProject.create(query, List.of(), columns, view.columns(), Set.of());
        }
    }

    /** Checks a view's query, and records the tables and views that it uses. */
    public View define(String name, List<String> columns, String sql) {
        SqlNode query = Dialect.parse(sql);
        if (!query.isA(SqlKind.QUERY) || new Tokens(sql).countParameters() > 0) {
            throw SqlState.SYNTAX.failure("a view is a query without parameters");
        }
        used = new TreeSet<>();
        RelRoot root = convert(query, new Parameters());
        new Planner(0).plan(root.project(true));
        List<String> sources = root.project(true).getRowType().getFieldNames();
        List<String> names = columns.isEmpty() ? root.validatedRowType.getFieldNames() : columns;
        Set<String> distinct =
                names.stream().map(each -> each.toLowerCase(Locale.ROOT)).collect(toSet());
        if (names.size() != sources.size() || distinct.size() < names.size()) {
            throw SqlState.SYNTAX.failure(
                    "the view needs a name of its own for each of its " + sources.size() + " columns");
        }
        return new View(name, sql, names, sources, List.copyOf(used));
    }

    /** Whether its query is valid in this catalog. */
    public boolean canExpand(View view) {
        try {
            convert(Dialect.parse(view.sql()), new Parameters());
            return true;
        } catch (SqlFailure e) {
            return false;
        }
    }

    RelRoot convert(SqlNode query, Parameters parameters) {
        return convert(query, parameters, Converter.newCluster());
    }

    private RelRoot convert(SqlNode query, Parameters parameters, RelOptCluster cluster) {
        var validator = new Validator(reader, parameters);
        try {
            return new Converter(validator, reader, cluster).convertQuery(validator.validate(query), false, true);
        } catch (CalciteException e) {
            // Calcite puts the names of types in angle brackets, and has other names for two of them.
            String message = String.valueOf(e.getMessage())
                    .replace("<VARIANT>", "<JSON>")
                    .replace("<TIMESTAMP_TZ", "<TIMESTAMPTZ");
            SqlState state = message.matches("(?s).*Object '.*' not found.*")
                    ? SqlState.NO_SUCH_TABLE
                    : message.matches("(?s).*Column '.*' not found.*") ? SqlState.NO_SUCH_COLUMN : SqlState.SYNTAX;
            String hint = message.matches("(?s).*Column '\\$\\d+' not found.*") ? "; write each parameter as ?" : "";
            throw new SqlFailure(state, message + hint, e);
        }
    }
}
