package io.tallystick.redis.script;

import static io.tallystick.redis.script.Values.define;

import java.util.List;
import java.util.Map;
import org.luaj.vm2.Globals;
import org.luaj.vm2.LuaError;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** All that a script can reach. Each run has its own copy, so nothing passes from one script to another. */
final class Environment {
    private static final LuaTable BASE = BaseLibrary.create();
    private static final Map<String, LuaTable> LIBRARIES = Map.of(
            "string", StringLibrary.create(),
            "table", TableLibrary.create(),
            "math", NumberLibraries.math(),
            "bit", NumberLibraries.bit(),
            "cjson", json());
    private static final LuaTable STRICT = strict();

    static {
        // LuaJ has one metatable for every string in the JVM, so no script may get hold of it.
        var methods = new LuaTable();
        methods.rawset(LuaValue.INDEX, StringLibrary.create());
        methods.rawset(LuaValue.METATABLE, LuaValue.FALSE);
        LuaString.s_metatable = methods;
    }

    private Environment() {}

    private static LuaTable json() {
        var json = new LuaTable();
        json.rawset("null", JsonWriter.NULL);
        define(json, "encode", arguments -> JsonWriter.encode(arguments.checkvalue(1)));
        define(json, "decode", arguments -> JsonReader.decode(Values.text(arguments.arg1())));
        return json;
    }

    private static LuaTable strict() {
        var metatable = new LuaTable();
        metatable.rawset(LuaValue.METATABLE, LuaValue.FALSE);
        define(metatable, "__index", arguments -> {
            throw new LuaError(
                    "Script attempted to access nonexistent global variable '" + Values.text(arguments.arg(2)) + "'");
        });
        define(metatable, "__newindex", arguments -> {
            throw new LuaError("Attempt to modify a readonly table");
        });
        return metatable;
    }

    static Globals create(Script.Call call, Meter meter) {
        Globals globals = new Globals() {
            @Override
            public int rawlen() {
                return Table.lengthOf(this, getArrayLength());
            }
        };
        globals.debuglib = meter;
        copy(BASE, globals);
        LIBRARIES.forEach((name, library) -> globals.rawset(name, copy(library, new Table())));
        NumberLibraries.addRandom(globals.rawget("math"), call.seed());
        globals.rawset("redis", RedisLibrary.create(call.commands()));
        globals.rawset("KEYS", strings(call.keys()));
        globals.rawset("ARGV", strings(call.arguments()));
        globals.rawset("_G", globals);
        globals.setmetatable(STRICT);
        return globals;
    }

    private static LuaTable copy(LuaTable from, LuaTable to) {
        for (Varargs entry = from.next(LuaValue.NIL); !entry.isnil(1); entry = from.next(entry.arg1())) {
            to.rawset(entry.arg1(), entry.arg(2));
        }
        return to;
    }

    private static LuaTable strings(List<String> texts) {
        var table = new Table();
        table.presize(texts.size());
        for (int i = 0; i < texts.size(); i++) {
            table.rawset(i + 1, Values.string(texts.get(i)));
        }
        return table;
    }
}
