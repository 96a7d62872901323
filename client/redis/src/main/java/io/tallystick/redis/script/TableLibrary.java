package io.tallystick.redis.script;

import static io.tallystick.redis.script.Values.define;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.luaj.vm2.LuaError;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** Lua's {@code table}. */
final class TableLibrary {
    private TableLibrary() {}

    static LuaTable create() {
        var table = new LuaTable();
        define(table, "concat", TableLibrary::concat);
        define(
                table,
                "getn",
                arguments -> LuaValue.valueOf(arguments.checktable(1).rawlen()));
        define(table, "insert", TableLibrary::insert);
        define(table, "maxn", TableLibrary::greatestIndex);
        define(table, "remove", TableLibrary::remove);
        define(table, "sort", TableLibrary::sort);
        return table;
    }

    static Varargs unpack(Varargs arguments) {
        LuaTable table = arguments.checktable(1);
        int first = arguments.optint(2, 1);
        int last = arguments.optint(3, table.rawlen());
        if ((long) last - first >= Meter.MAX_VALUES) {
            throw new LuaError("too many results to unpack");
        }
        return Values.several(slice(table, first, last));
    }

    private static List<LuaValue> slice(LuaTable table, int first, int last) {
        Meter.current().step(Math.max(0, (long) last - first));
        return IntStream.rangeClosed(first, last).mapToObj(table::rawget).toList();
    }

    private static Varargs concat(Varargs arguments) {
        LuaTable table = arguments.checktable(1);
        String separator = arguments.isnil(2) ? "" : Values.text(arguments.arg(2));
        List<LuaValue> items = slice(table, arguments.optint(3, 1), arguments.optint(4, table.rawlen()));
        var out = new StringBuilder();
        for (int i = 0; i < items.size(); i++) {
            Values.append(out, i == 0 ? "" : separator);
            Values.append(out, Values.text(items.get(i)));
        }
        return Values.string(out.toString());
    }

    private static Varargs insert(Varargs arguments) {
        LuaTable table = arguments.checktable(1);
        if (arguments.narg() != 2 && arguments.narg() != 3) {
            throw new LuaError("wrong number of arguments to 'insert'");
        }
        int end = table.rawlen() + 1;
        int at = arguments.narg() == 2 ? end : arguments.checkint(2);
        Meter.current().step(Math.max(0, (long) end - at));
        for (int i = end; i > at; i--) {
            table.rawset(i, table.rawget(i - 1));
        }
        Values.put(table, at, arguments.arg(arguments.narg()));
        return LuaValue.NONE;
    }

    private static Varargs greatestIndex(Varargs arguments) {
        LuaTable table = arguments.checktable(1);
        double greatest = 0;
        for (Varargs entry = table.next(LuaValue.NIL); !entry.isnil(1); entry = table.next(entry.arg1())) {
            Meter.current().step(1);
            greatest = Math.max(greatest, entry.type(1) == LuaValue.TNUMBER ? entry.todouble(1) : 0);
        }
        return LuaValue.valueOf(greatest);
    }

    private static Varargs remove(Varargs arguments) {
        LuaTable table = arguments.checktable(1);
        int last = table.rawlen();
        int at = arguments.optint(2, last);
        if (at < 1 || at > last) {
            return LuaValue.NONE;
        }
        Meter.current().step((long) last - at);
        LuaValue removed = table.rawget(at);
        for (int i = at; i < last; i++) {
            table.rawset(i, table.rawget(i + 1));
        }
        table.rawset(last, LuaValue.NIL);
        return removed;
    }

    private static Varargs sort(Varargs arguments) {
        LuaTable table = arguments.checktable(1);
        LuaValue given = arguments.arg(2);
        BiPredicate<LuaValue, LuaValue> less =
                given.isnil() ? LuaValue::lt_b : (a, b) -> given.call(a, b).toboolean();
        Meter meter = Meter.current();
        meter.allocate((long) Long.BYTES * table.rawlen());
        var items = new ArrayList<>(slice(table, 1, table.rawlen()));
        items.sort((a, b) -> {
            meter.step(1);
            return less.test(a, b) ? -1 : less.test(b, a) ? 1 : 0;
        });
        for (int i = 0; i < items.size(); i++) {
            table.rawset(i + 1, items.get(i));
        }
        return LuaValue.NONE;
    }
}
