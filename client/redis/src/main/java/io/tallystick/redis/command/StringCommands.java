package io.tallystick.redis.command;

import static io.tallystick.redis.command.Command.reading;
import static io.tallystick.redis.command.Command.writing;
import static java.util.Objects.requireNonNullElse;

import io.tallystick.redis.data.Database;
import io.tallystick.redis.data.Value;
import io.tallystick.redis.wire.ErrorReply;
import io.tallystick.redis.wire.Numbers;
import io.tallystick.redis.wire.Reply;
import io.tallystick.redis.wire.Request;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/** Strings and counters. */
final class StringCommands {
    static final String NOT_A_FLOAT = "ERR value is not a valid float";

    private static final byte[] EMPTY = {};

    private StringCommands() {}

    static List<Command> all() {
        return List.of(
                reading("get", 2, (db, request) -> Reply.bulk(db.string(request.text(1)))),
                reading("strlen", 2, (db, request) -> Reply.number(length(db, request))),
                reading("getrange", 4, StringCommands::getRange),
                new Command("mget", -2, false, -1, 1, new Command.EachKey(StringCommands::stringOrNil, Reply::array)),
                writing("set", -3, StringCommands::set),
                writing("setnx", 3, StringCommands::setAllIfAbsent),
                writing("setex", 4, (db, request) -> setExpiring(db, request, ExpiryCommands.SECONDS)),
                writing("psetex", 4, (db, request) -> setExpiring(db, request, ExpiryCommands.MILLIS)),
                new Command("mset", -3, true, -1, 2, new Command.Atomic(StringCommands::setAll)),
                new Command("msetnx", -3, true, -1, 2, new Command.Atomic(StringCommands::setAllIfAbsent)),
                writing("getset", 3, (db, request) -> {
                    Reply old = Reply.bulk(db.string(request.text(1)));
                    setAll(db, request);
                    return old;
                }),
                writing("getdel", 2, (db, request) -> {
                    Reply old = Reply.bulk(db.string(request.text(1)));
                    db.delete(request.text(1));
                    return old;
                }),
                writing("getex", -2, StringCommands::getAndExpire),
                writing("append", 3, (db, request) -> write(db, request, length(db, request), request.bytes(2))),
                writing("setrange", 4, StringCommands::setRange),
                writing("incr", 2, (db, request) -> add(db, request, 1)),
                writing("decr", 2, (db, request) -> add(db, request, -1)),
                writing("incrby", 3, (db, request) -> add(db, request, request.integer(2))),
                writing("decrby", 3, (db, request) -> {
                    if (request.integer(2) == Long.MIN_VALUE) {
                        throw new ErrorReply("ERR decrement would overflow");
                    }
                    return add(db, request, -request.integer(2));
                }),
                writing("incrbyfloat", 3, StringCommands::addFloat));
    }

    private static byte[] orEmpty(Database db, Request request) {
        return requireNonNullElse(db.string(request.text(1)), EMPTY);
    }

    private static int length(Database db, Request request) {
        return orEmpty(db, request).length;
    }

    private static Reply stringOrNil(Database db, String key) {
        Value value = db.get(key);
        return value != null && value.kind() == Value.Kind.STRING ? Reply.bulk(value.body()) : Reply.NIL;
    }

    private static Reply getRange(Database db, Request request) {
        long start = request.integer(2);
        long end = request.integer(3);
        byte[] string = orEmpty(db, request);
        long first = Math.max(0, start < 0 ? start + string.length : start);
        long last = Math.min(Math.max(0, end < 0 ? end + string.length : end), string.length - 1L);
        boolean none = first > last || (start < 0 && end < 0 && start > end);
        return Reply.bulk(none ? EMPTY : Arrays.copyOfRange(string, (int) first, (int) last + 1));
    }

    private static Reply set(Database db, Request request) {
        var options = new SetOptions(request, true);
        String key = request.text(1);
        long expiresAt = options.expiresAt(db.now());
        Reply old = options.get ? Reply.bulk(db.string(key)) : Reply.NIL;
        if (!options.condition.isEmpty() && options.condition.equals("nx") == (db.get(key) != null)) {
            return old;
        }
        if (options.expiry.equals("keepttl")) {
            db.update(key, request.bytes(2));
        } else {
            db.put(key, Value.string(request.bytes(2), expiresAt));
        }
        return options.get ? old : Reply.OK;
    }

    private static Reply setExpiring(Database db, Request request, int unitMillis) {
        long expiresAt = ExpiryCommands.positiveTime(request, 2, unitMillis, db.now());
        db.put(request.text(1), Value.string(request.bytes(3), expiresAt));
        return Reply.OK;
    }

    private static Reply setAll(Database db, Request request) {
        requirePairs(request);
        for (int i = 1; i < request.count(); i += 2) {
            db.put(request.text(i), Value.string(request.bytes(i + 1), Value.NEVER));
        }
        return Reply.OK;
    }

    private static Reply setAllIfAbsent(Database db, Request request) {
        requirePairs(request);
        List<String> keys = request.texts(1, 2);
        db.need(keys);
        boolean absent = keys.stream().allMatch(key -> db.get(key) == null);
        if (absent) {
            setAll(db, request);
        }
        return Reply.flag(absent);
    }

    private static void requirePairs(Request request) {
        if (request.count() % 2 == 0) {
            throw ErrorReply.arity(request.keyword(0));
        }
    }

    private static Reply getAndExpire(Database db, Request request) {
        var options = new SetOptions(request, false);
        Value value = db.get(request.text(1));
        Reply string = Reply.bulk(Value.stringOf(value));
        if (value != null && options.expiry.equals("persist")) {
            ExpiryCommands.persist(db, request.text(1));
        } else if (value != null && !options.expiry.isEmpty()) {
            ExpiryCommands.expireAt(db, request.text(1), value, options.expiresAt(db.now()));
        }
        return string;
    }

    private static Reply setRange(Database db, Request request) {
        long offset = request.integer(2);
        if (offset < 0) {
            throw new ErrorReply("ERR offset is out of range");
        }
        return request.bytes(3).length == 0
                ? Reply.number(length(db, request))
                : write(db, request, offset, request.bytes(3));
    }

    private static Reply write(Database db, Request request, long offset, byte[] part) {
        byte[] old = orEmpty(db, request);
        if (offset > Request.ARGUMENT_BYTES - part.length) {
            throw new ErrorReply("ERR string exceeds maximum allowed size (proto-max-bulk-len)");
        }
        byte[] string = Arrays.copyOf(old, Math.max(old.length, (int) offset + part.length));
        System.arraycopy(part, 0, string, (int) offset, part.length);
        db.update(request.text(1), string);
        return Reply.number(string.length);
    }

    private static Reply add(Database db, Request request, long amount) {
        byte[] old = db.string(request.text(1));
        long sum = Numbers.add(old == null ? 0 : Numbers.integer(old), amount);
        db.update(request.text(1), Numbers.text(sum));
        return Reply.number(sum);
    }

    private static Reply addFloat(Database db, Request request) {
        byte[] old = db.string(request.text(1));
        BigDecimal before = old == null ? BigDecimal.ZERO : Numbers.real(old, NOT_A_FLOAT);
        byte[] sum = Numbers.sum(before, Numbers.real(request.bytes(2), NOT_A_FLOAT));
        db.update(request.text(1), sum);
        return Reply.bulk(sum);
    }

    /** The options of SET and GETEX. */
    private static final class SetOptions {
        private static final Set<String> CONDITIONS = Set.of("nx", "xx");
        private static final Set<String> TIMES = Set.of("ex", "px", "exat", "pxat");

        private final Request request;

        /** NX, XX or empty. */
        String condition = "";

        /** EX, PX, EXAT, PXAT, KEEPTTL, PERSIST or empty. */
        String expiry = "";

        boolean get;
        private int timeAt;

        SetOptions(Request request, boolean isSet) {
            this.request = request;
            int at = isSet ? 3 : 2;
            while (at < request.count()) {
                String option = request.keyword(at++);
                if (isSet && option.equals("get")) {
                    get = true;
                } else if (isSet && CONDITIONS.contains(option)) {
                    condition = only(condition, option);
                } else if (option.equals(isSet ? "keepttl" : "persist")) {
                    expiry = only(expiry, option);
                } else if (TIMES.contains(option) && at < request.count()) {
                    expiry = only(expiry, option);
                    timeAt = at++;
                } else {
                    throw ErrorReply.syntax();
                }
            }
        }

        private static String only(String earlier, String option) {
            if (!earlier.isEmpty() && !earlier.equals(option)) {
                throw ErrorReply.syntax();
            }
            return option;
        }

        /** {@link Value#NEVER} if no time was given. */
        long expiresAt(long now) {
            int unit = expiry.startsWith("ex") ? ExpiryCommands.SECONDS : ExpiryCommands.MILLIS;
            long since = expiry.endsWith("at") ? 0 : now;
            return timeAt == 0 ? Value.NEVER : ExpiryCommands.positiveTime(request, timeAt, unit, since);
        }
    }
}
