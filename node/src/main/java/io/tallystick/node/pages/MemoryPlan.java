package io.tallystick.node.pages;

import java.util.Optional;

/**
 * Divides a node's memory into parts that add up to it: the Java heap, what the JVM and the libraries take beside that,
 * and the pages. Each part has a limit of its own, so none can grow into another's.
 *
 * @param resident whether all pages are in memory
 * @param shards how many shards the node keeps
 * @param replicated whether the node is in a cluster, with a Raft group for each shard and one for the counter
 */
public record MemoryPlan(long memoryBytes, boolean resident, int shards, boolean replicated) {
    private static final long MIB = 1 << 20;

    // Outside the heap.

    /** Classes, compiled code, the compiler's own memory and the network's buffers. */
    private static final long JVM_BYTES = 125 * MIB;

    /** The classes, compiled code and buffers of Ratis and gRPC. */
    private static final long RAFT_BYTES = 60 * MIB;

    /** Ratis gives each group a write buffer as large as the largest entry, and has entries on their way to its followers. */
    private static final long GROUP_BYTES = 21 * MIB;

    /** The stacks of a shard's threads, and the part of its last map that is not filled yet. */
    private static final long SHARD_BYTES = 3 * MIB / 2;

    /** What a RocksDB or a Redis client adds for each shard, with its threads. */
    private static final long BACKING_BYTES = 3 * MIB;

    /** The collector's tables, as a part of the heap. */
    private static final int COLLECTOR_ONE_IN = 16;

    // On the heap.

    /** The young generation, and requests on their way through. */
    private static final long WORKING_BYTES = 140 * MIB;

    /** The buffers that a shard and its verifier keep. */
    private static final long SHARD_HEAP_BYTES = 2 * MIB;

    /** The newest entries of a group's log. */
    private static final long GROUP_HEAP_BYTES = 4 * MIB;

    /** A node fits its memory if that leaves this much for data, both on the heap and off it. */
    private static final long MIN_DATA_BYTES = 48 * MIB;

    private static final long STEP_BYTES = 64 * MIB;

    /** The heap that {@code bin/tally} sets. It holds the index, and so limits an external page store's size. */
    private long plannedHeapBytes() {
        long whole = Math.max(memoryBytes, StoreOptions.MIN_MEMORY_BYTES);
        return resident ? (whole + StoreOptions.MIN_MEMORY_BYTES / 2) / 3 : whole / 2;
    }

    /** The part of this JVM's heap that the node should use. */
    public long heapBytes() {
        return Math.min(plannedHeapBytes(), Runtime.getRuntime().maxMemory());
    }

    private int groups() {
        return replicated ? shards + 1 : 0;
    }

    private long spareOnHeap(long heap) {
        // The collector needs three tenths of a large heap to work in.
        return Math.min(heap / 10 * 7, heap - WORKING_BYTES) - shards * SHARD_HEAP_BYTES - groups() * GROUP_HEAP_BYTES;
    }

    private long spareOffHeap(long heap) {
        return memoryBytes
                - heap
                - heap / COLLECTOR_ONE_IN
                - JVM_BYTES
                - (replicated ? RAFT_BYTES : 0)
                - groups() * GROUP_BYTES
                - shards * (SHARD_BYTES + (resident ? 0 : BACKING_BYTES));
    }

    private boolean fits() {
        long heap = plannedHeapBytes();
        return spareOnHeap(heap) >= MIN_DATA_BYTES && spareOffHeap(heap) >= MIN_DATA_BYTES;
    }

    /** For the index and the page table. A node that does not fit its memory still gets a minimum. */
    long heapDataBytes() {
        return Math.max(spareOnHeap(heapBytes()), Math.min(MIN_DATA_BYTES, memoryBytes / 8));
    }

    /** The memory for the deferred cells, and for resident pages or the caches in front of an external page store. */
    long offHeapDataBytes() {
        return Math.max(spareOffHeap(heapBytes()), Math.min(MIN_DATA_BYTES, memoryBytes / 6));
    }

    /** The smallest {@code --memory} in which such a node fits. */
    public static long minMemoryBytes(boolean resident, int shards, boolean replicated) {
        long least = StoreOptions.MIN_MEMORY_BYTES;
        while (!new MemoryPlan(least, resident, shards, replicated).fits()) {
            least += STEP_BYTES;
        }
        return least;
    }

    /** If the shards do not fit in the memory, a message that says so and gives the remedy. */
    public Optional<String> shortfall() {
        return fits()
                ? Optional.empty()
                : Optional.of("a node with " + shards + " shard(s) does not fit in " + memoryBytes / MIB
                        + "m of memory; give it --memory " + minMemoryBytes(resident, shards, replicated) / MIB
                        + "m or more");
    }
}
