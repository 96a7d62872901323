package io.tallystick.tests.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Compares our answers with H2's. */
final class Answers {
    private Answers() {}

    static Connection h2() throws SQLException {
        return DriverManager.getConnection("jdbc:h2:mem:;NON_KEYWORDS=VALUE");
    }

    /** Two engines keep different numbers of decimals after a division, so those are compared to eight. */
    static List<String> comparable(List<List<Object>> rows) {
        return rows.stream()
                .map(row -> row.stream().map(Answers::comparable).collect(joining("|")))
                .toList();
    }

    private static String comparable(Object value) {
        if (value instanceof Number) {
            return new BigDecimal(value.toString())
                    .setScale(8, RoundingMode.HALF_UP)
                    .stripTrailingZeros()
                    .toPlainString();
        }
        return value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : value.toString();
    }

    static void assertFails(String state, String message, ThrowingCallable call) {
        assertThatThrownBy(call)
                .hasMessageContaining(message)
                .isInstanceOfSatisfying(
                        SQLException.class, e -> assertThat(e.getSQLState()).isEqualTo(state));
    }
}
