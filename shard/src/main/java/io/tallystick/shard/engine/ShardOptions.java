package io.tallystick.shard.engine;

import io.tallystick.protocol.verifier.TableShape;
import java.security.SecureRandom;
import java.time.Duration;

/**
 * How a shard trades speed against delay and memory. None of it bears on what is checked.
 *
 * @param verifyWithin how soon after a reply its epoch should be certified
 * @param deferredBytes the most memory for deferred cells; the delay may allow less, and 0 defers nothing
 * @param cachedNodes how many nodes of the page table the verifier keeps
 * @param checkpointLogBytes the least that the log grows between checkpoints
 * @param seed for hashing and sampling
 */
public record ShardOptions(
        Duration verifyWithin, long deferredBytes, int cachedNodes, long checkpointLogBytes, long seed) {
    /** One path from the root to a page. */
    public static final int FEWEST_CACHED_NODES = TableShape.LOWEST_DEPTH;

    public static final long MAX_DEFERRED_BYTES = 2L << 30;

    private static final long CHECKPOINT_LOG_BYTES = Long.getLong("tallystick.checkpointLogBytes", 32 << 20);

    public ShardOptions {
        if (cachedNodes < FEWEST_CACHED_NODES || cachedNodes > TableShape.MAX_CACHED_NODES) {
            throw new IllegalArgumentException(
                    "cachedNodes must be from " + FEWEST_CACHED_NODES + " to " + TableShape.MAX_CACHED_NODES);
        }
        deferredBytes = Math.min(deferredBytes, MAX_DEFERRED_BYTES);
    }

    public ShardOptions checkpointingAfter(long logBytes) {
        return new ShardOptions(verifyWithin, deferredBytes, cachedNodes, logBytes, seed);
    }

    public ShardOptions cachingAtMost(long nodes) {
        int cached = (int) Math.max(FEWEST_CACHED_NODES, Math.min(cachedNodes, nodes));
        return new ShardOptions(verifyWithin, deferredBytes, cached, checkpointLogBytes, seed);
    }

    /** The options for one of {@code shards} shards that share this JVM's heap. */
    public static ShardOptions defaults(Duration verifyWithin, int shards) {
        long share = Runtime.getRuntime().maxMemory() / 3 / shards;
        return new ShardOptions(
                verifyWithin, share, TableShape.MAX_CACHED_NODES, CHECKPOINT_LOG_BYTES, new SecureRandom().nextLong());
    }
}
