package io.tallystick.sql.exec;

import io.tallystick.sql.value.SqlFailure;
import io.tallystick.sql.value.Type;
import io.tallystick.sql.value.Values;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An aggregate function at work on one group. It is given no NULLs. */
public interface Accumulator {
    void add(Object value);

    @Nullable
    Object result();

    /** For a function of this name, with this type of result. */
    static Supplier<Accumulator> of(String function, Type type) {
        BinaryOperator<Object> plus = Arithmetic.add(type);
        BinaryOperator<Object> divide = Arithmetic.divide(type);
        return switch (function) {
            case "COUNT" -> () -> new Fold((first, next) -> first, (value, count) -> count, 0L);
            case "SUM" -> () -> new Fold(plus, (sum, count) -> sum, null);
            case "AVG" -> () -> new Fold(plus, divide::apply, null);
            case "MIN", "EVERY" -> () -> new Fold(BinaryOperator.minBy(Values::compare), (least, count) -> least, null);
            case "MAX", "SOME" -> () -> new Fold(BinaryOperator.maxBy(Values::compare), (most, count) -> most, null);
            case "ANY_VALUE" -> () -> new Fold((first, next) -> first, (first, count) -> first, null);
            default -> throw SqlFailure.unsupported("the aggregate function " + function);
        };
    }

    /** Combines the values, and makes its result of that and of their number. */
    final class Fold implements Accumulator {
        private final BinaryOperator<Object> combine;
        private final BiFunction<Object, Long, Object> finish;
        private final @Nullable Object ifNone;
        private @Nullable Object combined;
        private long count;

        Fold(BinaryOperator<Object> combine, BiFunction<Object, Long, Object> finish, @Nullable Object ifNone) {
            this.combine = combine;
            this.finish = finish;
            this.ifNone = ifNone;
        }

        @Override
        public void add(Object value) {
            combined = combined == null ? value : combine.apply(combined, value);
            count++;
        }

        @Override
        public @Nullable Object result() {
            return combined == null ? ifNone : finish.apply(combined, count);
        }
    }
}
