package io.tallystick.tests.sql;

import static io.tallystick.tests.sql.Answers.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Names mean what they do in PostgreSQL, and a clause either works or is refused by name. */
class ClausesTest extends OneNode {
    @BeforeEach
    void fill() throws SQLException {
        sql.script(
                "CREATE TABLE pay (id INT PRIMARY KEY, amount INT DEFAULT 7); INSERT INTO pay VALUES (1, -5), (2, 3)");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            SELECT id, -amount AS amount FROM pay ORDER BY -amount
            SELECT id, -amount AS Amount FROM pay ORDER BY amount + 0 DESC NULLS LAST
            SELECT DISTINCT id, -amount AS amount FROM pay ORDER BY -amount
            SELECT id, -SUM(amount) AS amount FROM pay GROUP BY id ORDER BY SUM(amount) DESC
            SELECT id, -amount AS amount FROM pay JOIN pay other USING (id, amount) ORDER BY -amount
            """)
    void columnComesBeforeAnAliasInsideAnOrderingExpression(String query) throws SQLException {
        assertRows(query, "2|-3", "1|5");
    }

    @Test
    void aliasStillOrdersWhereItIsTheWholeKeyOrHidesNothing() throws SQLException {
        assertRows("SELECT -amount AS amount FROM pay ORDER BY amount", "-3", "5");
        assertRows("SELECT -amount AS owed FROM pay ORDER BY owed + 0", "-3", "5");
    }

    @Test
    void columnThatAJoinHasInCommonIsNotAmbiguous() throws SQLException {
        sql.script("CREATE TABLE note (id INT PRIMARY KEY); INSERT INTO note VALUES (1), (9)");
        assertRows("SELECT id FROM pay JOIN note USING (id) WHERE id = 1", "1");
        assertRows("SELECT id FROM pay FULL JOIN note USING (id) WHERE id > 1 ORDER BY 1", "2", "9");
    }

    @Test
    void rowsCompareColumnByColumn() throws SQLException {
        assertRows("SELECT id FROM pay WHERE (id, amount) > (1, -5)", "2");
        assertOnlyRow("1", "SELECT id FROM pay WHERE (id, amount) <= (?, ?)", 2, 2);
        List<String> plan = rows("EXPLAIN SELECT id FROM pay WHERE (id, amount) > (1, -5)");
        assertThat(plan).asString().contains("Range scan");
    }

    @Test
    void updateCanSetTheDefault() throws SQLException {
        sql.script("UPDATE pay SET amount = DEFAULT WHERE id = 1");
        assertRows("SELECT amount FROM pay", "7", "3");
    }

    @Test
    void boundThatIsNullFindsNothing() throws SQLException {
        assertThat(rows("SELECT DISTINCT -amount FROM pay GROUP BY amount HAVING amount BETWEEN 1 AND NULL"))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            INSERT INTO pay VALUES (1, 1) ON CONFLICT DO NOTHING                    | ON CONFLICT
            INSERT INTO pay VALUES (1, 1) ON DUPLICATE KEY UPDATE amount = 1        | ON DUPLICATE KEY
            INSERT INTO pay VALUES (3, 1) RETURNING id                              | RETURNING
            INSERT INTO pay DEFAULT VALUES                                          | DEFAULT VALUES
            DELETE FROM pay RETURNING id                                            | RETURNING
            DELETE FROM pay USING pay other WHERE other.id = pay.id                 | DELETE with USING
            UPDATE pay SET amount = 1 FROM pay other                                | UPDATE with FROM
            SELECT id FROM pay FOR UPDATE                                           | FOR UPDATE
            SELECT DISTINCT ON (amount) id FROM pay                                 | DISTINCT ON
            SELECT TOP 1 id FROM pay                                                | SELECT TOP
            SELECT id FROM pay ORDER BY id FETCH FIRST 1 ROWS WITH TIES             | WITH TIES
            SELECT * FROM pay, LATERAL (SELECT pay.id + 1) other                    | LATERAL
            WITH RECURSIVE r (n) AS (SELECT 1 UNION SELECT n FROM r) SELECT n FROM r | WITH RECURSIVE
            CREATE TABLE copy AS SELECT * FROM pay                                  | CREATE TABLE AS SELECT
            CREATE INDEX ON pay (amount) WHERE amount > 0                           | an index with WHERE
            TRUNCATE pay                                                            | TRUNCATE
            SAVEPOINT here                                                          | SAVEPOINT
            """)
    void unsupportedClauseIsNamed(String statement, String clause) {
        assertFails("0A000", clause + " is not supported", () -> sql.script(statement));
    }

    @Test
    void quotesAreAdvisedOnlyWhereTheyWouldHelp() {
        assertFails("42000", "needs double quotes", () -> sql.query("SELECT id, order FROM pay"));
        assertThatThrownBy(() -> sql.query("SELECT id FROM pay ORDER BY id USING >"))
                .hasMessageContaining("syntax error")
                .hasMessageNotContaining("quotes");
    }
}
