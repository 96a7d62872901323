package io.tallystick.sql.exec;

import io.tallystick.sql.value.Conversions;
import io.tallystick.sql.value.SqlState;
import io.tallystick.sql.value.Type;
import io.tallystick.sql.value.Values;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;
import java.util.function.LongBinaryOperator;

/** The operators, by the type of their result. Only division of decimals rounds, and an overflow is an error. */
public final class Arithmetic {
    /** How many more decimals a quotient has than its operands. */
    public static final int EXTRA_DECIMALS = 10;

    private Arithmetic() {}

    public static BinaryOperator<Object> add(Type type) {
        return of(type, Math::addExact, BigDecimal::add, Double::sum);
    }

    public static BinaryOperator<Object> subtract(Type type) {
        return of(type, Math::subtractExact, BigDecimal::subtract, (a, b) -> a - b);
    }

    public static BinaryOperator<Object> multiply(Type type) {
        return of(type, Math::multiplyExact, BigDecimal::multiply, (a, b) -> a * b);
    }

    public static BinaryOperator<Object> divide(Type type) {
        return notByZero(of(
                type,
                (a, b) -> b == -1 ? Math.negateExact(a) : a / b,
                (a, b) -> a.divide(b, quotientScale(type, a, b), RoundingMode.HALF_UP),
                (a, b) -> a / b));
    }

    /** A NUMERIC has no declared scale, so its quotient's scale comes from the operands. */
    private static int quotientScale(Type type, BigDecimal a, BigDecimal b) {
        return type.equals(Type.NUMERIC) ? Math.max(0, Math.max(a.scale(), b.scale())) + EXTRA_DECIMALS : type.scale();
    }

    public static BinaryOperator<Object> remainder(Type type) {
        return notByZero(of(type, (a, b) -> a % b, BigDecimal::remainder, (a, b) -> a % b));
    }

    private static BinaryOperator<Object> notByZero(BinaryOperator<Object> operator) {
        return (a, b) -> {
            if (Values.compare(b, 0L) == 0) {
                throw SqlState.DIVISION_BY_ZERO.failure("division by zero");
            }
            return operator.apply(a, b);
        };
    }

    private static BinaryOperator<Object> of(
            Type type, LongBinaryOperator whole, BinaryOperator<BigDecimal> exact, DoubleBinaryOperator real) {
        if (type.kind() == Type.Kind.DOUBLE) {
            return (a, b) -> Conversions.finite(real.applyAsDouble(Conversions.toDouble(a), Conversions.toDouble(b)));
        }
        if (type.kind().bits() == 0) {
            return (a, b) -> exact.apply(Conversions.toDecimal(a), Conversions.toDecimal(b));
        }
        return (a, b) -> {
            try {
                return type.checked(whole.applyAsLong(whole(a), whole(b)));
            } catch (ArithmeticException e) {
                throw type.outOfRange();
            }
        };
    }

    /** Reads a count or a position. A fraction is an error, so that nothing is rounded silently. */
    public static long whole(Object value) {
        if (Type.BIGINT.adopt(value) instanceof Long whole) {
            return whole;
        }
        throw SqlState.OUT_OF_RANGE.failure("an integer is needed here; ROUND the number first");
    }
}
