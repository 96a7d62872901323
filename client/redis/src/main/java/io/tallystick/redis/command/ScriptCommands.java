package io.tallystick.redis.command;

import io.tallystick.redis.data.Database;
import io.tallystick.redis.data.RecordKeys;
import io.tallystick.redis.script.Script;
import io.tallystick.redis.script.ScriptCache;
import io.tallystick.redis.wire.ErrorReply;
import io.tallystick.redis.wire.Reply;
import io.tallystick.redis.wire.Request;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;

/** EVAL and its relatives. */
final class ScriptCommands {
    /** The local commands that a script may call. They change nothing, and are safe on its thread. */
    private static final Set<String> HARMLESS = Set.of("ping", "echo");

    /** Redis lets a script call these, so the error says which it was. */
    private static final Set<String> REFUSED_ONLY_HERE = Set.of("dbsize", "randomkey", "flushdb", "flushall", "info");

    /** No script may run or load another. */
    private static final Set<String> OWN_NAMES =
            all().stream().map(Command::name).collect(Collectors.toUnmodifiableSet());

    private ScriptCommands() {}

    static List<Command> all() {
        return List.of(
                evaluating("eval", true, (cache, request) -> cache.load(request.text(1))),
                evaluating("eval_ro", false, (cache, request) -> cache.load(request.text(1))),
                evaluating("evalsha", true, ScriptCommands::cached),
                evaluating("evalsha_ro", false, ScriptCommands::cached),
                // It is not local, so that within MULTI it takes effect before a later EVALSHA.
                Command.keyless("script", -2, new Command.Scripted((client, request) -> {
                    Reply reply = manage(client.services.scripts(), request);
                    return db -> reply;
                })));
    }

    private static Command evaluating(String name, boolean writes, BiFunction<ScriptCache, Request, Script> find) {
        return new Command(name, -3, writes, KeySpec.counted(2), new Command.Scripted((client, request) -> {
            if (request.integer(2) > request.count() - 3) {
                throw new ErrorReply("ERR Number of keys can't be greater than number of args");
            }
            if (request.integer(2) < 0) {
                throw new ErrorReply("ERR Number of keys can't be negative");
            }
            Script script = find.apply(client.services.scripts(), request);
            return db -> run(script, request, new Caller(client, db, writes && !script.isReadOnly()));
        }));
    }

    private static Script cached(ScriptCache cache, Request request) {
        Script script = cache.find(request.keyword(1));
        if (script == null) {
            throw new ErrorReply("NOSCRIPT No matching script. Please use EVAL.");
        }
        return script;
    }

    private static Reply run(Script script, Request request, Caller caller) {
        Database db = caller.selected;
        List<String> keys = KeySpec.counted(request, 2);
        db.need(keys);
        var call = new Script.Call(
                keys,
                request.texts(3 + keys.size(), 1),
                caller::call,
                db.random().nextLong());
        return db.allOrNothing(() -> script.run(call));
    }

    private static Reply manage(ScriptCache cache, Request request) {
        String subcommand = request.keyword(1);
        boolean wellFormed = switch (subcommand) {
            case "load" -> request.count() == 3;
            case "exists" -> request.count() > 2;
            case "flush" -> request.count() <= 3;
            case "kill" -> request.count() == 2;
            default -> throw CommandTable.unknownSubcommand(request);
        };
        if (!wellFormed) {
            throw ErrorReply.arity("script|" + subcommand);
        }
        return switch (subcommand) {
            case "load" -> Reply.bulk(cache.load(request.text(2)).sha1());
            case "exists" ->
                Reply.arrayOf(
                        request.texts(2, 1), sha1 -> Reply.flag(cache.find(sha1.toLowerCase(Locale.ROOT)) != null));
            case "kill" -> Reply.error("NOTBUSY No script holds up the gateway; each is stopped at its own limits.");
            default -> {
                if (request.count() == 3) {
                    request.either(2, "sync", "async");
                }
                cache.clear();
                yield Reply.OK;
            }
        };
    }

    /** Runs the commands of one run of a script. */
    private static final class Caller {
        private final Client client;
        private final boolean mayWrite;
        private Database selected;

        Caller(Client client, Database selected, boolean mayWrite) {
            this.client = client;
            this.selected = selected;
            this.mayWrite = mayWrite;
        }

        Reply call(Request request) {
            Command command = CommandTable.named(request);
            if (command == null) {
                throw new ErrorReply("ERR Unknown Redis command called from script");
            }
            if (!command.takes(request.count())) {
                throw new ErrorReply("ERR Wrong number of args calling Redis command from script");
            }
            if (command.name().equals("select")) {
                selected = selected.select(ConnectionCommands.database(request, 1));
                return Reply.OK;
            }
            if (command.name().equals("time")) {
                return ServerCommands.time(selected.now());
            }
            if (command.action() instanceof Command.Local local && HARMLESS.contains(command.name())) {
                return local.run(client, request);
            }
            Function<Database, Reply> step = switch (command.name()) {
                case "keys" -> db -> KeyspaceCommands.keysAtomically(db, request);
                case "scan" -> db -> KeyspaceCommands.scanAtomically(db, request);
                default -> OWN_NAMES.contains(command.name()) ? null : command.step(client, request);
            };
            if (step == null) {
                throw new ErrorReply("ERR This Redis command is not allowed from script"
                        + (REFUSED_ONLY_HERE.contains(command.name())
                                ? "; send '" + command.name() + "' on its own"
                                : ""));
            }
            if (command.writes() && !mayWrite) {
                throw new ErrorReply("ERR Write commands are not allowed from read-only scripts.");
            }
            command.keys(request).forEach(RecordKeys::requireName);
            return selected.runForScript(step);
        }
    }
}
