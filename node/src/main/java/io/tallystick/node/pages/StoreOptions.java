package io.tallystick.node.pages;

import java.lang.management.ManagementFactory;
import java.util.Optional;

/**
 * What the operator has asked of a node's page store.
 *
 * @param store the page store that a new home gets and an existing one must have; empty means chronicle for a new home,
 *     and no change for an existing one
 * @param memoryBytes the most that the whole process should take
 */
public record StoreOptions(Optional<StoreChoice> store, long memoryBytes, boolean directIo) {
    public static final long MIN_MEMORY_BYTES = 512 << 20;

    /** Half of the machine's or the container's memory. */
    public static long defaultMemoryBytes() {
        var system = ManagementFactory.getPlatformMXBean(com.sun.management.OperatingSystemMXBean.class);
        return Math.max(MIN_MEMORY_BYTES, system.getTotalMemorySize() / 2);
    }

    public static StoreOptions defaults() {
        return new StoreOptions(Optional.empty(), defaultMemoryBytes(), false);
    }
}
