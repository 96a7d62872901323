package io.tallystick.shard;

import java.util.concurrent.atomic.AtomicLong;

/** The memory and disk that a node's shards share for their data. While either is used up, they store no new values. */
public final class Room {
    /** The rest of the heap is for requests, and for the collector to work in. */
    private static final long HEAP_BYTES = Runtime.getRuntime().maxMemory() / 10 * 7;

    private final long bytes;
    private final AtomicLong taken = new AtomicLong();
    private final AtomicLong takenOfHeap = new AtomicLong();

    private final Disk disk;
    private volatile boolean replicasFull;

    public Room(long bytes, Disk disk) {
        this.bytes = bytes;
        this.disk = disk;
    }

    /** Says whether so many other nodes are short of disk that new values would stop a group that this node needs. */
    public void setReplicasFull(boolean full) {
        replicasFull = full;
    }

    Disk disk() {
        return disk;
    }

    public static Room unlimited() {
        return new Room(Long.MAX_VALUE, Disk.UNLIMITED);
    }

    /** One shard's part. One thread uses it. */
    final class Share {
        private long own;
        private long ownOfHeap;

        /** Notes what the shard takes now, and returns whether the node is full. */
        boolean update(long all, long heap) {
            if (all != own || heap != ownOfHeap) {
                taken.addAndGet(all - own);
                takenOfHeap.addAndGet(heap - ownOfHeap);
                own = all;
                ownOfHeap = heap;
            }
            return taken.get() >= bytes || takenOfHeap.get() >= HEAP_BYTES || replicasFull || !disk.hasRoomFor(Disk.Use.NEW_VALUES);
        }

        boolean hasRoomToDelete() {
            return disk.hasRoomFor(Disk.Use.FREEING);
        }
    }
}
