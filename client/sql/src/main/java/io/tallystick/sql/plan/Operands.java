package io.tallystick.sql.plan;

import io.tallystick.sql.value.SqlState;
import io.tallystick.sql.value.Type;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlBasicCall;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSpecialOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;

/** Casts a call's operands before Calcite types it, where its own rules would lose part of a value. */
final class Operands {
    /** Subtracts one date from another, and gives the number of days. */
    static final SqlOperator DAYS_SINCE = new SqlSpecialOperator("DAYS_SINCE", SqlKind.OTHER) {
        @Override
        public RelDataType deriveType(SqlValidator validator, SqlValidatorScope scope, SqlCall call) {
            return Types.toCalcite(Type.INTEGER, true);
        }
    };

    private static final Set<TimeUnit> PARTS_OF_A_DAY = Set.of(
            TimeUnit.HOUR,
            TimeUnit.MINUTE,
            TimeUnit.SECOND,
            TimeUnit.MILLISECOND,
            TimeUnit.MICROSECOND,
            TimeUnit.NANOSECOND);

    private static final List<Predicate<RelDataType>> KINDS_APART =
            List.of(SqlTypeUtil::isNumeric, SqlTypeUtil::isDatetime, SqlTypeUtil::isBinary);

    private final SqlCall call;
    private final Function<SqlNode, RelDataType> typeOf;

    Operands(SqlCall call, Function<SqlNode, RelDataType> typeOf) {
        this.call = call;
        this.typeOf = typeOf;
    }

    static boolean isAdditive(SqlCall call) {
        return call.getKind() == SqlKind.PLUS || call.getKind() == SqlKind.MINUS;
    }

    void adjust() {
        var texts = new TextOperands(call, typeOf);
        switch (call.getKind()) {
            case PLUS, MINUS, TIMES, DIVIDE, MOD -> {
                if (call.operandCount() == 2) {
                    arithmetic(0, 1);
                    arithmetic(1, 0);
                }
            }
            case TIMESTAMP_ADD -> {
                if (call.operand(0) instanceof SqlIntervalQualifier unit
                        && PARTS_OF_A_DAY.contains(Converter.unit(unit))) {
                    toTimestamp(2);
                }
            }
            case CAST -> requireCastable();
            case IN, NOT_IN -> texts.inList();
            case CHAR_LENGTH -> {
                // Calcite would count the hexadecimal digits of bytes.
                if (call.operandCount() == 1 && SqlTypeUtil.isBinary(type(0))) {
                    ((SqlBasicCall) call).setOperator(SqlStdOperatorTable.OCTET_LENGTH);
                }
            }
            case CASE, COALESCE, NVL, GREATEST, LEAST -> texts.inAlternatives();
            default -> {
                if (call.isA(SqlKind.BINARY_COMPARISON) || call.getKind() == SqlKind.BETWEEN) {
                    texts.inComparison();
                }
            }
        }
    }

    private RelDataType type(int operand) {
        return typeOf.apply(call.operand(operand));
    }

    /** Calcite allows some casts that fail for every value but NULL. */
    private void requireCastable() {
        if (call.operand(0) instanceof SqlDynamicParam) {
            return;
        }
        List<RelDataType> sides = List.of(type(0), type(1));
        if (KINDS_APART.stream().filter(kind -> sides.stream().anyMatch(kind)).count() > 1) {
            throw SqlState.UNSUPPORTED.failure(
                    "a CAST from " + Types.of(type(0)).kind() + " to "
                            + Types.of(type(1)).kind()
                            + " is not supported; numbers, times and bytes convert only to and from text");
        }
    }

    private void arithmetic(int own, int other) {
        RelDataType type = type(own);
        RelDataType beside = type(other);
        boolean additive = isAdditive(call);
        if (call.getKind() == SqlKind.MOD
                && (SqlTypeUtil.isApproximateNumeric(type)
                        || (SqlTypeUtil.isCharacter(type) && SqlTypeUtil.isApproximateNumeric(beside)))) {
            // Calcite has remainders only of exact numbers, and would round this one to 15 decimals.
            call.setOperand(own, Types.cast(call.operand(own), Type.NUMERIC));
        } else if (SqlTypeUtil.isCharacter(type) && SqlTypeUtil.isNumeric(beside)) {
            SqlNode text = call.operand(own);
            call.setOperand(own, Types.cast(text, TextOperands.typeFor(text, Types.of(beside))));
        } else if (additive && SqlTypeUtil.isDatetime(type) && SqlTypeUtil.isInterval(beside)) {
            if (!beside.getSqlTypeName().isYearMonth()
                    && !(SqlTypeUtil.isDate(type) && beside.getSqlTypeName() == SqlTypeName.INTERVAL_DAY)) {
                toTimestamp(own);
            }
        } else if (additive && SqlTypeUtil.isDate(type) && SqlTypeUtil.isIntType(beside)) {
            SqlParserPos place = call.getParserPosition();
            SqlNode day = SqlLiteral.createInterval(1, "1", new SqlIntervalQualifier(TimeUnit.DAY, null, place), place);
            call.setOperand(other, SqlStdOperatorTable.MULTIPLY.createCall(place, call.operand(other), day));
        } else if (call.getKind() == SqlKind.MINUS && SqlTypeUtil.isDate(type) && SqlTypeUtil.isDate(beside)) {
            ((SqlBasicCall) call).setOperator(DAYS_SINCE);
        }
    }

    private void toTimestamp(int operand) {
        if (SqlTypeUtil.isDatetime(type(operand)) && !Types.of(type(operand)).equals(Type.TIMESTAMP)) {
            call.setOperand(operand, Types.cast(call.operand(operand), Type.TIMESTAMP));
        }
    }
}
