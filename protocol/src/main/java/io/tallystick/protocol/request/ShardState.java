package io.tallystick.protocol.request;

import io.tallystick.protocol.cluster.ClusterFile;

/** All that requests read and change besides cells. Replaying the log rebuilds it. */
public final class ShardState {
    final int shard;
    ClusterFile cluster;
    /** With {@link #sequence}, the version of the next write. */
    long era;

    long sequence = 1;
    long keys;

    public ShardState(int shard, ClusterFile cluster) {
        this.shard = shard;
        this.cluster = cluster;
    }

    public int shard() {
        return shard;
    }

    public ClusterFile cluster() {
        return cluster;
    }

    public long keys() {
        return keys;
    }

    /** Versions carry the era that wrote them, so those of a lost log tail are never given out again. */
    public void enter(long newEra) {
        era = newEra;
    }
}
