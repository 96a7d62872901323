package io.tallystick.sql.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.util.Locale;
import org.apache.calcite.avatica.util.ByteString;

/** Turns a value of one kind into another. An error never repeats the value, which may be a secret. */
public final class Conversions {
    /** The most digits that a NUMERIC can have. */
    public static final int MAX_DIGITS = 1000;

    private static final CharMatcher SPACE = CharMatcher.is(' ');
    private static final int LAST_YEAR = 9999;
    private static final DateTimeFormatter TIMESTAMP = new DateTimeFormatterBuilder()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .appendLiteral(' ')
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    private Conversions() {}

    public static boolean toBoolean(Object value) {
        if (value instanceof Boolean truth) {
            return truth;
        }
        if (value instanceof Number number) {
            return number.doubleValue() != 0;
        }
        return switch (toText(value).strip().toLowerCase(Locale.ROOT)) {
            case "true", "t", "yes", "y", "1" -> true;
            case "false", "f", "no", "n", "0" -> false;
            default -> throw SqlState.BAD_CAST.failure("the value is not TRUE or FALSE");
        };
    }

    public static BigDecimal toDecimal(Object value) {
        if (value instanceof BigDecimal decimal) {
            return decimal;
        }
        if (value instanceof Long whole) {
            return BigDecimal.valueOf(whole);
        }
        if (value instanceof Boolean truth) {
            return truth ? BigDecimal.ONE : BigDecimal.ZERO;
        }
        boolean mayBeNumber = value instanceof String || value instanceof Double;
        String text = mayBeNumber ? value.toString().strip() : "";
        try {
            return bounded(new BigDecimal(text.length() > MAX_DIGITS ? "" : text));
        } catch (NumberFormatException e) {
            throw SqlState.BAD_CAST.failure("the value is not a number");
        }
    }

    /** Stops a short text such as 1e999999999 from becoming a billion digits. */
    public static BigDecimal bounded(BigDecimal value) {
        if (Math.abs((long) value.scale()) > MAX_DIGITS || value.precision() > MAX_DIGITS) {
            throw SqlState.OUT_OF_RANGE.failure("a number has more than " + MAX_DIGITS + " digits");
        }
        return value;
    }

    public static double toDouble(Object value) {
        Number number = value instanceof Number given ? given : toDecimal(value);
        return finite(number.doubleValue());
    }

    /** There is no NaN, infinity or negative zero, so equal numbers have equal keys. */
    public static double finite(double value) {
        if (!Double.isFinite(value)) {
            throw Type.DOUBLE.outOfRange();
        }
        return value + 0.0;
    }

    public static String toText(Object value) {
        if (value instanceof BigDecimal decimal) {
            return decimal.toPlainString();
        }
        if (value instanceof Boolean truth) {
            return truth ? "TRUE" : "FALSE";
        }
        return value instanceof LocalDateTime time ? TIMESTAMP.format(time) : value.toString();
    }

    /** As text, without trailing spaces. */
    public static String unpadded(Object value) {
        return SPACE.trimTrailingFrom(toText(value));
    }

    public static ByteString toBytes(Object value) {
        if (value instanceof ByteString bytes) {
            return bytes;
        }
        if (value instanceof String text) {
            return new ByteString(text.getBytes(UTF_8));
        }
        throw SqlState.BAD_CAST.failure("the value is not bytes or text");
    }

    public static LocalDateTime toTimestamp(Object value) {
        if (value instanceof LocalDateTime time) {
            return time;
        }
        if (value instanceof LocalDate date) {
            return date.atStartOfDay();
        }
        String text = toText(value).strip().replace('T', ' ');
        try {
            return text.contains(" ")
                    ? LocalDateTime.parse(text, TIMESTAMP)
                    : LocalDate.parse(text).atStartOfDay();
        } catch (DateTimeParseException e) {
            throw SqlState.BAD_DATE.failure("the value is not a date such as 2026-04-03 or 2026-04-03 17:30:00");
        }
    }

    public static LocalDateTime inRange(LocalDateTime time) {
        if (time.getYear() < 1 || time.getYear() > LAST_YEAR) {
            throw SqlState.BAD_DATE.failure("a date must be in the years 1 to " + LAST_YEAR);
        }
        return time;
    }
}
