package io.tallystick.tests.sql;

import static io.tallystick.tests.sql.Answers.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.StringReader;
import java.math.BigDecimal;
import java.sql.Date;
import java.sql.JDBCType;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.Locale;
import java.util.SimpleTimeZone;
import java.util.TimeZone;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Java's values on their way in and out, in a JVM whose zone is Berlin's. */
@SuppressWarnings("JavaUtilDate")
class JdbcValuesTest extends OneNode {
    private final TimeZone original = TimeZone.getDefault();

    @BeforeEach
    void moveToBerlin() throws SQLException {
        TimeZone.setDefault(TimeZone.getTimeZone("Europe/Berlin"));
        sql.script("CREATE TABLE t (d DATE, ts TIMESTAMP, s VARCHAR, b VARBINARY, n BIGINT);"
                + "INSERT INTO t (n) VALUES (0)");
    }

    @AfterEach
    void moveBack() {
        TimeZone.setDefault(original);
    }

    private interface Setter {
        void set(PreparedStatement statement) throws SQLException;
    }

    /** Stores a value, and returns a result that is positioned on it. */
    private ResultSet store(String column, Setter setter) throws SQLException {
        PreparedStatement update = sql.connection.prepareStatement("UPDATE t SET " + column + " = ?");
        setter.set(update);
        update.executeUpdate();
        ResultSet result = sql.connection.createStatement().executeQuery("SELECT " + column + " FROM t");
        assertThat(result.next()).isTrue();
        return result;
    }

    private String stored(String column, Setter setter) throws SQLException {
        return store(column, setter).getString(1);
    }

    private String storedAs(String column, Object value, int type) throws SQLException {
        return stored(column, update -> update.setObject(1, value, type));
    }

    @ParameterizedTest
    @ValueSource(strings = {"Europe/Berlin", "America/New_York", "Pacific/Kiritimati", "UTC"})
    void calendarGivesTheDayAndTimeThatItShows(String name) throws Exception {
        TimeZone zone = TimeZone.getTimeZone(name);
        for (String day : List.of("0001-01-01", "1500-03-01", "1880-01-01", "2026-07-01", "9999-12-31")) {
            TimeZone.setDefault(zone);
            Date date = Date.valueOf(day);
            Timestamp time = Timestamp.valueOf(day + " 00:10:20.123456");
            TimeZone.setDefault(TimeZone.getTimeZone("Asia/Tokyo"));
            Calendar calendar = new GregorianCalendar(zone);
            Object untouched = calendar.clone();

            ResultSet result = store("d", update -> update.setDate(1, date, calendar));
            assertThat(result.getString(1)).isEqualTo(day);
            assertThat(result.getDate(1, calendar)).isEqualTo(date);
            result = store("ts", update -> update.setTimestamp(1, time, calendar));
            assertThat(result.getString(1)).isEqualTo(day + " 00:10:20.123456");
            assertThat(result.getTimestamp("ts", calendar)).isEqualTo(time);
            assertThat(result.getDate("ts", calendar)).isEqualTo(date);
            assertThat(result.getTime(1, calendar).getTime()).isEqualTo(620_123L - zone.getOffset(0));
            assertThat(calendar).isEqualTo(untouched);
        }
    }

    @Test
    void unusualCalendarsGiveGregorianYears() throws Exception {
        var zone = new SimpleTimeZone(-3_600_000, "a ship's time");
        for (String locale : List.of("th-TH-u-ca-buddhist", "ja-JP-u-ca-japanese")) {
            Calendar calendar = Calendar.getInstance(zone, Locale.forLanguageTag(locale));
            ResultSet result = store("ts", update -> update.setTimestamp(1, new Timestamp(0), calendar));
            assertThat(result.getString(1)).isEqualTo("1969-12-31 23:00:00");
            assertThat(result.getTimestamp(1, calendar).getTime()).isZero();
        }
        var proleptic = GregorianCalendar.from(LocalDate.of(1000, 1, 1).atStartOfDay(ZoneId.of("UTC")));
        assertThat(stored("d", update -> update.setDate(1, new Date(proleptic.getTimeInMillis()), proleptic)))
                .isEqualTo("1000-01-01");
    }

    @Test
    void daysThatNoColumnHoldsAreRefused() {
        var ides = new GregorianCalendar(44, Calendar.MARCH, 15);
        ides.set(Calendar.ERA, GregorianCalendar.BC);
        assertFails("22007", "years", () -> store("d", update -> update.setDate(1, new Date(ides.getTimeInMillis()))));
        assertFails("22007", "Julian", () -> store("d", update -> update.setDate(1, Date.valueOf("1500-02-29"))));
        assertFails("22007", "too far", () -> store("ts", update -> update.setObject(1, Instant.MAX)));
        assertFails("0A000", "TIME", () -> store("ts", update -> update.setTime(1, new Time(0))));
    }

    @Test
    void instantsAreStoredInTheZoneOfTheJvm() throws Exception {
        var offset = OffsetDateTime.parse("2026-07-01T18:30:00.123-05:00");
        Instant instant = offset.toInstant();
        java.util.Date date = java.util.Date.from(instant);
        Calendar calendar = new Calendar.Builder().setInstant(date).build();
        for (Object value : List.of(instant, offset, offset.toZonedDateTime(), date, calendar)) {
            ResultSet result = store("ts", update -> update.setObject(1, value));
            assertThat(result.getString(1)).isEqualTo("2026-07-02 01:30:00.123");
            assertThat(result.getTimestamp(1).toInstant()).isEqualTo(instant);
            assertThat(result.getObject(1, Instant.class)).isEqualTo(instant);
            assertThat(result.getObject(1, OffsetDateTime.class)).hasToString("2026-07-02T01:30:00.123+02:00");
            assertThat(result.getObject(1, java.util.Date.class)).isEqualTo(date);
            assertThat(result.getObject(1, Calendar.class).getTime()).isEqualTo(date);
            assertThat(sql.query("SELECT n FROM t WHERE ts = ?", value)).hasSize(1);
        }
    }

    @Test
    void targetTypeConvertsTheValue() throws Exception {
        var evening = LocalDateTime.parse("2026-07-01T18:30");
        assertThat(storedAs("ts", evening, Types.DATE)).isEqualTo("2026-07-01 00:00:00");
        assertThat(stored("s", update -> update.setObject(1, evening.toLocalDate(), JDBCType.TIMESTAMP)))
                .isEqualTo("2026-07-01 00:00:00");
        assertThat(storedAs("s", "007", Types.INTEGER)).isEqualTo("7");
        assertThat(storedAs("s", 1, Types.BIT)).isEqualTo("TRUE");
        assertThat(storedAs("s", 2, Types.DOUBLE)).isEqualTo("2.0");
        assertThat(stored("s", update -> update.setObject(1, new BigDecimal("1.005"), JDBCType.DECIMAL, 2)))
                .isEqualTo("1.01");
        assertThat(stored("s", update -> update.setObject(1, new StringReader("abcdef"), Types.LONGVARCHAR, 3)))
                .isEqualTo("abc");
        assertThat(storedAs("s", Instant.EPOCH, Types.VARCHAR)).isEqualTo("1970-01-01T00:00:00Z");
        assertFails("22018", "number", () -> store("s", update -> update.setObject(1, "seven", Types.INTEGER)));
    }

    @Test
    void looseTargetTypeLosesNothing() throws Exception {
        assertThat(storedAs("n", 5_000_000_000L, Types.INTEGER)).isEqualTo("5000000000");
        assertThat(storedAs("s", new BigDecimal("1.005"), Types.NUMERIC)).isEqualTo("1.005");
        assertThat(storedAs("s", "{}", Types.OTHER)).isEqualTo("{}");
        assertThat(storedAs("s", "text", Types.BINARY)).isEqualTo("text");
        ResultSet bytes = store("b", update -> update.setObject(1, new byte[] {1}, Types.VARCHAR));
        assertThat(bytes.getBytes(1)).containsExactly(1);
        assertThat(storedAs("s", null, Types.DATE)).isNull();
    }
}
