package io.tallystick.redis.script;

import static io.tallystick.redis.script.Values.define;

import java.util.HexFormat;
import java.util.Map;
import java.util.Random;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntBinaryOperator;
import org.luaj.vm2.LuaError;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;

/** Lua's {@code math}, and the {@code bit} that Redis adds. */
final class NumberLibraries {
    private NumberLibraries() {}

    /** It lacks {@code random} and {@code randomseed}, which each run gets from {@link #addRandom}. */
    static LuaTable math() {
        var math = new LuaTable();
        math.rawset("pi", LuaValue.valueOf(Math.PI));
        math.rawset("huge", LuaValue.valueOf(Double.POSITIVE_INFINITY));
        Map.<String, DoubleUnaryOperator>of(
                        "abs",
                        Math::abs,
                        "ceil",
                        Math::ceil,
                        "floor",
                        Math::floor,
                        "sqrt",
                        Math::sqrt,
                        "exp",
                        Math::exp,
                        "log",
                        Math::log,
                        "log10",
                        Math::log10,
                        "deg",
                        Math::toDegrees,
                        "rad",
                        Math::toRadians)
                .forEach((name, operator) -> unary(math, name, operator));
        Map.<String, DoubleUnaryOperator>of(
                        "sin",
                        Math::sin,
                        "cos",
                        Math::cos,
                        "tan",
                        Math::tan,
                        "asin",
                        Math::asin,
                        "acos",
                        Math::acos,
                        "atan",
                        Math::atan)
                .forEach((name, operator) -> unary(math, name, operator));
        Map.<String, DoubleBinaryOperator>of("pow", Math::pow, "atan2", Math::atan2, "fmod", (a, b) -> a % b)
                .forEach((name, operator) -> define(
                        math,
                        name,
                        arguments -> LuaValue.valueOf(
                                operator.applyAsDouble(arguments.checkdouble(1), arguments.checkdouble(2)))));
        math.rawset("mod", math.rawget("fmod"));
        fold(math, "min", Math::min);
        fold(math, "max", Math::max);
        define(math, "modf", arguments -> {
            double value = arguments.checkdouble(1);
            double whole = value < 0 ? Math.ceil(value) : Math.floor(value);
            return LuaValue.varargsOf(LuaValue.valueOf(whole), LuaValue.valueOf(value - whole));
        });
        return math;
    }

    static void addRandom(LuaValue math, long seed) {
        var random = new Random(seed);
        math.rawset("randomseed", Values.function(arguments -> {
            random.setSeed(arguments.checklong(1));
            return LuaValue.NONE;
        }));
        math.rawset("random", Values.function(arguments -> {
            if (arguments.narg() == 0) {
                return LuaValue.valueOf(random.nextDouble());
            }
            double low = arguments.narg() == 1 ? 1 : arguments.checkint(1);
            double high = arguments.checkint(Math.min(2, arguments.narg()));
            if (low > high) {
                throw new LuaError("bad argument to 'random' (interval is empty)");
            }
            return LuaValue.valueOf(low + Math.floor(random.nextDouble() * (high - low + 1)));
        }));
    }

    static LuaTable bit() {
        var bit = new LuaTable();
        unary(bit, "tobit", NumberLibraries::bits);
        unary(bit, "bnot", a -> ~bits(a));
        unary(bit, "bswap", a -> Integer.reverseBytes(bits(a)));
        Map.<String, IntBinaryOperator>of(
                        "band",
                        (a, b) -> a & b,
                        "bor",
                        (a, b) -> a | b,
                        "bxor",
                        (a, b) -> a ^ b,
                        "lshift",
                        (a, b) -> a << b,
                        "rshift",
                        (a, b) -> a >>> b,
                        "arshift",
                        (a, b) -> a >> b,
                        "rol",
                        Integer::rotateLeft,
                        "ror",
                        Integer::rotateRight)
                .forEach((name, operator) -> fold(bit, name, (a, b) -> operator.applyAsInt(bits(a), bits(b))));
        define(bit, "tohex", arguments -> {
            int digits = arguments.optint(2, 8);
            String hex = (digits < 0 ? HexFormat.of().withUpperCase() : HexFormat.of())
                    .toHexDigits(bits(arguments.checkdouble(1)));
            return Values.string(hex.substring(8 - (int) Math.min(8, Math.abs((long) digits))));
        });
        return bit;
    }

    private static int bits(double value) {
        return (int) (long) Math.rint(value);
    }

    private static void unary(LuaTable library, String name, DoubleUnaryOperator operator) {
        define(library, name, arguments -> LuaValue.valueOf(operator.applyAsDouble(arguments.checkdouble(1))));
    }

    private static void fold(LuaTable library, String name, DoubleBinaryOperator operator) {
        define(library, name, arguments -> {
            double result = arguments.checkdouble(1);
            for (int i = 2; i <= arguments.narg(); i++) {
                result = operator.applyAsDouble(result, arguments.checkdouble(i));
            }
            return LuaValue.valueOf(result);
        });
    }
}
