package io.tallystick.bench.engine;

import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.shard.Log;
import io.tallystick.shard.LogSource;
import io.tallystick.shard.checkpoint.CheckpointStore;
import java.io.IOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A log that is switched off. The verifier still seals every record; only the disk is left out. */
final class DiscardingLog implements Log, LogSource, CheckpointStore {
    private final ClusterFile cluster;
    private long lastLsn;

    DiscardingLog(ClusterFile cluster) {
        this.cluster = cluster;
    }

    @Override
    public byte[] firstClusterFile() {
        return cluster.bytes();
    }

    @Override
    public byte @Nullable [] read() {
        return null;
    }

    @Override
    public void skipThrough(long lsn) {}

    @Override
    public void beginAppending() {}

    @Override
    public void startSegment() {}

    @Override
    public boolean exists() {
        return false;
    }

    @Override
    public void read(Consumer<byte[]> reader) {}

    @Override
    public Draft create() throws IOException {
        throw new IOException("with the log off there are no checkpoints");
    }

    @Override
    public void append(long lsn, byte[] seal, byte[] body) {
        lastLsn = lsn;
    }

    @Override
    public long durableLsn() {
        return lastLsn;
    }

    @Override
    public long pendingBytes() {
        return 0;
    }
}
