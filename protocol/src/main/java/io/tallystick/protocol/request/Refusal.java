package io.tallystick.protocol.request;

/** Why a request was {@link Status#REFUSED}. The payload starts with the place in this list. */
public enum Refusal {
    /** The request would change or delete an append-only key, which follows. */
    APPEND_ONLY,
    /** No one kept prefix covers the key or range. */
    NOT_KEPT,
    /** The time or position is before the horizon, which follows as an {@code i64}. */
    BEFORE_HORIZON,
    /** The time has not come yet on this shard. */
    AFTER_CLOCK,
    /** The snapshot is not open, or does not cover the key or range. */
    NO_SNAPSHOT,
    TOO_MANY_SNAPSHOTS,
    /** The shard's history does not contain the position in the feed. */
    UNKNOWN_POSITION;

    @SuppressWarnings("EnumOrdinal") // The order of the constants is part of the format.
    public int code() {
        return ordinal();
    }

    public static Refusal of(int code) {
        return values()[code];
    }
}
