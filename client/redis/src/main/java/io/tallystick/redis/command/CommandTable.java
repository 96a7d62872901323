package io.tallystick.redis.command;

import io.tallystick.redis.wire.ErrorReply;
import io.tallystick.redis.wire.Request;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every command that the gateway has. */
public final class CommandTable {
    private static final Map<String, Command> BY_NAME = Stream.of(
                    ConnectionCommands.all(),
                    ClientCommands.all(),
                    ServerCommands.all(),
                    StringCommands.all(),
                    HashCommands.all(),
                    ListCommands.all(),
                    SetCommands.all(),
                    SortedSetCommands.all(),
                    SortedRangeCommands.all(),
                    SetAlgebraCommands.all(),
                    KeyCommands.all(),
                    Sort.all(),
                    ExpiryCommands.all(),
                    KeyspaceCommands.all(),
                    StreamCommands.all(),
                    BlockingCommands.all(),
                    PubSubCommands.all(),
                    ScriptCommands.all(),
                    Multi.all())
            .flatMap(List::stream)
            .collect(Collectors.toUnmodifiableMap(Command::name, command -> command));

    private CommandTable() {}

    /** Returns the request's command. Throws if the request is unreadable, unknown or of the wrong length. */
    public static Command find(Request request) {
        request.requireRead();
        Command command = named(request);
        if (command == null) {
            var arguments = new StringBuilder();
            for (int i = 1; i < request.count() && arguments.length() < Request.QUOTED_BYTES; i++) {
                arguments.append('\'').append(request.quoted(i)).append("' ");
            }
            throw new ErrorReply(
                    "ERR unknown command '" + request.quoted(0) + "', with args beginning with: " + arguments);
        }
        if (!command.takes(request.count())) {
            throw ErrorReply.arity(command.name());
        }
        return command;
    }

    static @Nullable Command named(Request request) {
        return BY_NAME.get(request.keyword(0));
    }

    public static SortedMap<String, Command> byName() {
        return new TreeMap<>(BY_NAME);
    }

    static ErrorReply unknownSubcommand(Request request) {
        return new ErrorReply("ERR unknown command '" + request.quoted(0) + " " + request.quoted(1) + "'");
    }
}
