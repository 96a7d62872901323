package io.tallystick.shard;

/** A shard cannot go on, for a reason that is no sign of tampering. */
public final class ShardUnavailableException extends RuntimeException {
    public enum Kind {
        /** The verifier refused a step and raised no alarm, as it does once a later incarnation has fenced it. */
        REFUSED,
        /** The trusted process or the page store is out of reach or not ready. The data is sound, and a later start may work. */
        OUTAGE,
        /** The shard was asked for something while it was not running. */
        STOPPED,
        /** The disk, the counter or the host's own code failed. */
        FAULT
    }

    private final Kind kind;

    public ShardUnavailableException(Kind kind, String reason) {
        super(reason);
        this.kind = kind;
    }

    /** A fault, unless {@code cause} is an outage. */
    public ShardUnavailableException(String reason, Throwable cause) {
        super(reason + ": " + cause.getMessage(), cause);
        this.kind = cause instanceof ShardUnavailableException earlier && earlier.isOutage() ? Kind.OUTAGE : Kind.FAULT;
    }

    public static ShardUnavailableException refused(String reason) {
        return new ShardUnavailableException(Kind.REFUSED, reason);
    }

    public static ShardUnavailableException outage(String reason) {
        return new ShardUnavailableException(Kind.OUTAGE, reason);
    }

    public static ShardUnavailableException stopped(String reason) {
        return new ShardUnavailableException(Kind.STOPPED, reason);
    }

    public Kind kind() {
        return kind;
    }

    public boolean isOutage() {
        return kind == Kind.OUTAGE;
    }
}
