package io.tallystick.shard.engine;

import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.commit.CommitRequest;
import io.tallystick.protocol.commit.Id;
import io.tallystick.protocol.commit.Voucher;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/**
 * Has a decider forget the decisions that nobody can need any more. It passes over the old ones now and then, and asks each
 * shard that voted for one how far it has resolved its prepares.
 */
final class Forgetter {
    /** How long after its start a client can ask what became of a transaction. It is twice what clocks may differ by. */
    static final long REMEMBERED_MICROS = 2 * RequestPath.CLOCK_TOLERANCE_MICROS;

    private static final long PERIOD_NANOS = TimeUnit.SECONDS.toNanos(5);

    /** A pass goes on without the reports that have not come by then. */
    private static final long REPORT_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final Environment environment;
    private final HostRequests own;
    private final Executor shardThread;

    // The pass that is under way, or was last.
    private final List<Voucher> reports = new ArrayList<>();
    private final BitSet asked = new BitSet();
    private CompletableFuture<Void> reported = CompletableFuture.allOf();
    private long askedAt;
    private boolean passing;
    private long passedAt;

    Forgetter(Environment environment, HostRequests own, Executor shardThread) {
        this.environment = environment;
        this.own = own;
        this.shardThread = shardThread;
        this.passedAt = environment.now();
    }

    /** The shard calls this at least once a second. */
    void advance(long decisions, long now) {
        if (passing && now - askedAt > REPORT_NANOS) {
            reported.complete(null);
        } else if (!passing && decisions > 0 && now - passedAt >= PERIOD_NANOS) {
            passing = true;
            reports.clear();
            asked.clear();
            forget(Math.max(0, environment.timeOfDay().getAsLong() - REMEMBERED_MICROS), Id.NONE);
        }
    }

    private void forget(long before, Id first) {
        var unused = own.submit(CommitRequest.forget(reports, before, first)).whenComplete((answer, failure) -> {
            if (failure != null) {
                endPass();
                return;
            }
            Reader payload = answer.payload();
            payload.skip(Integer.BYTES);
            BitSet awaited = BitSet.valueOf(payload.sized());
            awaited.andNot(asked);
            byte[] next = payload.sized();
            if (!awaited.isEmpty()) {
                askForReports(awaited, () -> forget(before, first));
            } else if (next.length > 0) {
                forget(before, Id.read(new Reader(next)));
            } else {
                endPass();
            }
        });
    }

    private void askForReports(BitSet shards, Runnable then) {
        asked.or(shards);
        askedAt = environment.now();
        var all = new CompletableFuture<Void>();
        reported = all;
        var unused = all.thenRun(then);
        var unusedToo = CompletableFuture.allOf(shards.stream()
                        .mapToObj(shard -> environment
                                .courier()
                                .carry(shard, CommitRequest.report())
                                .thenAcceptAsync(report -> note(report, all), shardThread))
                        .toArray(CompletableFuture<?>[]::new))
                .whenCompleteAsync((none, failure) -> all.complete(null), shardThread);
    }

    private void note(byte[] report, CompletableFuture<Void> awaiting) {
        if (!awaiting.isDone()) {
            reports.add(new Voucher(new Reader(report)));
        }
    }

    private void endPass() {
        passing = false;
        passedAt = environment.now();
    }
}
