package io.tallystick.redis.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tallystick.redis.wire.Doubles;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.luaj.vm2.LuaError;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;
import org.luaj.vm2.lib.VarArgFunction;

/** Makes and reads Lua's values for the libraries. Text has one character for each byte. */
final class Values {
    private static final int PRINTED_DIGITS = 14;

    /** LuaJ's checks do not know which function they are for. */
    private static final Pattern BAD_ARGUMENT = Pattern.compile("(bad argument(?: #\\d+)?): (.*)");

    private Values() {}

    static LuaString string(String text) {
        Meter.current().allocate((long) Meter.OBJECT_BYTES + text.length());
        return LuaString.valueUsing(text.getBytes(ISO_8859_1));
    }

    static LuaTable table() {
        Meter.current().allocate(Meter.OBJECT_BYTES);
        return new Table();
    }

    static void put(LuaValue table, LuaValue key, LuaValue value) {
        Meter.current().allocate(Meter.OBJECT_BYTES);
        table.rawset(key, value);
    }

    static void put(LuaValue table, int index, LuaValue value) {
        put(table, LuaValue.valueOf(index), value);
    }

    /** A string, or a number as Lua 5.1 prints it. */
    static LuaString asString(LuaValue value) {
        return value.type() == LuaValue.TNUMBER && !value.isinttype()
                ? LuaString.valueOf(Doubles.text(value.todouble(), PRINTED_DIGITS))
                : value.checkstring();
    }

    static String text(LuaValue value) {
        LuaString string = asString(value);
        Meter.current().step(string.m_length / Meter.OBJECT_BYTES);
        return new String(string.m_bytes, string.m_offset, string.m_length, ISO_8859_1);
    }

    /** Appends to a text that is to become a string, and counts the memory as it grows. */
    static void append(StringBuilder out, String text) {
        Meter.current().allocate(text.length());
        out.append(text);
    }

    static Varargs several(List<LuaValue> values) {
        return LuaValue.varargsOf(values.toArray(LuaValue[]::new));
    }

    static LuaValue function(Function<Varargs, Varargs> body) {
        return new VarArgFunction() {
            @Override
            public Varargs invoke(Varargs arguments) {
                return body.apply(arguments);
            }
        };
    }

    static void define(LuaTable library, String name, Function<Varargs, Varargs> body) {
        library.rawset(name, function(arguments -> {
            try {
                return body.apply(arguments);
            } catch (LuaError e) {
                Matcher bad = BAD_ARGUMENT.matcher(String.valueOf(e.getMessage()));
                throw bad.matches() ? new LuaError(bad.group(1) + " to '" + name + "' (" + bad.group(2) + ")") : e;
            }
        }));
    }
}
