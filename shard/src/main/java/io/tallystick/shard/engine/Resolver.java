package io.tallystick.shard.engine;

import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.commit.CommitRequest;
import io.tallystick.protocol.commit.Id;
import io.tallystick.protocol.commit.Voucher;
import io.tallystick.protocol.request.PreparedPart;
import io.tallystick.protocol.request.PreparedParts;
import io.tallystick.shard.Courier;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/**
 * Finishes what clients have left. A part that has been prepared for too long is <em>in doubt</em>: the host takes its vote to
 * the decider, which aborts the transaction unless it has committed, and brings back the voucher that resolves the part.
 */
final class Resolver {
    private static final long PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    /** How long a client has to finish, while requests are meeting locks. */
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** How long it has otherwise, which a large transaction may need. */
    private static final long IDLE_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(8);

    private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** After this long in doubt, requests no longer wait for the part. */
    private static final long STUCK_NANOS = TimeUnit.SECONDS.toNanos(8);

    private static final int INQUIRIES_IN_A_PERIOD = 256;

    /** What the host has done about a part. */
    private static final class Watch {
        final PreparedPart part;

        /** When the host first saw the part, or last asked about it. */
        long since;

        boolean inDoubt;
        long doubtedAt;

        Watch(PreparedPart part, long since) {
            this.part = part;
            this.since = since;
        }
    }

    private final HostRequests own;
    private final Courier courier;
    private final Executor shardThread;
    private final LockWaits waits;
    private Map<Id, Watch> watches = new HashMap<>();
    private long lookedAt;
    private int inDoubt;

    Resolver(HostRequests own, Courier courier, Executor shardThread, LockWaits waits) {
        this.own = own;
        this.courier = courier;
        this.shardThread = shardThread;
        this.waits = waits;
    }

    int partsInDoubt() {
        return inDoubt;
    }

    long idleNanos(PreparedParts parts) {
        return parts.count() == 0 && watches.isEmpty() ? Long.MAX_VALUE : PERIOD_NANOS;
    }

    void advance(PreparedParts parts, long now) {
        if ((parts.count() == 0 && watches.isEmpty()) || (!watches.isEmpty() && now - lookedAt < PERIOD_NANOS)) {
            return;
        }
        lookedAt = now;
        long patience = waits.takeContended() ? PATIENCE_NANOS : IDLE_PATIENCE_NANOS;
        var remaining = new HashMap<Id, Watch>();
        var due = new ArrayList<Watch>();
        for (PreparedPart part : parts.all()) {
            Watch watch = watches.get(part.id);
            if (watch == null || !watch.part.equals(part)) {
                watch = new Watch(part, now);
            }
            remaining.put(part.id, watch);
            if (now - watch.since >= (watch.inDoubt ? RETRY_NANOS : patience)) {
                due.add(watch);
            }
        }
        watches = remaining;
        // The longest unasked go first, so that the parts of a decider that is down cannot starve the others.
        due.sort(Comparator.comparingLong(watch -> watch.since - now));
        for (Watch watch : due.subList(0, Math.min(due.size(), INQUIRIES_IN_A_PERIOD))) {
            watch.doubtedAt = watch.inDoubt ? watch.doubtedAt : now;
            watch.inDoubt = true;
            watch.since = now;
            inquire(watch.part);
        }
        List<Watch> doubted =
                watches.values().stream().filter(watch -> watch.inDoubt).toList();
        inDoubt = doubted.size();
        waits.setStuck(doubted.stream()
                .filter(watch -> now - watch.doubtedAt >= STUCK_NANOS)
                .map(watch -> watch.part)
                .toList());
    }

    /** A failure at any step, such as a part that has been resolved meanwhile, only ends this attempt. */
    private void inquire(PreparedPart part) {
        int decider = part.decider;
        var unused = own.submit(CommitRequest.vote(part.id))
                .thenCompose(
                        vote -> courier.carry(decider, CommitRequest.inquire(new Voucher(new Reader(vote.voucher())))))
                .thenComposeAsync(
                        decision -> own.submit(CommitRequest.resolve(new Voucher(new Reader(decision)))), shardThread);
    }
}
