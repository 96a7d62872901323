package io.tallystick.tests.sql;

import static io.tallystick.tests.sql.Answers.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Arithmetic on dates and timestamps keeps every hour and microsecond. */
class TimesTest extends OneNode {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            DATE '2026-01-31' + INTERVAL '12' HOUR                              | 2026-01-31 12:00:00
            INTERVAL '90' MINUTE + DATE '2026-01-31'                            | 2026-01-31 01:30:00
            DATE '2026-02-01' - INTERVAL '1' SECOND                             | 2026-01-31 23:59:59
            DATE '2026-01-31' + INTERVAL '1 02:03:04.567891' DAY TO SECOND      | 2026-02-01 02:03:04.567891
            TIMESTAMPADD(HOUR, 5, DATE '2026-01-31')                            | 2026-01-31 05:00:00
            TIMESTAMP '2026-01-31 10:00:00' + INTERVAL '0.000001' SECOND        | 2026-01-31 10:00:00.000001
            TIMESTAMP '2026-01-31 10:00:00' + INTERVAL '-1.5005' SECOND         | 2026-01-31 09:59:58.4995
            TIMESTAMP '2026-01-31 10:00:00' + INTERVAL '1' SECOND / 3           | 2026-01-31 10:00:00.333333
            TIMESTAMPADD(MICROSECOND, 5, TIMESTAMP '2026-01-31 10:00:00')       | 2026-01-31 10:00:00.000005
            TIMESTAMPDIFF(MICROSECOND, DATE '2026-01-31', TIMESTAMP '2026-01-31 10:00:00.000007') | 36000000007
            DATE '2026-01-31' - DATE '2026-01-01'                               | 30
            DATE '2026-01-31' + 1                                               | 2026-02-01
            """)
    void nothingIsDropped(String expression, String value) throws SQLException {
        assertRows("SELECT CAST(" + expression + " AS VARCHAR)", value);
    }

    @Test
    void boundOfADayFindsItsRows() throws SQLException {
        sql.script("CREATE TABLE pay (paid TIMESTAMP PRIMARY KEY); INSERT INTO pay VALUES ('2026-01-31 10:00:00')");
        assertRows("SELECT COUNT(*) FROM pay WHERE paid <= DATE '2026-02-01' - INTERVAL '1' SECOND", "1");
    }

    @Test
    void partOfADayIsNotDroppedFromADate() {
        assertFails(
                "22007", "CAST it to TIMESTAMP", () -> sql.query("SELECT DATE '2026-01-31' + INTERVAL '1' DAY / 2"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"CURRENT_TIMESTAMP", "LOCALTIMESTAMP"})
    void presentHasMicroseconds(String present) throws SQLException {
        sql.script("CREATE TABLE log (made TIMESTAMP DEFAULT " + present + ")");
        LocalDateTime before = LocalDateTime.now(ZoneId.systemDefault()).truncatedTo(ChronoUnit.MICROS);
        sql.script("INSERT INTO log VALUES (DEFAULT)");
        for (String query : List.of("SELECT made FROM log", "SELECT " + present)) {
            assertThat(((Timestamp) sql.value(query)).toLocalDateTime())
                    .isBetween(before, LocalDateTime.now(ZoneId.systemDefault()));
        }
    }
}
