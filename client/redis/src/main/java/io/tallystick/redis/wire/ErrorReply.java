package io.tallystick.redis.wire;

/** Ends a command, before it has changed anything, with an error that starts with its code. */
public final class ErrorReply extends RuntimeException {
    public ErrorReply(String text) {
        super(text, null, false, false);
    }

    public static ErrorReply syntax() {
        return new ErrorReply("ERR syntax error");
    }

    public static ErrorReply wrongType() {
        return new ErrorReply("WRONGTYPE Operation against a key holding the wrong kind of value");
    }

    public static ErrorReply arity(String command) {
        return new ErrorReply("ERR wrong number of arguments for '" + command + "' command");
    }

    public Reply reply() {
        return Reply.error(String.valueOf(getMessage()));
    }
}
