package io.tallystick.sql.syntax;

import io.tallystick.sql.value.SqlFailure;
import io.tallystick.sql.value.SqlState;
import java.util.List;
import java.util.stream.Stream;

/** Clauses of other databases that the parsers lack. Each is reported by name, and not as a syntax error. */
final class UnsupportedClauses {
    /**
     * One unsupported clause.
     *
     * @param statement the word that its statement must start with, if any
     * @param lag how many tokens beyond its words a parser may read before it gives up
     */
    record Clause(String statement, String[] words, int lag, String name, String remedy) {
        SqlFailure failure() {
            return SqlState.UNSUPPORTED.failure(name + " is not supported" + (remedy.isEmpty() ? "" : "; " + remedy));
        }
    }

    private static final String UPSERT = "in a transaction, UPDATE the row, and INSERT it if none was changed";
    private static final String NO_LOCKS = "leave it out, since a transaction checks all that it has read";
    private static final String SUBQUERY = "use a subquery";

    private static final String STATEMENTS =
            "TRUNCATE SAVEPOINT RELEASE GRANT REVOKE SET COPY CALL COMMENT ANALYZE VACUUM";

    static final List<Clause> MISSING = Stream.of(
                    anywhere(UPSERT, "ON CONFLICT", "ON DUPLICATE KEY"),
                    anywhere(UPSERT, "INSERT OR", "INSERT IGNORE", "REPLACE INTO", "MERGE INTO"),
                    anywhere("read the rows with a SELECT in the same transaction", "RETURNING"),
                    anywhere(NO_LOCKS, "FOR UPDATE", "FOR SHARE", "FOR NO KEY UPDATE", "FOR KEY SHARE", "LOCK TABLE"),
                    anywhere("write VALUES (DEFAULT)", "DEFAULT VALUES"),
                    anywhere("use LIMIT", "SELECT TOP"),
                    anywhere("use GROUP BY", "DISTINCT ON"),
                    anywhere("use DELETE", "TRUNCATE TABLE"),
                    anywhere("a timestamp has no zone", "AT TIME ZONE", "WITH TIME ZONE"),
                    anywhere("text compares by code point", "COLLATE"),
                    anywhere("", "WITH TIES", "NULLS NOT DISTINCT", "CONCURRENTLY", "DEFERRABLE", "PARTITION BY"),
                    anywhere("", "ROLLBACK TO", "ISOLATION LEVEL", "READ ONLY", "MATERIALIZED"),
                    within("UPDATE", "UPDATE with %s", SUBQUERY, "FROM", "JOIN", "ORDER BY", "LIMIT"),
                    within("DELETE", "DELETE with %s", SUBQUERY, "USING", "JOIN", "ORDER BY", "LIMIT"),
                    within("WITH", "WITH before %s", SUBQUERY, "INSERT", "UPDATE", "DELETE"),
                    within("SELECT", "SELECT %s", "use INSERT with a query", "INTO"),
                    within("CREATE", "CREATE TABLE %s", "list the columns, and then INSERT with a query", "AS SELECT"),
                    within("CREATE", "an index with %s", "", "WHERE", "USING", "INCLUDE"),
                    within("CREATE", "CREATE %s", "", "TEMPORARY", "TEMP", "SEQUENCE", "TRIGGER", "SCHEMA"),
                    within("CREATE", "CREATE %s", "", "DATABASE", "FUNCTION", "PROCEDURE", "TYPE", "ROLE", "USER"),
                    Stream.of(STATEMENTS.split(" ", -1)).flatMap(word -> within(word, "%s", "", word)))
            .flatMap(clauses -> clauses)
            .toList();

    private UnsupportedClauses() {}

    private static Stream<Clause> anywhere(String remedy, String... clauses) {
        return Stream.of(clauses).map(words -> new Clause("", words.split(" ", -1), 1, words, remedy));
    }

    private static Stream<Clause> within(String statement, String name, String remedy, String... clauses) {
        return Stream.of(clauses)
                .map(words -> new Clause(statement, words.split(" ", -1), 0, name.replace("%s", words), remedy));
    }
}
