package io.tallystick.protocol.enclave;

/** What a host can ask of the trusted side besides its verifiers. A call is one of these codes, and then its operands. */
public final class Call {
    public static final int MAX_BYTES = 1 << 20;

    /** Gives an {@link About}. */
    public static final int ABOUT = 1;

    /** {@code request:bytes*} gives the endorser's {@code answer:bytes*}. */
    public static final int ENDORSE = 2;

    /** {@code shard:i32} gives {@code set:i32 | promised era:i64 | position}. */
    public static final int SURVEY = 3;

    /** A succession gives a final state, or no bytes. */
    public static final int FINALIZE = 4;

    /** {@code succession:bytes | finalState:bytes*} gives {@code joined:u8}. */
    public static final int INITIALIZE = 5;

    /** A {@link Challenge} gives {@code the enclave's key share:32 | quote}. */
    public static final int CHALLENGE = 6;

    /** A {@link Challenge#wrap wrapped} secret gives it back sealed, for the host to keep. */
    public static final int PROVISION = 7;

    /** Takes a sealed secret. */
    public static final int UNSEAL = 8;

    private Call() {}
}
