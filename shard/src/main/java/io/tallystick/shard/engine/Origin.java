package io.tallystick.shard.engine;

import io.tallystick.protocol.LogHead;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.shard.LogSource;
import io.tallystick.shard.checkpoint.CheckpointSource;
import org.jspecify.annotations.Nullable;

/**
 * What a shard starts from. That is its own checkpoint and log, unless it begins a generation from some other history.
 *
 * @param cluster any cluster file of the generation to run in; with {@code owner}, the first
 * @param owner null unless the shard begins a new generation
 */
public record Origin(
        ClusterFile cluster,
        CheckpointSource checkpoint,
        LogSource log,
        @Nullable Signer owner) {
    /** The owner, who decides whether a generation may begin from the state that replay has reached. */
    public interface Signer {
        /** Signs the {@link io.tallystick.protocol.verifier.Genesis#statement}. To decline, it returns no bytes. */
        byte[] sign(byte[] counterRequest, LogHead reached);
    }
}
