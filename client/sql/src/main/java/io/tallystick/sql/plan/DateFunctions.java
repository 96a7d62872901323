package io.tallystick.sql.plan;

import io.tallystick.sql.exec.Arithmetic;
import io.tallystick.sql.exec.Expr;
import io.tallystick.sql.value.Conversions;
import io.tallystick.sql.value.SqlFailure;
import io.tallystick.sql.value.State;
import io.tallystick.sql.value.Type;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalField;
import java.time.temporal.WeekFields;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** The functions of dates and timestamps. There are no time zones: the present is that of this JVM's. */
final class DateFunctions {
    private static final Set<String> PRESENT = Set.of("CURRENT_DATE", "CURRENT_TIMESTAMP", "LOCALTIMESTAMP");

    private DateFunctions() {}

    static boolean concerns(RexCall call) {
        return PRESENT.contains(call.getOperator().getName())
                || call.isA(SqlKind.EXTRACT)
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
                yield Functions.strict(
                        operands.get(1), value -> Conversions.toTimestamp(value).getLong(field));
            }
            case PLUS, MINUS ->
                SqlTypeUtil.isInterval(call.getType()) ? difference(call, operands) : shifted(call, operands, type);
            case FLOOR -> {
                UnaryOperator<LocalDateTime> floor = floor(unit(call, 1));
                yield Functions.strict(
                        operands.get(0), value -> type.cast(floor.apply(Conversions.toTimestamp(value))));
            }
            case CEIL -> throw SqlFailure.unsupported("CEIL of a date");
            default -> (row, run) -> type.cast(run.now());
        };
    }

    private static String unit(RexCall call, int operand) {
        return String.valueOf(Expressions.value((RexLiteral) call.getOperands().get(operand)));
    }

    private static ChronoUnit unitOf(RelDataType interval) {
        return interval.getSqlTypeName().isYearMonth() ? ChronoUnit.MONTHS : ChronoUnit.MILLIS;
    }

    private static Expr difference(RexCall call, List<Expr> operands) {
        ChronoUnit unit = unitOf(call.getType());
        return Functions.strict(
                operands, (a, b) -> unit.between(Conversions.toTimestamp(b), Conversions.toTimestamp(a)));
    }

    private static Expr shifted(RexCall call, List<Expr> operands, Type type) {
        ChronoUnit unit = unitOf(call.getOperands().get(1).getType());
        int sign = call.isA(SqlKind.PLUS) ? 1 : -1;
        return Functions.strict(operands, (time, amount) -> {
            try {
                return type.cast(Conversions.toTimestamp(time).plus(sign * Arithmetic.whole(amount), unit));
            } catch (DateTimeException e) {
                throw State.BAD_DATE.failure("a date is out of range");
            }
        });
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
