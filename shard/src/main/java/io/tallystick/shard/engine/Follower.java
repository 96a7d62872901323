package io.tallystick.shard.engine;

import io.tallystick.protocol.Lineage;
import io.tallystick.protocol.LogHead;
import io.tallystick.protocol.Position;
import java.util.List;

/**
 * A shard that replays what another replica writes, until it is promoted. Each call may throw as {@link Shard#start}
 * does. To promote it: {@link #claim}, {@link #promised}, replay to the log's end, and {@link #lead}.
 */
public interface Follower {
    /** The lineage of the checkpoint that it started from. */
    Lineage lineage();

    /** The last record that the verifier has accepted, or else the checkpoint's. It lags behind {@link #replay}. */
    LogHead accepted();

    void replay(byte[] record);

    /** Whether a checkpoint cannot be published before {@link #certifiedThrough} reaches it. */
    boolean awaitsCounter();

    /** Notes a position of this replica's own history that a majority of the endorsers hold. */
    void certifiedThrough(Position position);

    /** Returns the verifier's request for the incarnation after {@code promisedEra}. */
    byte[] claim(long promisedEra);

    /** Returns whether the verifier found these answers enough. */
    boolean promised(List<byte[]> promises);

    /** Logs the start of the incarnation. The shard serves once that is certified. */
    void lead();
}
