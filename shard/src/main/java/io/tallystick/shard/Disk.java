package io.tallystick.shard;

/** The free space where a node keeps its files. Any thread may ask, as often as it likes. */
public interface Disk {
    /** In the order in which they stop as the disk fills, so that each leaves room for those after it. */
    enum Use {
        NEW_VALUES,
        /** Deletes and checkpoints, which take some space in order to give more back. */
        FREEING,
        /** Votes, and the records that begin an incarnation. */
        STARTING
    }

    Disk UNLIMITED = use -> true;

    boolean hasRoomFor(Use use);
}
