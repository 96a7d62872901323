package io.tallystick.sql.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.avatica.util.ByteString;

/** Turns a value of one kind into another. An error never repeats the value, which may be a secret. */
public final class Conversions {
    /** The most digits that a NUMERIC can have. */
    public static final int MAX_DIGITS = 1000;

    /** The most characters that a function's result can have. */
    public static final int MAX_TEXT_LENGTH = 16 << 20;

    private static final CharMatcher SPACE = CharMatcher.is(' ');
    private static final int LAST_YEAR = 9999;
    private static final DateTimeFormatter TIMESTAMP = new DateTimeFormatterBuilder()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .appendLiteral(' ')
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    private static final DateTimeFormatter WITH_OFFSET = new DateTimeFormatterBuilder()
            .append(TIMESTAMP)
            .appendOffset("+HH:mm:ss", "+00")
            .toFormatter(Locale.ROOT);

    /** A date with or without a time, and then an offset or the name of a zone. */
    private static final Pattern ZONED = Pattern.compile(
            "(\\+?[0-9]{4,5}-[0-9]{2}-[0-9]{2}(?:[ T][0-9][0-9:.]*+)?) ?(?:(Z|[-+][0-9:]+)|([A-Za-z][-+\\w/]*))");

    private static final Pattern UUID_DIGITS = Pattern.compile("\\p{XDigit}{4}(-?\\p{XDigit}{4}){7}");

    private Conversions() {}

    public static boolean toBoolean(Object value) {
        if (value instanceof Boolean truth) {
            return truth;
        }
        if (value instanceof Number number) {
            return number.doubleValue() != 0;
        }
        if (value instanceof Json json && !Set.of("true", "false").contains(json.text())) {
            throw SqlState.BAD_CAST.failure("the JSON is not true or false");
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
        boolean mayBeNumber = value instanceof String || value instanceof Double || value instanceof Json;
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
        if (value instanceof Instant instant) {
            return WITH_OFFSET.format(instant.atZone(Zones.session()));
        }
        return withoutOffset(value) instanceof LocalDateTime time ? TIMESTAMP.format(time) : value.toString();
    }

    public static void requireFits(long textLength) {
        if (textLength > MAX_TEXT_LENGTH) {
            throw SqlState.LIMIT.failure("a string may have at most " + MAX_TEXT_LENGTH + " characters");
        }
    }

    public static boolean hasLoneSurrogate(String text) {
        return text.codePoints().anyMatch(point -> Character.getType(point) == Character.SURROGATE);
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

    /** Text has 32 hexadecimal digits, with or without hyphens and braces. */
    public static UUID toUuid(Object value) {
        if (value instanceof UUID uuid) {
            return uuid;
        }
        String text = value instanceof String given ? given : "";
        String bare = text.startsWith("{") && text.endsWith("}") ? text.substring(1, text.length() - 1) : text;
        if (!UUID_DIGITS.matcher(bare).matches()) {
            throw SqlState.BAD_CAST.failure("the value is not a UUID such as 123e4567-e89b-12d3-a456-426614174000");
        }
        var bytes = ByteBuffer.wrap(HexFormat.of().parseHex(bare.replace("-", "")));
        return new UUID(bytes.getLong(), bytes.getLong());
    }

    public static Json toJson(Object value) {
        if (value instanceof Json json) {
            return json;
        }
        if (value instanceof String text) {
            return Json.parse(text);
        }
        throw SqlState.BAD_CAST.failure("the value is not JSON or text; CAST it to TEXT first");
    }

    /** A TIMESTAMP that knows its offset becomes an ordinary one. Any other value stays as it is. */
    public static Object withoutOffset(Object value) {
        return value instanceof OffsetDateTime time ? time.toLocalDateTime() : value;
    }

    /** A time that has no offset or zone is in the session's. */
    public static Instant toInstant(Object value) {
        if (value instanceof Instant instant) {
            return instant;
        }
        if (value instanceof OffsetDateTime time) {
            return time.toInstant();
        }
        Matcher zoned = ZONED.matcher(value instanceof String text ? text.strip() : "");
        if (!zoned.matches()) {
            return Zones.instant(toTimestamp(value), Zones.session());
        }
        try {
            ZoneId zone = zoned.group(2) != null ? ZoneOffset.of(zoned.group(2)) : Zones.named(zoned.group(3));
            return Zones.instant(toTimestamp(zoned.group(1)), zone);
        } catch (DateTimeException e) {
            throw SqlState.BAD_DATE.failure("the time's offset is not one such as +02 or -03:30");
        }
    }

    /** An instant becomes what the clocks of the session's zone show. */
    public static LocalDateTime toTimestamp(Object value) {
        if (withoutOffset(value) instanceof LocalDateTime time) {
            return time;
        }
        if (value instanceof Instant instant) {
            return LocalDateTime.ofInstant(instant, Zones.session());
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
            throw SqlState.BAD_DATE.failure("the value is not a date such as 2026-04-03 or 2026-04-03 17:30:00"
                    + (ZONED.matcher(text).matches() ? "; leave out its offset or zone, or use a TIMESTAMPTZ" : ""));
        }
    }

    /** An instant is in range if its date is in any zone, so that every zone has all of the first day and the last. */
    public static Instant inRange(Instant time) {
        inRange(LocalDateTime.ofInstant(time, time.isBefore(Instant.EPOCH) ? ZoneOffset.MAX : ZoneOffset.MIN));
        return time;
    }

    public static LocalDateTime inRange(LocalDateTime time) {
        if (time.getYear() < 1 || time.getYear() > LAST_YEAR) {
            throw SqlState.BAD_DATE.failure("a date must be in the years 1 to " + LAST_YEAR);
        }
        return time;
    }
}
