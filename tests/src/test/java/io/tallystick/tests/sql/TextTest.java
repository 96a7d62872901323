package io.tallystick.tests.sql;

import static io.tallystick.tests.sql.Answers.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Text that meets another kind of value loses nothing, and a CHAR's trailing spaces never count. */
class TextTest extends OneNode {
    @BeforeEach
    void fill() throws SQLException {
        sql.script("CREATE TABLE fee (id INT PRIMARY KEY, amount VARCHAR(9));"
                + "INSERT INTO fee VALUES (1, '0.40'), (4, '99.60')");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            id = '3.6'
            id IN ('3.6', '0.6')
            id BETWEEN '3.5' AND '3.9'
            id IS NOT DISTINCT FROM '3.6'
            id = (SELECT '3.6')
            id IN (SELECT '3.6')
            (id, amount) IN (('3.6', '99.60'), ('7', ''))
            CASE id WHEN '3.6' THEN TRUE END
            amount >= 100
            amount = 0
            amount + 0 = 100
            """)
    void textIsNotRoundedToAnInteger(String condition) throws SQLException {
        assertThat(sql.update("DELETE FROM fee WHERE " + condition)).isZero();
    }

    @Test
    void textKeepsItsFractionInArithmeticAndJoins() throws SQLException {
        assertRows("SELECT amount * 2 FROM fee WHERE amount > 0", "0.80", "199.20");
        assertThat(rows("SELECT id FROM fee JOIN (SELECT '3.6' AS id) other USING (id)"))
                .isEmpty();
        assertRows("SELECT id FROM fee WHERE id = '4'", "4");
        assertThat(rows("EXPLAIN SELECT * FROM fee WHERE id = '4.0'").toString())
                .contains("Point read");
    }

    @Test
    void textWithAFractionDoesNotBecomeAnInteger() {
        assertFails("22018", "fraction", () -> sql.query("SELECT CAST('3.6' AS INT)"));
        assertFails("22018", "fraction", () -> sql.update("INSERT INTO fee (id) VALUES (?)", "7.6"));
        assertFails("22018", "fraction", () -> sql.update("UPDATE fee SET id = amount"));
    }

    @Test
    void textKeepsItsTimeOfDayBesideADate() throws SQLException {
        sql.script(
                "CREATE TABLE visit (due DATE, came TEXT); INSERT INTO visit VALUES ('2026-01-31', '2026-01-31 10:00:00')");
        assertRows("SELECT came > due, came = due FROM visit", "true|false");
    }

    @Test
    void bytesAreNotTakenForTheirHexadecimalDigits() throws SQLException {
        sql.script("CREATE TABLE blob (x VARBINARY); INSERT INTO blob VALUES ('a')");
        assertRows("SELECT x = 'a', x = '61', LENGTH(x) FROM blob", "true|false|1");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void paddedCharEqualsItself(boolean indexed) throws SQLException {
        sql.script("CREATE TABLE code (c CHAR(5)" + (indexed ? " PRIMARY KEY" : "") + ", v VARCHAR(5));"
                + "INSERT INTO code VALUES ('ab   ', 'ab ')");
        for (String condition : List.of(
                "c = 'ab   '",
                "c IN ('ab ', 'longer than five')",
                "c BETWEEN 'ab ' AND 'ab  '",
                "c = v",
                "c IN (SELECT v FROM code)",
                "c = CAST('ab ' AS CHAR(3))")) {
            assertOnlyRow("ab", "SELECT c FROM code WHERE " + condition);
        }
        assertOnlyRow("ab", "SELECT c FROM code WHERE c = ?", "ab   ");
        assertThat(rows("SELECT v FROM code WHERE v = 'ab'")).isEmpty();
    }

    @Test
    void trailingSpacesCountInGreatestAndLeast() throws SQLException {
        assertRows("SELECT GREATEST('a ', CAST('a' AS CHAR(3))), LEAST(CAST('a' AS CHAR(3)), 'a ')", "a |a");
    }

    @Test
    void textIsATypeToCastTo() throws SQLException {
        assertRows("SELECT CAST(id AS text) || '!' FROM fee", "1!", "4!");
    }
}
