package io.tallystick.redis.script;

import static io.tallystick.redis.script.Values.define;
import static io.tallystick.redis.script.Values.string;
import static io.tallystick.redis.script.Values.text;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.luaj.vm2.LuaError;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** Lua's {@code string}. LuaJ's own could not be stopped in the middle of a match, or before it took memory. */
final class StringLibrary {
    private StringLibrary() {}

    static LuaTable create() {
        var string = new LuaTable();
        define(
                string,
                "len",
                arguments -> LuaValue.valueOf(Values.asString(arguments.arg1()).length()));
        define(string, "lower", arguments -> shifted(text(arguments.arg1()), 'A', 'a'));
        define(string, "upper", arguments -> shifted(text(arguments.arg1()), 'a', 'A'));
        define(
                string,
                "reverse",
                arguments -> string(
                        new StringBuilder(text(arguments.arg1())).reverse().toString()));
        define(
                string,
                "sub",
                arguments -> string(part(arguments.arg1(), arguments.checkint(2), arguments.optint(3, -1))));
        define(string, "byte", StringLibrary::bytes);
        define(string, "char", StringLibrary::characters);
        define(string, "rep", StringLibrary::repeat);
        define(string, "format", arguments -> string(Format.apply(arguments)));
        define(string, "find", StringLibrary::find);
        define(string, "match", StringLibrary::match);
        define(string, "gmatch", StringLibrary::matches);
        define(string, "gfind", StringLibrary::matches);
        define(string, "gsub", StringLibrary::substitute);
        return string;
    }

    /** Moves the letters of one alphabet of ASCII to another. */
    private static LuaValue shifted(String text, char from, char to) {
        var out = new StringBuilder();
        text.chars().forEach(c -> out.append((char) (c >= from && c < from + 26 ? c - from + to : c)));
        return string(out.toString());
    }

    /** Lua's positions start at 1, and count from the end if they are negative. */
    private static int indexOf(int position, int length) {
        return Math.min(length, Math.max(0, position < 0 ? length + position : position - 1));
    }

    private static String part(LuaValue value, int first, int last) {
        LuaString whole = Values.asString(value);
        int from = indexOf(first, whole.length());
        int to = last < 0 ? whole.length() + last + 1 : Math.min(last, whole.length());
        return from < to ? text(whole.substring(from, to)) : "";
    }

    private static Varargs bytes(Varargs arguments) {
        int first = arguments.optint(2, 1);
        String part = part(arguments.arg1(), first, arguments.optint(3, first));
        if (part.length() > Meter.MAX_VALUES) {
            throw new LuaError("string slice too long");
        }
        return Values.several(part.chars().<LuaValue>mapToObj(LuaValue::valueOf).toList());
    }

    private static Varargs characters(Varargs arguments) {
        var out = new StringBuilder();
        for (int i = 1; i <= arguments.narg(); i++) {
            arguments.argcheck(arguments.checkint(i) >>> Byte.SIZE == 0, i, "invalid value");
            out.append((char) arguments.checkint(i));
        }
        return string(out.toString());
    }

    private static Varargs repeat(Varargs arguments) {
        String text = text(arguments.arg1());
        int times = Math.max(0, (int) arguments.checkdouble(2));
        Meter.current().allocate((long) text.length() * times);
        return string(text.repeat(times));
    }

    private static Varargs find(Varargs arguments) {
        String text = text(arguments.arg1());
        String wanted = text(arguments.arg(2));
        int from = indexOf(arguments.optint(3, 1), text.length());
        var pattern = new LuaPattern(text, arguments.toboolean(4) ? literal(wanted) : wanted);
        if (!pattern.find(from)) {
            return LuaValue.NIL;
        }
        return LuaValue.varargsOf(
                LuaValue.valueOf(pattern.start() + 1),
                LuaValue.valueOf(pattern.end()),
                Values.several(pattern.captures()));
    }

    private static String literal(String text) {
        return text.replaceAll("\\p{Punct}", "%$0");
    }

    private static Varargs match(Varargs arguments) {
        String text = text(arguments.arg1());
        var pattern = new LuaPattern(text, text(arguments.arg(2)));
        return pattern.find(indexOf(arguments.optint(3, 1), text.length()))
                ? Values.several(pattern.results())
                : LuaValue.NIL;
    }

    private static Varargs matches(Varargs arguments) {
        String text = text(arguments.arg1());
        String wanted = text(arguments.arg(2));
        Meter.current().allocate(8L * Meter.OBJECT_BYTES + text.length() + wanted.length());
        var pattern = new LuaPattern(text, wanted.startsWith("^") ? "%" + wanted : wanted);
        var from = new AtomicInteger();
        return Values.function(none -> {
            if (!pattern.find(from.get())) {
                return LuaValue.NIL;
            }
            from.set(pattern.next());
            return Values.several(pattern.results());
        });
    }

    private static Varargs substitute(Varargs arguments) {
        String text = text(arguments.arg1());
        String wanted = text(arguments.arg(2));
        Meter.current().allocate((long) text.length() + wanted.length());
        var pattern = new LuaPattern(text, wanted);
        int most = Math.min(arguments.optint(4, Integer.MAX_VALUE), pattern.isAnchored() ? 1 : Integer.MAX_VALUE);
        var out = new StringBuilder();
        int count = 0;
        int copied = 0;
        for (int from = 0; count < most && pattern.find(from); from = pattern.next()) {
            out.append(text, copied, pattern.start());
            replace(out, text.substring(pattern.start(), pattern.end()), pattern.results(), arguments.arg(3));
            copied = pattern.end();
            count++;
        }
        return LuaValue.varargsOf(string(out.append(text, copied, text.length()).toString()), LuaValue.valueOf(count));
    }

    private static void replace(StringBuilder out, String matched, List<LuaValue> results, LuaValue with) {
        if (!with.isstring()) {
            LuaValue value = with.istable()
                    ? with.get(results.get(0))
                    : with.checkfunction().invoke(Values.several(results)).arg1();
            Values.append(out, value.toboolean() ? text(value) : matched);
            return;
        }
        String template = text(with);
        Meter.current().step(template.length());
        int at = 0;
        while (at < template.length()) {
            boolean escaped = template.charAt(at) == '%' && at + 1 < template.length();
            at += escaped ? 2 : 1;
            char c = template.charAt(at - 1);
            if (!escaped || c < '0' || c > '9') {
                Values.append(out, String.valueOf(c));
            } else if (c - '0' > results.size()) {
                throw new LuaError("invalid capture index");
            } else {
                Values.append(out, c == '0' ? matched : text(results.get(c - '1')));
            }
        }
    }
}
