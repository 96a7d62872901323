package io.tallystick.redis.script;

import static io.tallystick.redis.script.Values.define;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tallystick.redis.wire.Doubles;
import io.tallystick.redis.wire.ErrorReply;
import io.tallystick.redis.wire.Reply;
import io.tallystick.redis.wire.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** A script's {@code redis}, and Redis's rules for turning replies into Lua's values and back. */
final class RedisLibrary {
    private static final int MAX_DEPTH = 100;
    private static final int COMMAND_STEPS = 50;
    private static final List<String> LOG_LEVELS = List.of("LOG_DEBUG", "LOG_VERBOSE", "LOG_NOTICE", "LOG_WARNING");

    private RedisLibrary() {}

    static LuaTable create(Function<Request, Reply> commands) {
        var redis = new Table();
        define(redis, "pcall", arguments -> toLua(call(commands, arguments)));
        define(redis, "call", arguments -> {
            Reply reply = call(commands, arguments);
            if (Reply.isError(reply)) {
                throw new BaseLibrary.Raised(toLua(reply));
            }
            return toLua(reply);
        });
        define(redis, "status_reply", arguments -> wrapped("ok", Values.text(arguments.arg1())));
        define(redis, "error_reply", arguments -> {
            String text = Values.text(arguments.arg1()).replaceFirst("^-", "");
            return wrapped("err", text.contains(" ") ? text : "ERR " + text);
        });
        define(redis, "sha1hex", arguments -> Values.string(Script.sha1(Values.text(arguments.arg1()))));
        define(redis, "replicate_commands", arguments -> LuaValue.TRUE);
        // The store keeps every write on every replica, whatever a script asks for.
        define(redis, "set_repl", arguments -> LuaValue.NONE);
        Map.of("REPL_NONE", 0, "REPL_AOF", 1, "REPL_REPLICA", 2, "REPL_SLAVE", 2, "REPL_ALL", 3)
                .forEach((name, value) -> redis.rawset(name, LuaValue.valueOf(value)));
        redis.rawset("REDIS_VERSION", "7.0.0");
        redis.rawset("REDIS_VERSION_NUM", 0x07_00_00);
        // A script may run several times for one command, so what it logs is dropped.
        define(redis, "log", arguments -> LuaValue.NONE);
        LOG_LEVELS.forEach(level -> redis.rawset(level, LuaValue.valueOf(LOG_LEVELS.indexOf(level))));
        return redis;
    }

    private static Reply call(Function<Request, Reply> commands, Varargs arguments) {
        if (arguments.narg() == 0) {
            return Reply.error("ERR Please specify at least one argument for this redis lib call");
        }
        Meter meter = Meter.current();
        meter.step(COMMAND_STEPS);
        var words = new ArrayList<byte[]>();
        for (int i = 1; i <= arguments.narg(); i++) {
            LuaValue word = arguments.arg(i);
            if (!word.isstring()) {
                return Reply.error("ERR Lua redis lib command arguments must be strings or integers");
            }
            String text = word.type() == LuaValue.TNUMBER ? Doubles.text(word.todouble()) : Values.text(word);
            if (text.length() > Request.ARGUMENT_BYTES) {
                return Reply.error("ERR an argument may take at most " + Request.ARGUMENT_BYTES + " bytes");
            }
            meter.allocate(text.length());
            words.add(text.getBytes(ISO_8859_1));
        }
        try {
            return commands.apply(Request.of(words));
        } catch (ErrorReply e) {
            return e.reply();
        } catch (RuntimeException notForTheScript) {
            throw new Halt(notForTheScript);
        }
    }

    private static LuaValue wrapped(String field, String text) {
        LuaTable table = Values.table();
        Values.put(table, LuaValue.valueOf(field), Values.string(text));
        return table;
    }

    /** A script sees replies as RESP2 gives them. */
    private static LuaValue toLua(Reply reply) {
        if (reply instanceof Reply.Line line) {
            return line.kind() == ':'
                    ? LuaValue.valueOf((double) Long.parseLong(line.text()))
                    : wrapped(Reply.isError(line) ? "err" : "ok", line.text());
        } else if (reply instanceof Reply.Bulk bulk) {
            return Values.string(new String(bulk.bytes(), ISO_8859_1));
        } else if (reply instanceof Reply.Real real) {
            return Values.string(real.text());
        } else if (reply instanceof Reply.Many many) {
            LuaTable table = Values.table();
            List<Reply> items = many.inResp2();
            for (int i = 0; i < items.size(); i++) {
                Values.put(table, i + 1, toLua(items.get(i)));
            }
            return table;
        }
        return LuaValue.FALSE;
    }

    static Reply toReply(LuaValue value) {
        return toReply(value, 0);
    }

    private static Reply toReply(LuaValue value, int depth) {
        if (depth > MAX_DEPTH) {
            throw Halt.past(MAX_DEPTH + " levels in a reply");
        }
        Meter.current().allocate(Meter.OBJECT_BYTES);
        return switch (value.type()) {
            case LuaValue.TNUMBER -> Reply.number(value.tolong());
            case LuaValue.TSTRING -> Reply.bulk(copy(value));
            case LuaValue.TBOOLEAN -> value.toboolean() ? Reply.number(1) : Reply.NIL;
            case LuaValue.TTABLE -> tableToReply(value, depth);
            default -> Reply.NIL;
        };
    }

    private static Reply tableToReply(LuaValue table, int depth) {
        if (table.rawget("err").type() == LuaValue.TSTRING) {
            return Reply.error(copy(table.rawget("err")));
        }
        if (table.rawget("ok").type() == LuaValue.TSTRING) {
            return Reply.status(copy(table.rawget("ok")).replace('\r', ' ').replace('\n', ' '));
        }
        if (table.rawget("double").type() == LuaValue.TNUMBER) {
            return Reply.real(table.rawget("double").todouble());
        }
        if (table.rawget("map").istable()) {
            return Reply.map(entries(table.rawget("map"), 2, depth));
        }
        if (table.rawget("set").istable()) {
            return Reply.set(entries(table.rawget("set"), 1, depth));
        }
        var items = new ArrayList<Reply>();
        for (int i = 1; !table.rawget(i).isnil(); i++) {
            items.add(toReply(table.rawget(i), depth + 1));
        }
        return Reply.array(items);
    }

    /** Each key of a table, followed by its value if {@code width} is 2. */
    private static List<Reply> entries(LuaValue table, int width, int depth) {
        // Even an empty table can take long to go through, if it once was large.
        Meter.current().step(1);
        var items = new ArrayList<Reply>();
        for (Varargs entry = table.next(LuaValue.NIL); !entry.isnil(1); entry = table.next(entry.arg1())) {
            for (int part = 1; part <= width; part++) {
                items.add(toReply(entry.arg(part), depth + 1));
            }
        }
        return items;
    }

    private static String copy(LuaValue string) {
        Meter.current().allocate(string.rawlen());
        return Values.text(string);
    }
}
