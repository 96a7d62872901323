package io.tallystick.redis.command;

import io.tallystick.redis.data.Database;
import io.tallystick.redis.data.Value;
import io.tallystick.redis.wire.ErrorReply;
import io.tallystick.redis.wire.Reply;
import io.tallystick.redis.wire.Request;
import java.util.Collections;
import java.util.List;
import java.util.function.BiFunction;

/** Commands on keys of any type. */
final class KeyCommands {
    private KeyCommands() {}

    static List<Command> all() {
        var delete = new Command.EachKey((db, key) -> Reply.flag(db.delete(key)), KeyCommands::count);
        var exists = new Command.EachKey((db, key) -> Reply.flag(db.get(key) != null), KeyCommands::count);
        return List.of(
                new Command("del", -2, true, -1, 1, delete),
                new Command("unlink", -2, true, -1, 1, delete),
                new Command("exists", -2, false, -1, 1, exists),
                new Command("touch", -2, false, -1, 1, exists),
                Command.reading("type", 2, (db, request) -> {
                    Value value = db.get(request.text(1));
                    return Reply.status(value == null ? "none" : value.kind().type);
                }),
                renaming("rename", (db, request) -> {
                    rename(db, request, true);
                    return Reply.OK;
                }),
                renaming("renamenx", (db, request) -> Reply.flag(rename(db, request, false))));
    }

    private static Command renaming(String name, BiFunction<Database, Request, Reply> body) {
        return new Command(name, 3, true, 2, 1, new Command.Atomic(body));
    }

    private static Reply count(List<Reply> flags) {
        return Reply.number(Collections.frequency(flags, Reply.flag(true)));
    }

    private static boolean rename(Database db, Request request, boolean replace) {
        db.need(request.texts(1, 1));
        Value value = db.get(request.text(1));
        if (value == null) {
            throw new ErrorReply("ERR no such key");
        }
        boolean moves = !request.text(1).equals(request.text(2)) && (replace || db.get(request.text(2)) == null);
        if (moves) {
            db.move(request.text(1), request.text(2), value);
        }
        return moves;
    }
}
