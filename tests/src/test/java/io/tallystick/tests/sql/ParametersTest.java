package io.tallystick.tests.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A parameter can stand wherever a literal can, and its value is never cut to the type of what is beside it. */
class ParametersTest extends OneNode {
    @BeforeEach
    void fill() throws SQLException {
        sql.script("CREATE TABLE account (id INT PRIMARY KEY, owner VARCHAR(5), cents INT, balance DECIMAL(10, 2));"
                + "INSERT INTO account VALUES (1, 'ann', 199, 50.00)");
    }

    private void assertNumber(String expected, String expression, Object parameter) throws SQLException {
        List<String> rows = rows("SELECT " + expression + " FROM account", parameter);
        assertThat(new BigDecimal(rows.get(0))).isEqualByComparingTo(expected);
    }

    @Test
    void eachValueOfOneStatementDividesAsItsOwnType() throws SQLException {
        assertNumber("1", "cents / ?", 100);
        assertNumber("1.99", "cents / ?", new BigDecimal("100.00"));
        assertNumber("1.99", "cents / ?", 100.0);
        assertNumber("1", "cents / ?", 100);
    }

    @Test
    void eachRowOfABatchKeepsItsOwnType() throws SQLException {
        sql.batch(
                "INSERT INTO account (id, balance) VALUES (?, 199 / ?)",
                Stream.of(List.of(2, 100), List.of(3, new BigDecimal("100.0")), List.of(4, 100)));
        assertRows("SELECT balance FROM account WHERE id > 1", "1.00", "1.99", "1.00");
    }

    @Test
    void arithmeticWithAParameterCanBeUsedFurther() throws SQLException {
        String withdraw = "UPDATE account SET balance = balance - ? WHERE id = 1 AND balance - ? >= 0";
        var amount = new BigDecimal("30.00");
        assertThat(sql.update(withdraw, amount, amount)).isOne();
        assertThat(sql.update(withdraw, amount, amount)).isZero();
        assertNumber("1.425", "balance * ? / 100", new BigDecimal("7.125"));
        assertNumber("0.199", "SUM(cents * ?)", new BigDecimal("0.001"));
        assertNumber("1099511627975", "cents + ?", 1L << 40);
    }

    @Test
    void parameterCanBeOneOfSeveralResults() throws SQLException {
        assertNumber("199", "COALESCE(?, cents)", null);
        assertNumber("0.49", "COALESCE(?, cents)", new BigDecimal("0.49"));
        assertNumber("0.495", "CASE WHEN id = 1 THEN ? ELSE balance END", new BigDecimal("0.495"));
        assertOnlyRow("longer than five", "SELECT COALESCE(?, owner) FROM account", "longer than five");
    }

    @Test
    void parameterCanBeAFunctionsArgument() throws SQLException {
        assertOnlyRow("1", "SELECT id FROM account WHERE owner LIKE ? || '%'", "an");
        assertOnlyRow("1", "SELECT id FROM account WHERE UPPER(owner) = UPPER(?)", "Ann");
        assertNumber("0.49", "ABS(?)", new BigDecimal("-0.49"));
        assertThat((byte[]) sql.value("SELECT X'01' || ?", new byte[] {2})).containsExactly(1, 2);
        assertThat((byte[]) sql.value("SELECT ? || ?", new byte[] {1}, new byte[] {2}))
                .containsExactly(1, 2);
    }

    @Test
    void parameterWithNothingBesideItHasItsValuesType() throws SQLException {
        var start = LocalDate.of(2026, 1, 1);
        var end = LocalDate.of(2026, 1, 31);
        assertOnlyRow("a|2.5|30", "SELECT ?, ? + ?, ? - ?", "a", 2, new BigDecimal("0.5"), end, start);
    }
}
