package io.tallystick.sql.jdbc;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Defaults;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.RowIdLifetime;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What {@link DatabaseMetaData} says about the engine. Any method not listed returns false, 0, "" or null. */
final class JdbcTraits {
    private static final String VERSION =
            requireNonNullElse(JdbcTraits.class.getPackage().getImplementationVersion(), "0.1");

    private static final Set<String> TRUE = Set.of("""
            allTablesAreSelectable nullsAreSortedLow storesMixedCaseIdentifiers storesMixedCaseQuotedIdentifiers
            nullPlusNonNullIsNull supportsAlterTableWithAddColumn supportsColumnAliasing supportsTableCorrelationNames
            supportsExpressionsInOrderBy supportsOrderByUnrelated supportsGroupBy supportsGroupByUnrelated
            supportsGroupByBeyondSelect supportsLikeEscapeClause supportsMultipleTransactions supportsNonNullableColumns
            supportsMinimumSQLGrammar supportsOuterJoins supportsFullOuterJoins supportsLimitedOuterJoins
            supportsSubqueriesInComparisons supportsSubqueriesInExists supportsSubqueriesInIns supportsSubqueriesInQuantifieds
            supportsCorrelatedSubqueries supportsUnion supportsUnionAll supportsOpenStatementsAcrossCommit
            supportsOpenStatementsAcrossRollback supportsTransactions supportsDataManipulationTransactionsOnly
            supportsBatchUpdates supportsTransactionIsolationLevel supportsGetGeneratedKeys generatedKeyAlwaysReturned""".split("\\s+", -1));

    private JdbcTraits() {}

    static @Nullable Object answer(Method method, Object[] arguments) {
        return switch (method.getName()) {
            case "getDatabaseProductName" -> "Tallystick";
            case "getDriverName" -> "Tallystick JDBC driver";
            case "getDatabaseProductVersion", "getDriverVersion" -> VERSION;
            case "getDatabaseMinorVersion", "getDriverMinorVersion" -> 1;
            case "getJDBCMajorVersion" -> 4;
            case "getJDBCMinorVersion" -> 2;
            case "getIdentifierQuoteString" -> "\"";
            case "getSearchStringEscape" -> "\\";
            case "getCatalogSeparator" -> ".";
            case "getSQLKeywords" -> "DESCRIBE,EXPLAIN,ILIKE,LIMIT,SHOW";
            case "getMaxColumnNameLength", "getMaxTableNameLength" -> 128;
            case "getDefaultTransactionIsolation" -> Connection.TRANSACTION_SERIALIZABLE;
            case "getResultSetHoldability" -> ResultSet.CLOSE_CURSORS_AT_COMMIT;
            case "getSQLStateType" -> DatabaseMetaData.sqlStateSQL;
            case "getRowIdLifetime" -> RowIdLifetime.ROWID_UNSUPPORTED;
            case "supportsResultSetType" -> arguments[0].equals(ResultSet.TYPE_FORWARD_ONLY);
            case "supportsResultSetConcurrency" ->
                arguments[0].equals(ResultSet.TYPE_FORWARD_ONLY) && arguments[1].equals(ResultSet.CONCUR_READ_ONLY);
            case "supportsResultSetHoldability" -> arguments[0].equals(ResultSet.CLOSE_CURSORS_AT_COMMIT);
            default ->
                method.getReturnType() == boolean.class
                        ? (Object) TRUE.contains(method.getName())
                        : method.getReturnType() == String.class ? "" : Defaults.defaultValue(method.getReturnType());
        };
    }
}
