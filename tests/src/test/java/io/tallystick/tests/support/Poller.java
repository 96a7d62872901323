package io.tallystick.tests.support;

import java.util.concurrent.Executor;
import java.util.function.LongSupplier;

/** Stands in for a thread that polls, and sleeps for as long as the poll allows or until it is woken. */
public final class Poller {
    private final Scheduler scheduler;
    private final Executor process;
    private final LongSupplier poll;
    private long due = Long.MAX_VALUE;

    /** {@code process} may hold a poll back, or drop it. */
    public Poller(Scheduler scheduler, Executor process, LongSupplier poll) {
        this.scheduler = scheduler;
        this.process = process;
        this.poll = poll;
    }

    public void wake() {
        pollIn(0);
    }

    private void pollIn(long nanos) {
        long at = scheduler.now() + Math.max(nanos, 1000);
        if (nanos < Long.MAX_VALUE && at < due) {
            due = at;
            scheduler.schedule(() -> process.execute(() -> pollIfDue(at)), at - scheduler.now());
        }
    }

    private void pollIfDue(long at) {
        if (at == due) {
            due = Long.MAX_VALUE;
            pollIn(poll.getAsLong());
        }
    }
}
