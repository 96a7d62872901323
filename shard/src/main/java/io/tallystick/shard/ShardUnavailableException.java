package io.tallystick.shard;

/** A shard cannot go on, for a reason that is no sign of tampering: it was fenced, or its counter or disk failed. */
public final class ShardUnavailableException extends RuntimeException {
    private final boolean outage;

    public ShardUnavailableException(String reason) {
        this(reason, false);
    }

    private ShardUnavailableException(String reason, boolean outage) {
        super(reason);
        this.outage = outage;
    }

    public ShardUnavailableException(String reason, Throwable cause) {
        super(reason + ": " + cause.getMessage(), cause);
        this.outage = cause instanceof ShardUnavailableException earlier && earlier.outage;
    }

    public static ShardUnavailableException outage(String reason) {
        return new ShardUnavailableException(reason, true);
    }

    /** Whether the trusted process or the page store is out of reach or not ready. Nothing is wrong with the data, and a later start may work. */
    public boolean isOutage() {
        return outage;
    }
}
