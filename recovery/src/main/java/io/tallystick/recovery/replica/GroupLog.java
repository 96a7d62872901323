package io.tallystick.recovery.replica;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.shard.Log;
import io.tallystick.shard.ShardUnavailableException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * A leader's log: a record is durable once the group has committed it. One entry is on its way at a time, and the
 * records that queue up meanwhile share the next.
 */
final class GroupLog implements Log {
    private record Queued(long lsn, byte[] seal, byte[] body) {}

    private final Group group;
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
    GroupLog(Group group, Runnable wake, Runnable atBoundary) {
        this.group = group;
        this.wake = wake;
        this.atBoundary = atBoundary;
    }

    /** Goes on from this leader's barrier. */
    void startAfter(long barrier) {
        index = barrier;
    }

    /** Every entry up to this one is committed, and none since the barrier is another leader's. */
    long index() {
        return index;
    }

    /** Takes the group's answer and sends what is queued. Returns whether records have become durable. */
    boolean advance() throws IOException {
        boolean answered = sent != null && sent.isDone();
        if (sent != null && answered) {
            long at = committedAt(sent);
            passRaftsOwn(at - 1);
            index = at;
            durableLsn = sentLsn;
            pendingBytes -= sentBytes;
            sent = null;
        }
        if (sent == null && queue.isEmpty()) {
            passRaftsOwn(group.committed());
        } else if (sent == null) {
            send();
        }
        return answered;
    }

    private static long committedAt(CompletableFuture<Long> append) {
        try {
            return append.join();
        } catch (CompletionException e) {
            throw new ShardUnavailableException("a majority of the replicas did not take its records");
        }
    }

    /** If another leader's entry came between, the records after it continue nothing, and must not count as durable. */
    private void passRaftsOwn(long through) throws IOException {
        for (; index < through; index++) {
            if (group.entry(index + 1).length > 0) {
                throw new ShardUnavailableException("another replica has led meanwhile");
            }
        }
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
