package io.tallystick.node;

import io.tallystick.protocol.Mark;
import io.tallystick.protocol.Position;
import io.tallystick.protocol.bytes.NewerFormatException;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.recovery.VoidedTail;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * What became of a home when the owner began a new generation.
 *
 * @param cluster the generation's first cluster file
 * @param replacedData where the old shard directories are now, if there were any
 */
public record Rebirth(ClusterFile cluster, List<Shard> shards, Optional<Path> replacedData) {
    /**
     * One shard, before and after.
     *
     * @param kept the last record of the history that the shard goes on from
     * @param certified how far the old generation was final, unless its counter is gone
     * @param tail the writes that are known to be lost
     */
    public record Shard(Position kept, Optional<Position> certified, Optional<VoidedTail> tail) {}

    static Rebirth of(Home home, ClusterFile cluster, List<Shard> shards) {
        return new Rebirth(
                cluster,
                shards,
                Optional.of(GenerationSwap.replacedData(home, cluster)).filter(Files::exists));
    }

    /** How far the home's generation was final. Empty if its counter or cluster file is missing or damaged. */
    static Optional<List<Mark>> certifiedIn(Home home, ClusterSecret secret) throws IOException {
        try {
            return Optional.of(EmbeddedTrust.certified(home, secret, home.readClusterFile()));
        } catch (SetupException e) {
            if (e.getCause() instanceof NewerFormatException) {
                throw e;
            }
            return Optional.empty();
        }
    }
}
