package io.tallystick.protocol.cell;

/** The parts of a shard's chain of cells, in their order. */
public final class Space {
    /** The only space that a client's request can name. The interpreter alone writes the others. */
    public static final int CLIENTS = 0;

    /** What the shard has decided about transactions, by their ids. */
    public static final int DECISIONS = 1;

    /** A past cell for each write of a kept key, in order of key and then time. */
    public static final int HISTORY = 2;

    /** A feed cell for each of those writes, in the order in which the shard made them. */
    public static final int FEED = 3;

    /** The past cells that open snapshots need, in order of key and then snapshot. */
    public static final int RETAINED = 4;

    private Space() {}
}
