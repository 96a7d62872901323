package io.tallystick.redis.command;

import io.tallystick.redis.data.Database;
import io.tallystick.redis.wire.Reply;
import io.tallystick.redis.wire.Request;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * An entry of the table of commands.
 *
 * @param arity the number of words in a request, counting the name; -n means at least n
 * @param lastKey the index of the last key, where the first is at 1; 0 for no keys, and -1 for keys up to the end
 */
public record Command(String name, int arity, boolean writes, int lastKey, int keyStep, Action action) {
    /** How a command is run. */
    public sealed interface Action {}

    /** The command runs in the gateway, without the store. */
    public record Local(BiFunction<Client, Request, Reply> body, boolean queues) implements Action {}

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

    /** EXEC. */
    public record Exec() implements Action {}

    static Command reading(String name, int arity, BiFunction<Database, Request, Reply> body) {
        return new Command(name, arity, false, 1, 1, new Atomic(body));
    }

    static Command writing(String name, int arity, BiFunction<Database, Request, Reply> body) {
        return new Command(name, arity, true, 1, 1, new Atomic(body));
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

    public List<String> keys(Request request) {
        return switch (lastKey) {
            case 0 -> List.of();
            case 1 -> List.of(request.text(1));
            case 2 -> List.of(request.text(1), request.text(2));
            default -> request.texts(1, keyStep);
        };
    }

    /** The command's entry in the reply to COMMAND. */
    Reply describe() {
        Reply none = Reply.array();
        Reply flags = lastKey == 0 && !writes ? none : Reply.array(Reply.status(writes ? "write" : "readonly"));
        return Reply.array(
                Reply.bulk(name),
                Reply.number(arity),
                flags,
                Reply.flag(lastKey != 0),
                Reply.number(lastKey),
                Reply.number(keyStep),
                none,
                none,
                none,
                none);
    }
}
