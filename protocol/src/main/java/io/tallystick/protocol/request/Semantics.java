package io.tallystick.protocol.request;

/**
 * Numbers the rules by which requests run and history is sealed. Each log record and checkpoint carries its number, and
 * is replayed under that one, so changing a rule does not turn an old log into an alarm.
 */
public final class Semantics {
    public static final int FIRST = 1;

    /** Adds the compares of whole entries, time, two-phase commit and the past, binds start records and checkpoints to their generations, and tags pages. */
    public static final int BOUND = 2;

    /** What new records are written under. To raise it, raise the formats of the files that hold them too. */
    public static final int CURRENT = BOUND;

    private Semantics() {}
}
