package io.tallystick.sql.plan;

import io.tallystick.sql.syntax.Tokens;
import io.tallystick.sql.value.SqlFailure;
import io.tallystick.sql.value.SqlState;
import java.util.List;
import org.apache.calcite.avatica.util.Casing;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParseException;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.parser.babel.SqlBabelParserImpl;
import org.apache.calcite.sql.validate.SqlConformance;
import org.apache.calcite.sql.validate.SqlConformanceEnum;
import org.apache.calcite.sql.validate.SqlDelegatingConformance;

/** The syntax that Calcite is to accept. */
final class Dialect {
    /** Replaces DEFAULT in an UPDATE, which Calcite rejects. Quoted, it has the same length, so positions stay. */
    private static final String DEFAULT = "$dflt";

    static final SqlConformance CONFORMANCE = new SqlDelegatingConformance(SqlConformanceEnum.DEFAULT) {
        @Override
        public boolean isBangEqualAllowed() {
            return true;
        }

        @Override
        public boolean isPercentRemainderAllowed() {
            return true;
        }

        @Override
        public boolean isGroupByOrdinal() {
            return true;
        }

        @Override
        public boolean isGroupByAlias() {
            return true;
        }

        @Override
        public boolean isOffsetLimitAllowed() {
            return true;
        }

        @Override
        public boolean shouldConvertRaggedUnionTypesToVarying() {
            return true;
        }
    };

    private static final SqlParser.Config PARSER = SqlParser.config()
            .withParserFactory(SqlBabelParserImpl.FACTORY)
            .withUnquotedCasing(Casing.UNCHANGED)
            .withCaseSensitive(false)
            .withConformance(CONFORMANCE);

    private Dialect() {}

    static SqlNode parse(String sql) {
        var tokens = new Tokens(sql);
        String accepted = tokens.peek("UPDATE") ? tokens.replacing("=", "DEFAULT", Tokens.quote(DEFAULT)) : sql;
        try {
            return SqlParser.create(accepted, PARSER).parseStmt();
        } catch (SqlParseException e) {
            throw failure(sql, e);
        }
    }

    static SqlNode parseExpression(String sql) {
        try {
            return SqlParser.create(sql, PARSER).parseExpression();
        } catch (SqlParseException e) {
            throw failure(sql, e);
        }
    }

    static boolean isDefault(SqlNode value) {
        return value.getKind() == SqlKind.DEFAULT
                || (value instanceof SqlIdentifier name && name.names.equals(List.of(DEFAULT)));
    }

    /** The rest of Calcite's message is a list of hundreds of tokens. */
    private static SqlFailure failure(String sql, SqlParseException failure) {
        if (failure.getCause() instanceof StackOverflowError tooDeep) {
            throw tooDeep;
        }
        var tokens = new Tokens(sql);
        if (failure.getPos() != null) {
            tokens.moveTo(failure.getPos().getLineNum(), failure.getPos().getColumnNum());
        }
        return tokens.unsupportedClause().orElseGet(() -> {
            String first =
                    String.valueOf(failure.getMessage()).lines().findFirst().orElse("");
            boolean quotesHelp = tokens.withNearbyWordQuoted().anyMatch(Dialect::parses);
            String advice = quotesHelp ? " A name that is a keyword needs double quotes." : "";
            return new SqlFailure(SqlState.SYNTAX, "syntax error: " + first + advice, failure);
        });
    }

    private static boolean parses(String sql) {
        try {
            SqlParser.create(sql, PARSER).parseStmt();
            return true;
        } catch (SqlParseException e) {
            return false;
        }
    }
}
