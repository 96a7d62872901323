package io.tallystick.protocol.request;

import io.tallystick.protocol.cluster.ClusterFile;

/** All that requests read and change besides cells. A checkpoint and the log after it rebuild it. */
public final class ShardState {
    final int shard;
    ClusterFile cluster;
    /** With {@link #sequence}, the version of the next write. */
    long era;

    int semantics = Semantics.CURRENT;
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

    public long sequence() {
        return sequence;
    }

    public void restore(long savedSequence, long savedKeys) {
        sequence = savedSequence;
        keys = savedKeys;
    }

    /** Puts the first cluster file of a new generation in force. */
    public void beginGeneration(ClusterFile first) {
        cluster = first;
    }

    /**
     * Runs the requests that follow in this era, and under these {@link Semantics}. Versions carry the era that wrote
     * them, so those of a lost log tail are never given out again.
     */
    public void enter(long newEra, int newSemantics) {
        era = newEra;
        semantics = newSemantics;
    }
}
