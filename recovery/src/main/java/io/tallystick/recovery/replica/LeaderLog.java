package io.tallystick.recovery.replica;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.shard.Log;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A leader's log: a record is durable once the group has committed it. One entry is on its way at a time, and the
 * records that queue up meanwhile share the next.
 */
final class LeaderLog implements Log {
    private record Queued(long lsn, byte[] seal, byte[] body) {}

    private static final Event OVERTAKEN = new Event.Interrupted("another replica has led meanwhile");

    private final ReplicatedLog group;
    private final Runnable wake;
    private final Runnable atBoundary;
    private final ArrayDeque<Queued> queue = new ArrayDeque<>();

    private long index;
    private long durableLsn;
    private long pendingBytes;
    private @Nullable CompletableFuture<Long> sent;
    private long sentLsn;
    private long sentBytes;

    /** {@code atBoundary} runs when the verifier begins a checkpoint. */
    LeaderLog(ReplicatedLog group, Runnable wake, Runnable atBoundary) {
        this.group = group;
        this.wake = wake;
        this.atBoundary = atBoundary;
    }

    /** Starts the log after the barrier that this leader committed. */
    void startAfter(long barrier) {
        index = barrier;
    }

    /** Every entry up to this one is committed, and none since the barrier is another leader's. */
    long index() {
        return index;
    }

    /** Takes the group's answer and sends what is queued. Returns whether that was work, or that the leadership is lost. */
    Event advance() throws IOException {
        boolean answered = sent != null && sent.isDone();
        if (sent != null && answered) {
            if (sent.isCompletedExceptionally()) {
                return new Event.Interrupted("a majority of the replicas did not take its records");
            }
            long at = sent.join();
            if (!skipRaftsOwnEntries(at - 1)) {
                return OVERTAKEN;
            }
            index = at;
            durableLsn = sentLsn;
            pendingBytes -= sentBytes;
            sent = null;
        }
        if (sent == null && !queue.isEmpty()) {
            send();
        } else if (sent == null && !skipRaftsOwnEntries(group.committed())) {
            return OVERTAKEN;
        }
        return answered ? Event.Polled.WORKED : Event.Polled.IDLE;
    }

    /**
     * Returns false if it meets another leader's entry. This leader's later records then do not continue the chain, and
     * must not count as durable.
     */
    private boolean skipRaftsOwnEntries(long through) throws IOException {
        for (; index < through; index++) {
            if (group.entry(index + 1).length > 0) {
                return false;
            }
        }
        return true;
    }

    private void send() {
        Buffer entry = Entries.start();
        sentBytes = 0;
        while (!queue.isEmpty() && entry.size() < Entries.FULL_BYTES) {
            Queued record = queue.remove();
            entry.i32(record.seal.length + record.body.length).raw(record.seal).raw(record.body);
            sentBytes += record.seal.length + record.body.length;
            sentLsn = record.lsn;
        }
        sent = group.append(entry.toArray());
        var unused = sent.whenComplete((at, failure) -> wake.run());
    }

    @Override
    public void beginAppending() {}

    @Override
    public void append(long lsn, byte[] seal, byte[] body) {
        queue.add(new Queued(lsn, seal, body));
        pendingBytes += seal.length + body.length;
    }

    @Override
    public void startSegment() {
        atBoundary.run();
    }

    @Override
    public long durableLsn() {
        return durableLsn;
    }

    @Override
    public long pendingBytes() {
        return pendingBytes;
    }
}
