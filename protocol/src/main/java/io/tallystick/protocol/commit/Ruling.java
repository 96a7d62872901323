package io.tallystick.protocol.commit;

/** The first byte of a decider's result, as its place in this list. A decision's cell starts with one of the first two. */
public enum Ruling {
    /** The transaction had committed before. {@code changed:u8 | version} follow, where the first is for the decider's part. */
    COMMITTED,
    /** It has not committed, and never will. */
    ABORTED,
    /** It is too old for the decider to say, and can no longer commit. */
    FORGOTTEN,
    /** It commits now. What the decider's part read follows, and then {@code changed:u8}. */
    RAN,
    /** It aborts now, because a compare of the decider's part failed. That compare's index follows, as an {@code i32}. */
    COMPARE_FAILED;

    @SuppressWarnings("EnumOrdinal") // The order of the constants is part of the format.
    public int code() {
        return ordinal();
    }

    public static Ruling of(int code) {
        return values()[code];
    }
}
