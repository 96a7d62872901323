package io.tallystick.sql.jdbc;

import io.tallystick.sql.value.SqlState;
import java.sql.Timestamp;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoField;
import java.util.Calendar;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.Locale;
import java.util.TimeZone;
import org.jspecify.annotations.Nullable;

/**
 * Converts between instants and local dates and times, which are all that the engine stores. A {@link Date}
 * goes through a calendar's fields, because {@code java.time} disagrees with it about offsets before 1900, and about
 * days before 1582.
 */
@SuppressWarnings("JavaUtilDate")
final class JavaTimes {
    private static final int NANOS_PER_MILLI = 1_000_000;

    private JavaTimes() {}

    /** In the JVM's zone, as CURRENT_TIMESTAMP is. */
    static LocalDateTime local(Instant instant) {
        try {
            return LocalDateTime.ofInstant(instant, ZoneId.systemDefault());
        } catch (DateTimeException e) {
            throw SqlState.BAD_DATE.failure("the instant is too far from today to have a date");
        }
    }

    /** In the calendar's zone, or without one in the JVM's. */
    static LocalDateTime local(Date date, @Nullable Calendar given) {
        Calendar calendar = gregorian(given);
        calendar.setTimeInMillis(date.getTime());
        int year = calendar.get(Calendar.YEAR);
        int millis = calendar.get(Calendar.MILLISECOND);
        try {
            return LocalDateTime.of(
                    calendar.get(Calendar.ERA) == GregorianCalendar.AD ? year : 1 - year,
                    calendar.get(Calendar.MONTH) + 1,
                    calendar.get(Calendar.DAY_OF_MONTH),
                    calendar.get(Calendar.HOUR_OF_DAY),
                    calendar.get(Calendar.MINUTE),
                    calendar.get(Calendar.SECOND),
                    date instanceof Timestamp exact ? exact.getNanos() : millis * NANOS_PER_MILLI);
        } catch (DateTimeException e) {
            throw SqlState.BAD_DATE.failure("the date is a leap day that only the Julian calendar has; give another");
        }
    }

    /** A new calendar set to this time, in the given calendar's zone or else in the JVM's. */
    static Calendar showing(LocalDateTime time, @Nullable Calendar given) {
        Calendar calendar = gregorian(given);
        calendar.clear();
        int month = time.getMonthValue() - 1;
        calendar.set(time.getYear(), month, time.getDayOfMonth(), time.getHour(), time.getMinute(), time.getSecond());
        calendar.set(Calendar.MILLISECOND, time.getNano() / NANOS_PER_MILLI);
        return calendar;
    }

    static Timestamp timestamp(LocalDateTime time, @Nullable Calendar given) {
        var timestamp = new Timestamp(showing(time, given).getTimeInMillis());
        timestamp.setNanos(time.get(ChronoField.NANO_OF_SECOND));
        return timestamp;
    }

    /** The program's own calendar must not be changed, and may count Buddhist or Japanese years. */
    private static Calendar gregorian(@Nullable Calendar given) {
        var calendar = new GregorianCalendar(given == null ? TimeZone.getDefault() : given.getTimeZone(), Locale.ROOT);
        if (given instanceof GregorianCalendar own) {
            calendar.setGregorianChange(own.getGregorianChange());
        }
        return calendar;
    }
}
