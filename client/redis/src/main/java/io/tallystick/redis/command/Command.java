package io.tallystick.redis.command;

import io.tallystick.redis.data.Database;
import io.tallystick.redis.data.Message;
import io.tallystick.redis.data.RecordKeys;
import io.tallystick.redis.wire.ErrorReply;
import io.tallystick.redis.wire.Reply;
import io.tallystick.redis.wire.Request;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An entry of the table of commands.
 *
 * @param arity the number of words in a request, counting the name; -n means at least n
 */
public record Command(String name, int arity, boolean writes, KeySpec keySpec, Action action) {
    /** A command whose keys start at its first argument. See {@link KeySpec#range}. */
    Command(String name, int arity, boolean writes, int lastKey, int keyStep, Action action) {
        this(name, arity, writes, KeySpec.range(1, lastKey, keyStep), action);
    }

    /** How a command is run. */
    public sealed interface Action {}

    /** The command runs in the gateway, without the store. */
    public record Local(BiFunction<Client, Request, Reply> body, boolean queues) implements Action {
        public Reply run(Client client, Request request) {
            try {
                return body.apply(client, request);
            } catch (ErrorReply e) {
                return e.reply();
            }
        }
    }

    /** The command runs as one atomic step on its keys. */
    public record Atomic(BiFunction<Database, Request, Reply> body) implements Action {}

    /** The command runs on each key in turn, so one that is too large for a transaction can be split. */
    public record EachKey(BiFunction<Database, String, Reply> body, Function<List<Reply>, Reply> combine)
            implements Action {
        /** Combines the keys' replies. An error for any key is the whole reply, and a violation takes precedence. */
        public Reply reply(List<Reply> parts) {
            return parts.stream()
                    .filter(Reply::isError)
                    .max(Comparator.comparing(
                            error -> ((Reply.Line) error).text().startsWith("INTEGRITY")))
                    .orElseGet(() -> combine.apply(parts));
        }
    }

    /** The command runs when its connection has nothing else running. It cannot be part of a transaction. */
    public record Alone(BiFunction<Client, Request, CompletableFuture<Reply>> body) implements Action {}

    /**
     * The command runs as one atomic step, off the gateway's thread, and may use keys that it does not name.
     *
     * @param prepare runs before the step, and returns it. That is on the gateway's thread, unless a script has called the command.
     */
    public record Scripted(BiFunction<Client, Request, Function<Database, Reply>> prepare) implements Action {}

    /** The command waits until it has a reply other than nil. In a transaction or a script it tries only once. */
    public record Blocking(Function<Request, Wait> parse) implements Action {}

    /**
     * What a blocking command waits for.
     *
     * @param millis is 0 for no limit, or {@link #NOT_AT_ALL}
     * @param foundNothing is told when an attempt that gave nil has committed. Other attempts may have seen writes that were never made.
     */
    public record Wait(long millis, Function<Database, Reply> attempt, Runnable foundNothing) {
        public static final long NOT_AT_ALL = -1;

        Wait(long millis, Function<Database, Reply> attempt) {
            this(millis, attempt, () -> {});
        }
    }

    /** PUBLISH, which is a write to the log of messages. */
    public record Publish() implements Action {}

    /** EXEC. */
    public record Exec() implements Action {}

    static Command reading(String name, int arity, BiFunction<Database, Request, Reply> body) {
        return new Command(name, arity, false, 1, 1, new Atomic(body));
    }

    static Command writing(String name, int arity, BiFunction<Database, Request, Reply> body) {
        return new Command(name, arity, true, 1, 1, new Atomic(body));
    }

    static Command reading(String name, int arity, KeySpec keys, BiFunction<Database, Request, Reply> body) {
        return new Command(name, arity, false, keys, new Atomic(body));
    }

    static Command writing(String name, int arity, KeySpec keys, BiFunction<Database, Request, Reply> body) {
        return new Command(name, arity, true, keys, new Atomic(body));
    }

    static Command local(String name, int arity, BiFunction<Client, Request, Reply> body) {
        return keyless(name, arity, new Local(body, true));
    }

    /** A local command that runs at once, even after MULTI. */
    static Command immediate(String name, int arity, BiFunction<Client, Request, Reply> body) {
        return keyless(name, arity, new Local(body, false));
    }

    static Command keyless(String name, int arity, Action action) {
        return new Command(name, arity, false, 0, 0, action);
    }

    boolean takes(int words) {
        return arity < 0 ? words >= -arity : words == arity;
    }

    public boolean isScripted() {
        return action instanceof Scripted;
    }

    public boolean mayPublish() {
        return action instanceof Publish || isScripted();
    }

    public List<String> keys(Request request) {
        return keySpec.finder().apply(request);
    }

    /** The records that the command names, when this database is selected. */
    public List<String> records(Request request, int database) {
        return action instanceof Publish
                ? List.of(Message.COUNTER)
                : keys(request).stream().map(RecordKeys.keys(database)::key).toList();
    }

    /** The command as one step of a transaction, or null if it does not run on a database. */
    public @Nullable Function<Database, Reply> step(Client client, Request request) {
        if (action instanceof Scripted scripted) {
            try {
                return scripted.prepare.apply(client, request);
            } catch (ErrorReply e) {
                return database -> e.reply();
            }
        }
        if (action instanceof Atomic atomic) {
            return database -> atomic.body.apply(database, request);
        }
        if (action instanceof Blocking blocking) {
            return database -> blocking.parse.apply(request).attempt.apply(database);
        }
        if (action instanceof Publish) {
            return database -> PubSubCommands.publish(client, database, request);
        }
        if (action instanceof EachKey each) {
            return database -> {
                database.need(keys(request));
                return each.reply(keys(request).stream()
                        .map(key -> each.body.apply(database, key))
                        .toList());
            };
        }
        return null;
    }

    /** The command's entry in the reply to COMMAND. */
    Reply describe() {
        Reply none = Reply.array();
        Reply flags = keySpec.equals(KeySpec.NONE) && !writes
                ? none
                : Reply.array(Reply.status(writes ? "write" : "readonly"));
        return Reply.array(
                Reply.bulk(name),
                Reply.number(arity),
                flags,
                Reply.number(keySpec.first()),
                Reply.number(keySpec.last()),
                Reply.number(keySpec.step()),
                none,
                none,
                none,
                none);
    }
}
