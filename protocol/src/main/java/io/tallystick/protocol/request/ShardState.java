package io.tallystick.protocol.request;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.past.PastState;

/** All that requests read and change besides cells. A checkpoint and the log after it rebuild it. */
public final class ShardState {
    final int shard;
    ClusterFile cluster;
    /** With {@link #sequence}, the version of the next write. */
    long era;

    int semantics = Semantics.CURRENT;
    long sequence = 1;
    long keys;
    long decisions;

    /** The latest time of any write, in microseconds since 1970. */
    long clock;

    /** No transaction that started at or before this time can commit here. Its decision may have been forgotten. */
    long floor;

    final PreparedParts parts = new PreparedParts();
    final PastState past;

    public ShardState(int shard, ClusterFile cluster) {
        this.shard = shard;
        this.cluster = cluster;
        this.past = new PastState(cluster);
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

    public long decisions() {
        return decisions;
    }

    public long clock() {
        return clock;
    }

    public PreparedParts parts() {
        return parts;
    }

    public PastState past() {
        return past;
    }

    /** Appends what a checkpoint seal keeps of this state: {@code next sequence | keys | decisions | clock | floor | past:bytes}. */
    public Buffer writeCounters(Buffer out) {
        return out.i64(sequence).i64(keys).i64(decisions).i64(clock).i64(floor).sized(past.bytes());
    }

    /** The first semantics has only the first two. */
    public void readCounters(Reader in) {
        sequence = in.i64();
        keys = in.i64();
        if (in.hasMore()) {
            decisions = in.i64();
            clock = in.i64();
            floor = in.i64();
            past.read(new Reader(in.sized()));
        }
    }

    /** Puts the first cluster file of a new generation in force. */
    public void beginGeneration(ClusterFile first) {
        if (!first.topology().text().equals(cluster.topology().text())) {
            past.follow(first, clock);
        }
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
