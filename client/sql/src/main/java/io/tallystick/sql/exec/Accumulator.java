package io.tallystick.sql.exec;

import io.tallystick.sql.value.SqlFailure;
import io.tallystick.sql.value.Type;
import io.tallystick.sql.value.Values;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The state of one aggregate function for one group. The caller skips NULLs. */
public final class Accumulator {
    private final BinaryOperator<Object> combine;
    private final BiFunction<Object, Long, Object> finish;
    private final @Nullable Object ifNone;
    private @Nullable Object combined;
    private long count;

    /** {@code finish} makes the result from the combined values and their count. */
    private Accumulator(
            BinaryOperator<Object> combine, BiFunction<Object, Long, Object> finish, @Nullable Object ifNone) {
        this.combine = combine;
        this.finish = finish;
        this.ifNone = ifNone;
    }

    /** A factory for the named function, whose result has the given type. */
    public static Supplier<Accumulator> of(String function, Type type) {
        BinaryOperator<Object> plus = Arithmetic.add(type);
        BinaryOperator<Object> divide = Arithmetic.divide(type);
        return switch (function) {
            case "COUNT" -> () -> new Accumulator((first, next) -> first, (value, count) -> count, 0L);
            case "SUM" -> folding(plus);
            case "AVG" -> () -> new Accumulator(plus, divide::apply, null);
            case "MIN", "EVERY" -> folding(BinaryOperator.minBy(Values::compare));
            case "MAX", "SOME" -> folding(BinaryOperator.maxBy(Values::compare));
            case "ANY_VALUE" -> folding((first, next) -> first);
            default -> throw SqlFailure.unsupported("the aggregate function " + function);
        };
    }

    private static Supplier<Accumulator> folding(BinaryOperator<Object> combine) {
        return () -> new Accumulator(combine, (value, count) -> value, null);
    }

    void add(Object value) {
        combined = combined == null ? value : combine.apply(combined, value);
        count++;
    }

    @Nullable
    Object result() {
        return combined == null ? ifNone : finish.apply(combined, count);
    }
}
