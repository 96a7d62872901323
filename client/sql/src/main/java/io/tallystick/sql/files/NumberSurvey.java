package io.tallystick.sql.files;

import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.net.InetAddresses;
import com.google.common.primitives.Booleans;
import io.tallystick.sql.files.FileConventions.DecimalPoints;
import io.tallystick.sql.value.SqlState;
import io.tallystick.sql.value.Type;
import io.tallystick.sql.value.Values;
import java.math.BigDecimal;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Whether the values of one column are numbers, how they are written, and which type holds them all exactly. */
final class NumberSurvey {
    private static final int LONG_DIGITS = 18;
    private static final int DOUBLE_DIGITS = 15;
    private static final int DOUBLE_EXPONENT = 290;
    private static final BigDecimal THOUSANDTH = new BigDecimal("0.001");

    private static final String CREATE_FIRST = "; to have numbers, create the table first";
    private static final String ONE_CURRENCY = "import each currency apart, or give the currency a column of its own";

    /** A spreadsheet counts days from 1900, so its dates from 1927 to 2173 have this many digits. */
    private static final int SERIAL_DAY_DIGITS = 5;

    private static final Pattern NAME_OF_DATES = Pattern.compile("(.*_)?(date|datum)(_.*)?");

    /** A code, which would lose its leading zeros or its plus sign if it were read as a number. */
    private static final Pattern CODE = Pattern.compile("0[0-9].*|\\+[0-9 ]{7,}");

    /** Text such as 4E2, which is as likely to be a part number as a number with an exponent. */
    private static final Pattern BARE_EXPONENT = Pattern.compile("[0-9]+[eE][0-9]+");

    /** What a reader would take for a number, even if it has a unit or cannot be read. */
    private static final Pattern NUMBER_LIKE = Pattern.compile(
            "[-+(\\p{Sc} ]*+[0-9][0-9.,' ]*+[-)%\\p{Sc} ]*+|[^0-9]{0,5}[0-9][0-9.,' ]{0,30}[.,][0-9]{2}[^0-9]{0,5}");

    /** How large the values are when they are read in one style. */
    private static final class Extent {
        int wholeDigits;
        int scale;

        @Nullable
        Sample beyondDouble;

        @Nullable
        Sample wholeBeyondDouble;

        void add(BigDecimal number, Sample seen) {
            wholeDigits = Math.max(wholeDigits, number.precision() - number.scale());
            scale = Math.max(scale, number.scale());
            if (wholeBeyondDouble == null && !fitsDouble(number)) {
                beyondDouble = beyondDouble == null ? seen : beyondDouble;
                if (number.stripTrailingZeros().scale() <= 0 || number.doubleValue() == 0) {
                    wholeBeyondDouble = seen;
                }
            }
        }
    }

    final CandidateFormats<NumberStyle> styles;

    private final String column;
    private final @Nullable Type known;
    private final boolean readsMoney;
    private final MoneySurvey money;
    private final Map<NumberStyle, Extent> extents = new EnumMap<>(NumberStyle.class);

    /** How many more values look like numbers than do not. */
    private long lead;

    private @Nullable Sample code;
    private @Nullable Sample bareExponent;
    private boolean literals;
    private boolean quoted;
    private boolean fractions;
    private boolean addresses = true;
    private boolean exponents;
    private boolean bareDigits;
    private boolean endingZeros;

    NumberSurvey(String column, @Nullable Type known, boolean readsMoney, ImportOptions options) {
        this.column = column;
        this.known = known;
        this.readsMoney = readsMoney;
        money = new MoneySurvey(column, options.unmarkedIn(column));
        styles = new CandidateFormats<>(options.numbers().map(List::of).orElse(List.of(NumberStyle.values())));
    }

    void see(Sample seen, Line.Kind kind) {
        String text = seen.text();
        Amount amount = Amount.of(text);
        Object number = styles.see(seen, style -> measure(amount, styleOf(kind, style), style, seen));
        if (amount == null || number == null) {
            boolean numberLike = (amount != null && amount.isNumber())
                    || NUMBER_LIKE.matcher(text).matches();
            lead += numberLike ? 1 : -1;
            return;
        }
        lead++;
        money.see(amount, ((BigDecimal) number).signum() == 0, seen);
        literals |= kind == Line.Kind.LITERAL;
        quoted |= kind == Line.Kind.STRING;
        if (code == null
                && (kind == Line.Kind.STRING
                        || (!amount.isMarked() && CODE.matcher(text).matches()))) {
            code = seen;
        }
        addresses = addresses && InetAddresses.isInetAddress(text);
        exponents |= amount.hasExponent();
        if (bareExponent == null
                && kind == Line.Kind.FIELD
                && amount.hasExponent()
                && BARE_EXPONENT.matcher(text).matches()) {
            bareExponent = seen;
        }
        boolean bare = CharMatcher.inRange('0', '9').matchesAllOf(amount.digits());
        fractions |= !bare && !addresses;
        bareDigits |= bare && !amount.digits().equals("0");
        endingZeros |= !bare && amount.digits().endsWith("0");
    }

    /** JSON's own numbers have a decimal point, whatever its strings have. */
    private static NumberStyle styleOf(Line.Kind kind, NumberStyle style) {
        return kind == Line.Kind.LITERAL ? NumberStyle.POINT : style;
    }

    private @Nullable Object measure(@Nullable Amount amount, NumberStyle as, NumberStyle style, Sample seen) {
        BigDecimal number = amount == null || (amount.isMarked() && !readsMoney) ? null : amount.value(as);
        if (number != null) {
            extents.computeIfAbsent(style, unused -> new Extent()).add(number, seen);
        }
        return number;
    }

    /** Whether the nearest double agrees with every digit that is written. */
    private static boolean fitsDouble(BigDecimal number) {
        if (number.precision() <= DOUBLE_DIGITS && Math.abs(number.scale()) <= DOUBLE_EXPONENT) {
            return true;
        }
        double nearest = number.doubleValue();
        if (!Double.isFinite(nearest)) {
            return false;
        }
        BigDecimal error = new BigDecimal(nearest).subtract(number).abs();
        return BigDecimal.valueOf(nearest).compareTo(number) == 0
                || (number.scale() != 0 && error.compareTo(number.ulp()) < 0);
    }

    boolean holds() {
        boolean unclearMoney = money.isDoubtful() || money.mixture().isPresent();
        boolean mayBeText = code != null || addresses || unclearMoney;
        return styles.fit() && !extents.isEmpty() && (known != null || !mayBeText);
    }

    /** Why the column is not numeric, if most of its values look like numbers. */
    Optional<String> obstacle() {
        if (lead < 0) {
            return Optional.empty();
        }
        if (!styles.fit()) {
            return styles.misfit().map(this::whyNoNumber);
        }
        if (code != null && quoted && (literals || fractions)) {
            return Optional.of(code + " in quotes" + CREATE_FIRST);
        }
        if (code != null && code.text().matches("0[0-9]+[.,][0-9]+")) {
            return Optional.of(code + ", with a leading zero" + CREATE_FIRST);
        }
        return money.isDoubtful()
                ? Optional.of("what is beside its numbers may be a unit" + CREATE_FIRST)
                : money.mixture().map(mixture -> mixture + "; " + ONE_CURRENCY);
    }

    private String whyNoNumber(Sample seen) {
        Amount amount = Amount.of(seen.text());
        if (amount == null || !amount.isNumber()) {
            return "line " + seen.line() + " has no plain number there: " + seen.shown() + "; " + ColumnSurvey.MEND;
        }
        return amount.isMarked() && !readsMoney
                ? seen + ", and only a table's columns other than its key are read as money"
                : seen + ", with another decimal mark than was expected; mend it";
    }

    ColumnSurvey.Reading conclude(FileConventions conventions, Consumer<String> notes) {
        money.mixture().ifPresent(mixture -> {
            throw SqlState.BAD_CAST.failure(
                    "column " + column + " is " + known + ", and " + mixture + "; " + ONE_CURRENCY);
        });
        NumberStyle style = styles.choose(disputed -> settle(disputed, conventions, notes));
        Extent extent = requireNonNull(extents.get(style));
        Type type = known != null ? known : typeFor(extent);
        if (type.kind().isText()) {
            notes.accept(ColumnSurvey.takenAsText(column, "its numbers need over " + Type.MAX_DIGITS + " digits"));
            return ColumnSurvey.Reading.verbatim(type);
        }
        if (type.kind() == Type.Kind.DOUBLE && extent.wholeBeyondDouble != null) {
            throw SqlState.OUT_OF_RANGE.failure(extent.wholeBeyondDouble.in(column)
                    + " would be another number as a DOUBLE; round it in the file, or use another type");
        }
        if (type.kind() == Type.Kind.DOUBLE && extent.beyondDouble != null) {
            notes.accept(extent.beyondDouble.in(column) + " has more digits than a DOUBLE keeps, and is rounded");
        }
        if (known == null && bareExponent != null) {
            notes.accept(
                    bareExponent.in(column) + " is read as a number with an exponent; if it is a code, give --text");
        }
        if (known == null
                && extent.wholeDigits == SERIAL_DAY_DIGITS
                && NAME_OF_DATES.matcher(DataFile.plainName(column)).matches()) {
            notes.accept("column " + column
                    + " is taken as numbers; if they are a spreadsheet's days, format them as dates and save it again");
        }
        boolean unmarkedAreDebits = money.conclude(notes);
        return new ColumnSurvey.Reading(type, (text, kind) -> {
            Amount amount = Amount.of(text);
            BigDecimal number = amount == null ? null : amount.value(styleOf(kind, style));
            boolean isDebit = unmarkedAreDebits && amount != null && amount.side() == null;
            return number != null && isDebit ? number.negate() : number;
        });
    }

    /** Decides whether the mark in a value such as 1.234 is a decimal mark, when its column does not show that. */
    private NumberStyle settle(Sample disputed, FileConventions conventions, Consumer<String> notes) {
        boolean comma = disputed.text().contains(",");
        if (conventions.numbers().isPresent()) {
            NumberStyle shown = conventions.numbers().get();
            if (shown == NumberStyle.COMMA && conventions.points() == DecimalPoints.USUAL) {
                notes.accept(disputed.in(column) + " is read as if its decimal mark were a comma, as in another"
                        + " column; --decimal chooses the mark");
            }
            return shown;
        }
        if (comma && money.currency().filter(Currencies::isGroupedByCommas).isPresent()) {
            return NumberStyle.POINT;
        }
        // Each of these suggests that the point marks thousands. A file with 3.000 for three would not have a bare 12.
        boolean exact = known != null && known.kind().isExact();
        boolean takesThousandths = known != null && exact && Values.compare(known.cast(THOUSANDTH), THOUSANDTH) == 0;
        int doubts = Booleans.countTrue(
                conventions.points() != DecimalPoints.USUAL && !takesThousandths,
                conventions.dottedDates(),
                bareDigits && endingZeros,
                exact && !takesThousandths);
        if (comma || money.currency().isPresent() || conventions.points() == DecimalPoints.UNCERTAIN || doubts > 1) {
            throw SqlState.BAD_ARGUMENT.failure(disputed.in(column)
                    + " may have a decimal mark or thousands; give --decimal point or --decimal comma");
        }
        if (doubts > 0) {
            notes.accept(disputed.in(column)
                    + " is read as having a decimal point; if that marks thousands, give --decimal comma");
        }
        return NumberStyle.POINT;
    }

    private Type typeFor(Extent extent) {
        if (exponents && extent.beyondDouble == null) {
            return Type.DOUBLE;
        }
        if (extent.scale == 0 && extent.wholeDigits <= LONG_DIGITS) {
            return Type.BIGINT;
        }
        return extent.wholeDigits + extent.scale <= Type.MAX_DIGITS
                ? new Type(Type.Kind.DECIMAL, Type.MAX_DIGITS, extent.scale)
                : Type.TEXT;
    }
}
