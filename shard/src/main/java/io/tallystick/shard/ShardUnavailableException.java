package io.tallystick.shard;

/** A shard cannot go on, for a reason that is no sign of tampering: it was fenced, or its counter or disk failed. */
public final class ShardUnavailableException extends RuntimeException {
    private final boolean verifierLost;

    public ShardUnavailableException(String reason) {
        this(reason, false);
    }

    private ShardUnavailableException(String reason, boolean verifierLost) {
        super(reason);
        this.verifierLost = verifierLost;
    }

    ShardUnavailableException(String reason, Throwable cause) {
        super(reason + ": " + cause.getMessage(), cause);
        this.verifierLost = cause instanceof ShardUnavailableException earlier && earlier.verifierLost;
    }

    public static ShardUnavailableException verifierLost(String reason) {
        return new ShardUnavailableException(reason, true);
    }

    /** Whether the trusted process is out of reach or not ready. Nothing is wrong with the data, and a later start may work. */
    public boolean isVerifierLost() {
        return verifierLost;
    }
}
