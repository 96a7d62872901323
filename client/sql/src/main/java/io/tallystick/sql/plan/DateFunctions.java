package io.tallystick.sql.plan;

import static io.tallystick.sql.plan.Functions.strict;
import static io.tallystick.sql.value.Conversions.toTimestamp;

import io.tallystick.sql.exec.Arithmetic;
import io.tallystick.sql.exec.Expr;
import io.tallystick.sql.value.Conversions;
import io.tallystick.sql.value.SqlFailure;
import io.tallystick.sql.value.SqlState;
import io.tallystick.sql.value.Type;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalField;
import java.time.temporal.TemporalUnit;
import java.time.temporal.WeekFields;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** The functions of dates and timestamps. Values have no time zone, and the current time is in the JVM's zone. */
final class DateFunctions {
    private static final Set<String> PRESENT = Set.of("CURRENT_DATE", "CURRENT_TIMESTAMP", "LOCALTIMESTAMP");

    /** The decimals of an interval's milliseconds. */
    static final int MICRO_DIGITS = 3;

    private DateFunctions() {}

    static boolean concerns(RexCall call) {
        return PRESENT.contains(call.getOperator().getName())
                || call.isA(Set.of(SqlKind.EXTRACT, SqlKind.TIMESTAMP_ADD, SqlKind.TIMESTAMP_DIFF))
                || (call.isA(Set.of(SqlKind.PLUS, SqlKind.MINUS, SqlKind.FLOOR, SqlKind.CEIL))
                        && SqlTypeUtil.isDatetime(call.getOperands().get(0).getType()));
    }

    static Expr compile(RexCall call, List<Expr> operands) {
        Type type = Types.of(call);
        return switch (call.getKind()) {
            case EXTRACT -> {
                if (SqlTypeUtil.isInterval(call.getOperands().get(1).getType())) {
                    throw SqlFailure.unsupported("EXTRACT from an interval");
                }
                TemporalField field = field(unit(call, 0));
                yield strict(operands.get(1), value -> toTimestamp(value).getLong(field));
            }
            case PLUS, MINUS ->
                SqlTypeUtil.isInterval(call.getType()) ? difference(call, operands) : shifted(call, operands, type);
            case TIMESTAMP_ADD -> {
                TemporalUnit unit = length(unit(call, 0));
                yield strict(operands.subList(1, 3), (count, time) -> plus(time, Arithmetic.whole(count), unit, type));
            }
            case TIMESTAMP_DIFF -> {
                TemporalUnit unit = length(unit(call, 0));
                yield strict(operands.subList(1, 3), (from, to) -> type.cast(between(from, to, unit)));
            }
            case FLOOR -> {
                UnaryOperator<LocalDateTime> floor = floor(unit(call, 1));
                yield strict(operands.get(0), value -> type.cast(floor.apply(toTimestamp(value))));
            }
            case CEIL -> throw SqlFailure.unsupported("CEIL of a date");
            default -> (row, run) -> type.cast(run.now());
        };
    }

    private static String unit(RexCall call, int operand) {
        return String.valueOf(Expressions.value((RexLiteral) call.getOperands().get(operand)));
    }

    private static Expr difference(RexCall call, List<Expr> operands) {
        if (call.getType().getSqlTypeName().isYearMonth()) {
            return strict(operands, (to, from) -> between(from, to, ChronoUnit.MONTHS));
        }
        return strict(operands, (to, from) -> BigDecimal.valueOf(between(from, to, ChronoUnit.MICROS), MICRO_DIGITS));
    }

    private static long between(Object from, Object to, TemporalUnit unit) {
        try {
            return unit.between(toTimestamp(from), toTimestamp(to));
        } catch (ArithmeticException e) {
            throw SqlState.OUT_OF_RANGE.failure("the difference is out of range; use a longer unit");
        }
    }

    private static Expr shifted(RexCall call, List<Expr> operands, Type type) {
        boolean inMonths = call.getOperands().get(1).getType().getSqlTypeName().isYearMonth();
        return strict(operands, (time, interval) -> {
            BigDecimal amount = Conversions.toDecimal(interval);
            BigDecimal signed = call.isA(SqlKind.PLUS) ? amount : amount.negate();
            return inMonths
                    ? plus(time, Arithmetic.whole(signed), ChronoUnit.MONTHS, type)
                    : plus(time, (Long) Type.BIGINT.cast(signed.movePointRight(MICRO_DIGITS)), ChronoUnit.MICROS, type);
        });
    }

    private static Object plus(Object time, long count, TemporalUnit unit, Type type) {
        Object sum;
        try {
            sum = type.adopt(Type.TIMESTAMP.cast(toTimestamp(time).plus(count, unit)));
        } catch (DateTimeException | ArithmeticException e) {
            throw SqlState.BAD_DATE.failure("a date is out of range");
        }
        if (type.equals(Type.DATE) && sum instanceof LocalDateTime) {
            throw SqlState.BAD_DATE.failure("a DATE cannot hold part of a day; CAST it to TIMESTAMP first");
        }
        return sum;
    }

    private static TemporalUnit length(String unit) {
        return switch (unit) {
            case "NANOSECOND" -> ChronoUnit.NANOS;
            case "MICROSECOND" -> ChronoUnit.MICROS;
            case "MILLISECOND" -> ChronoUnit.MILLIS;
            case "SECOND", "MINUTE", "HOUR", "DAY", "WEEK", "MONTH", "YEAR", "DECADE" -> ChronoUnit.valueOf(unit + "S");
            case "QUARTER" -> IsoFields.QUARTER_YEARS;
            case "CENTURY" -> ChronoUnit.CENTURIES;
            case "MILLENNIUM" -> ChronoUnit.MILLENNIA;
            default -> throw SqlFailure.unsupported("the unit " + unit);
        };
    }

    private static TemporalField field(String unit) {
        return switch (unit) {
            case "YEAR" -> ChronoField.YEAR;
            case "QUARTER" -> IsoFields.QUARTER_OF_YEAR;
            case "MONTH" -> ChronoField.MONTH_OF_YEAR;
            case "WEEK" -> IsoFields.WEEK_OF_WEEK_BASED_YEAR;
            case "DAY" -> ChronoField.DAY_OF_MONTH;
            case "DOY" -> ChronoField.DAY_OF_YEAR;
            case "DOW" -> WeekFields.SUNDAY_START.dayOfWeek();
            case "ISODOW" -> ChronoField.DAY_OF_WEEK;
            case "HOUR" -> ChronoField.HOUR_OF_DAY;
            case "MINUTE" -> ChronoField.MINUTE_OF_HOUR;
            case "SECOND" -> ChronoField.SECOND_OF_MINUTE;
            case "EPOCH" -> throw SqlFailure.unsupported("EPOCH, since a timestamp has no time zone,");
            default -> throw SqlFailure.unsupported("the unit " + unit);
        };
    }

    private static UnaryOperator<LocalDateTime> floor(String unit) {
        return switch (unit) {
            case "YEAR" -> time -> time.withDayOfYear(1).truncatedTo(ChronoUnit.DAYS);
            case "QUARTER" -> time -> time.with(IsoFields.DAY_OF_QUARTER, 1).truncatedTo(ChronoUnit.DAYS);
            case "MONTH" -> time -> time.withDayOfMonth(1).truncatedTo(ChronoUnit.DAYS);
            case "DAY", "HOUR", "MINUTE", "SECOND" -> time -> time.truncatedTo(ChronoUnit.valueOf(unit + "S"));
            default -> throw SqlFailure.unsupported("FLOOR to a " + unit);
        };
    }
}
