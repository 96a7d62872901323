package io.tallystick.shard;

/** The free space where a node keeps its files. Any thread may ask, as often as it likes. */
public interface Disk {
    /** In the order in which they stop as the disk fills, so that each leaves room for those after it. */
    enum Use {
        NEW_VALUES,
        DELETES,
        /** Only these give back the space of what was deleted. */
        CHECKPOINTS,
        /** Votes, and the records that begin an incarnation. */
        STARTING
    }

    Disk UNLIMITED = (use, bytes) -> true;

    /** Whether that use would still be allowed once this many more bytes were taken. */
    boolean hasRoomFor(Use use, long bytes);

    default boolean hasRoomFor(Use use) {
        return hasRoomFor(use, 0);
    }
}
