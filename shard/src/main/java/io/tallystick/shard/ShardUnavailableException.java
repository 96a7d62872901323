package io.tallystick.shard;

/** A shard cannot go on, for a reason that is no sign of tampering: it was fenced, or its counter or disk failed. */
public final class ShardUnavailableException extends RuntimeException {
    public ShardUnavailableException(String reason) {
        super(reason);
    }

    ShardUnavailableException(String reason, Throwable cause) {
        super(reason + ": " + cause.getMessage(), cause);
    }
}
