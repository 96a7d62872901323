package io.tallystick.sql.plan;

import io.tallystick.sql.value.Type;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlOperatorBinding;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.SqlSyntax;
import org.apache.calcite.sql.fun.SqlAbstractTimeFunction;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.util.SqlOperatorTables;
import org.apache.calcite.sql.validate.SqlNameMatcher;
import org.jspecify.annotations.Nullable;

/** The operators and functions that a statement may name. */
final class Operators implements SqlOperatorTable {
    private static final SqlOperatorTable CALCITE = SqlOperatorTables.chain(
            SqlStdOperatorTable.instance(),
            SqlOperatorTables.of(
                    SqlLibraryOperators.ILIKE,
                    SqlLibraryOperators.NOT_ILIKE,
                    SqlLibraryOperators.LENGTH,
                    SqlLibraryOperators.IFNULL,
                    SqlLibraryOperators.GREATEST,
                    SqlLibraryOperators.LEAST,
                    SqlLibraryOperators.LTRIM,
                    SqlLibraryOperators.RTRIM,
                    SqlLibraryOperators.CONCAT_FUNCTION,
                    SqlLibraryOperators.SUBSTR_POSTGRESQL));

    private static final Map<SqlOperator, SqlOperator> REPLACED = Map.of(
            SqlStdOperatorTable.CURRENT_TIMESTAMP, new Present("CURRENT_TIMESTAMP"),
            SqlStdOperatorTable.LOCALTIMESTAMP, new Present("LOCALTIMESTAMP"));

    /** The current timestamp in microseconds. Calcite's function gives whole seconds unless it has a precision. */
    private static final class Present extends SqlAbstractTimeFunction {
        Present(String name) {
            super(name, SqlTypeName.TIMESTAMP);
        }

        @Override
        public RelDataType inferReturnType(SqlOperatorBinding call) {
            return call.getOperandCount() == 0 ? Types.toCalcite(Type.TIMESTAMP, false) : super.inferReturnType(call);
        }
    }

    @Override
    public void lookupOperatorOverloads(
            SqlIdentifier name,
            @Nullable SqlFunctionCategory category,
            SqlSyntax syntax,
            List<SqlOperator> found,
            SqlNameMatcher matcher) {
        CALCITE.lookupOperatorOverloads(name, category, syntax, found, matcher);
        found.replaceAll(operator -> REPLACED.getOrDefault(operator, operator));
    }

    @Override
    public List<SqlOperator> getOperatorList() {
        return CALCITE.getOperatorList();
    }
}
