package io.tallystick.redis.command;

import static io.tallystick.redis.command.Command.reading;
import static io.tallystick.redis.command.Command.writing;

import io.tallystick.redis.data.Database;
import io.tallystick.redis.data.Value;
import io.tallystick.redis.wire.ErrorReply;
import io.tallystick.redis.wire.Reply;
import io.tallystick.redis.wire.Request;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Setting and reading a key's expiry. */
final class ExpiryCommands {
    // The units in which commands give times, in milliseconds.
    static final int SECONDS = 1000;
    static final int MILLIS = 1;

    private ExpiryCommands() {}

    static List<Command> all() {
        return List.of(
                writing("expire", -3, (db, request) -> expire(db, request, SECONDS, db.now())),
                writing("pexpire", -3, (db, request) -> expire(db, request, MILLIS, db.now())),
                writing("expireat", -3, (db, request) -> expire(db, request, SECONDS, 0)),
                writing("pexpireat", -3, (db, request) -> expire(db, request, MILLIS, 0)),
                reading("ttl", 2, (db, request) -> timeLeft(db, request, SECONDS, db.now())),
                reading("pttl", 2, (db, request) -> timeLeft(db, request, MILLIS, db.now())),
                reading("expiretime", 2, (db, request) -> timeLeft(db, request, SECONDS, 0)),
                reading("pexpiretime", 2, (db, request) -> timeLeft(db, request, MILLIS, 0)),
                writing("persist", 2, (db, request) -> Reply.flag(persist(db, request.text(1)))));
    }

    /** Converts the expiry argument of SET, SETEX, PSETEX or GETEX to milliseconds since 1970. */
    static long positiveTime(Request request, int index, int unit, long since) {
        if (request.integer(index) <= 0) {
            throw invalidTime(request);
        }
        return time(request, index, unit, since);
    }

    private static long time(Request request, int index, int unit, long since) {
        try {
            return Math.addExact(Math.multiplyExact(request.integer(index), unit), since);
        } catch (ArithmeticException e) {
            throw invalidTime(request);
        }
    }

    private static ErrorReply invalidTime(Request request) {
        return new ErrorReply("ERR invalid expire time in '" + request.keyword(0) + "' command");
    }

    static void expireAt(Database db, String key, Value value, long time) {
        if (time <= db.now()) {
            db.delete(key);
        } else {
            db.put(key, value.expiringAt(time));
        }
    }

    static boolean persist(Database db, String key) {
        Value value = db.get(key);
        if (value == null || !value.expires()) {
            return false;
        }
        db.put(key, value.expiringAt(Value.NEVER));
        return true;
    }

    private static Reply expire(Database db, Request request, int unit, long since) {
        Set<String> conditions = conditions(request);
        long time = time(request, 2, unit, since);
        Value value = db.get(request.text(1));
        if (value == null
                || conditions.contains(value.expires() ? "nx" : "xx")
                || (conditions.contains("gt") && (!value.expires() || time <= value.expiresAt()))
                || (conditions.contains("lt") && value.expires() && time >= value.expiresAt())) {
            return Reply.flag(false);
        }
        expireAt(db, request.text(1), value, time);
        return Reply.flag(true);
    }

    private static Set<String> conditions(Request request) {
        var conditions = new HashSet<String>();
        for (int i = 3; i < request.count(); i++) {
            if (!Set.of("nx", "xx", "gt", "lt").contains(request.keyword(i))) {
                throw new ErrorReply("ERR Unsupported option " + request.quoted(i));
            }
            conditions.add(request.keyword(i));
        }
        if (conditions.contains("nx") && conditions.size() > 1) {
            throw new ErrorReply("ERR NX and XX, GT or LT options at the same time are not compatible");
        }
        if (conditions.contains("gt") && conditions.contains("lt")) {
            throw new ErrorReply("ERR GT and LT options at the same time are not compatible");
        }
        return conditions;
    }

    private static Reply timeLeft(Database db, Request request, int unit, long since) {
        Value value = db.get(request.text(1));
        if (value == null || !value.expires()) {
            return Reply.number(value == null ? -2 : -1);
        }
        return Reply.number(Long.divideUnsigned(value.expiresAt() - since + unit / 2, unit));
    }
}
