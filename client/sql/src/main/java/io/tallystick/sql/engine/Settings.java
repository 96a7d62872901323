package io.tallystick.sql.engine;

/**
 * A connection's options, apart from those that locate the store.
 *
 * @param memoryBytes the most that one query may hold
 * @param liveScans whether a query in auto-commit may see changes that are made while it runs
 */
public record Settings(String database, long memoryBytes, boolean liveScans) {
    public static final String DEFAULT_DATABASE = "main";

    public static long defaultMemoryBytes() {
        return Math.min(256L << 20, Runtime.getRuntime().maxMemory() / 4);
    }
}
