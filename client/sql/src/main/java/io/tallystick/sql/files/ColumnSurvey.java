package io.tallystick.sql.files;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import io.tallystick.sql.value.State;
import io.tallystick.sql.value.Type;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one column of a file holds, found by looking at every value: its type, and how it writes numbers and dates. */
final class ColumnSurvey {
    private static final int LONG_DIGITS = 18;

    /** Read as a number, it would lose its zeros or its plus. */
    private static final Pattern CODE = Pattern.compile("0[0-9].*|\\+[0-9 ]{7,}");

    private static final Pattern NUMERIC = Pattern.compile("[-+(\\p{Sc} ]*+[0-9][0-9.,' ]*+[-)%\\p{Sc} ]*+");

    final Readings<NumberStyle> numbers;
    final Readings<DateOrder> dates;

    private final String name;
    private final @Nullable Type known;
    private boolean any;
    private long numbersLead;
    private long firstOtherLine;
    private boolean booleans = true;
    private boolean codes;
    private boolean exponents;
    private boolean times;
    private boolean shortYears = true;
    private @Nullable String firstShortYear;
    private final Map<NumberStyle, int[]> digitsAndScale = new EnumMap<>(NumberStyle.class);

    /** With a {@code known} type, a value that is not of it is refused. */
    ColumnSurvey(String name, @Nullable Type known, ImportOptions options) {
        this.name = name;
        this.known = known;
        numbers =
                new Readings<>(options.numbers().map(List::of).orElse(List.of(NumberStyle.values())), this::readNumber);
        dates = new Readings<>(options.dates().map(List::of).orElse(List.of(DateOrder.values())), DateOrder::parse);
    }

    private @Nullable Object readNumber(NumberStyle style, String text) {
        BigDecimal number = style.parse(text);
        if (number != null) {
            int[] most = digitsAndScale.computeIfAbsent(style, unused -> new int[2]);
            most[0] = Math.max(most[0], number.precision() - number.scale());
            most[1] = Math.max(most[1], number.scale());
        }
        return number;
    }

    void see(Line.Cell cell, Line line) {
        String text = cell.text().strip();
        if (text.isEmpty() || (known != null && !known.kind().isNumber() && !isTime(known))) {
            return;
        }
        any = true;
        boolean numeric = NUMERIC.matcher(text).matches();
        numbersLead += numeric ? 1 : -1;
        if (firstOtherLine == 0
                && (!numeric || Stream.of(NumberStyle.values()).allMatch(style -> style.parse(text) == null))) {
            firstOtherLine = line.number();
        }
        booleans &= !cell.isString() && (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false"));
        codes |= cell.isString() || CODE.matcher(text).matches();
        exponents |=
                numbers.see(text, line) != null && text.toLowerCase(Locale.ROOT).contains("e");
        times |= dates.see(text, line) instanceof LocalDateTime;
        shortYears = shortYears && DateOrder.hasShortYear(text);
        if (shortYears && firstShortYear == null) {
            firstShortYear = "line " + line.number() + ": " + text;
        }
        if (known != null && !(isTime(known) ? dates : numbers).fit()) {
            throw line.failure(
                    State.BAD_CAST,
                    "column " + name + " is " + known + ", and '" + Ascii.truncate(text, 40, "...")
                            + "' is not, or is not written as those before it are; mend it");
        }
    }

    private static boolean isTime(Type type) {
        return type.kind() == Type.Kind.DATE || type.kind() == Type.Kind.TIMESTAMP;
    }

    /** For a column that looks like numbers and cannot be. A total or units may have been left in the file. */
    Optional<String> doubt() {
        return known == null && numbersLead > 0 && firstOtherLine > 0 && !holdsNumbers() && !holdsDates()
                ? Optional.of("column " + name + " is taken as text, because line " + firstOtherLine
                        + " has no plain number there")
                : Optional.empty();
    }

    boolean holdsNumbers() {
        return any && numbers.fit() && (known != null || !codes);
    }

    boolean holdsDates() {
        return any && dates.fit();
    }

    /** The column's type, and how to read a value of it. */
    record Reading(Type type, Function<String, @Nullable Object> reader) {}

    Reading conclude(Function<String, Optional<NumberStyle>> usualNumbers, Optional<DateOrder> usualDates) {
        if (holdsNumbers()) {
            NumberStyle style = numbers.choose(
                    usualNumbers,
                    "in column " + name
                            + " may have a decimal mark or thousands; give --decimal point or --decimal comma");
            return new Reading(
                    known != null ? known : numberType(requireNonNull(digitsAndScale.get(style))), style::parse);
        }
        if (holdsDates()) {
            DateOrder order = dates.choose(
                    value -> usualDates,
                    "in column " + name
                            + " may have the day or the month first; give --date-order dmy or --date-order mdy");
            return new Reading(known != null ? known : times ? Type.TIMESTAMP : Type.DATE, order::parse);
        }
        if (any && shortYears) {
            throw State.BAD_DATE.failure(firstShortYear + " in column " + name
                    + " is a date without its century; save it with four-digit years, or give --text for that column");
        }
        return new Reading(known != null ? known : any && booleans ? Type.BOOLEAN : Type.TEXT, text -> text);
    }

    private Type numberType(int[] most) {
        if (exponents) {
            return Type.DOUBLE;
        }
        if (most[1] == 0 && most[0] <= LONG_DIGITS) {
            return Type.BIGINT;
        }
        return most[0] + most[1] <= Type.MOST_DIGITS
                ? new Type(Type.Kind.DECIMAL, Type.MOST_DIGITS, most[1])
                : Type.TEXT;
    }
}
