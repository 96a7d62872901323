package io.tallystick.protocol.cell;

/** The parts of a shard's chain of cells, in their order. */
public final class Space {
    /** The only space that a client's request can name. */
    public static final int CLIENTS = 0;

    /** What the shard has decided about transactions, by their ids. Only the interpreter writes here. */
    public static final int DECISIONS = 1;

    private Space() {}
}
