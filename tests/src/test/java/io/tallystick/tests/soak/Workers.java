package io.tallystick.tests.soak;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.OutcomeUnknownException;
import io.tallystick.client.UnavailableException;
import io.tallystick.client.UnconfirmedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Threads that each repeat one step until the soak ends. An outage may fail a step, and anything else that is thrown fails the soak. */
final class Workers implements AutoCloseable {
    /** Adds one to a count and returns it, or returns nothing if it may or may not have. */
    interface Increment {
        OptionalLong take() throws Exception;
    }

    private final List<AutoCloseable> opened = new ArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Future<?>> running = new ArrayList<>();
    private final Map<String, Long> totals = new ConcurrentSkipListMap<>();
    private volatile boolean ending;

    /** The step returns whether it succeeded. The last one comes after the end, on a settled cluster, and must succeed. */
    void repeat(String kind, long pauseMillis, Callable<Boolean> step) {
        running.add(threads.submit(() -> {
            for (boolean done = false; !done; Thread.sleep(done ? 0 : pauseMillis)) {
                boolean isLast = ending;
                boolean succeeded = attempt(step);
                totals.merge(kind + (succeeded ? " done" : " failed or unknown"), 1L, Long::sum);
                done = succeeded && isLast;
            }
            return null;
        }));
    }

    private static boolean attempt(Callable<Boolean> step) throws Exception {
        try {
            return step.call();
        } catch (UnavailableException | UnconfirmedException | OutcomeUnknownException e) {
            return false;
        }
    }

    /** Counts up, and so notices an acknowledged write that was lost or made twice. */
    void count(String kind, long pauseMillis, Increment increment) {
        var last = new AtomicLong();
        var triesSince = new AtomicLong();
        repeat(kind, pauseMillis, () -> {
            triesSince.incrementAndGet();
            OptionalLong count = increment.take();
            count.ifPresent(now -> {
                assertThat(now).as(kind).isBetween(last.get() + 1, last.get() + triesSince.getAndSet(0));
                last.set(now);
            });
            return count.isPresent();
        });
    }

    /** Throws what any worker has found. */
    void assertSound() throws ExecutionException, InterruptedException {
        for (Future<?> worker : running) {
            if (worker.isDone()) {
                worker.get();
            }
        }
    }

    void finish() throws Exception {
        ending = true;
        for (Future<?> worker : running) {
            worker.get(2, TimeUnit.MINUTES);
        }
    }

    /** Closes it with the workers. */
    <T extends AutoCloseable> T own(T thing) {
        opened.add(thing);
        return thing;
    }

    @Override
    public void close() throws Exception {
        threads.shutdownNow();
        for (AutoCloseable thing : opened) {
            thing.close();
        }
    }

    @Override
    public String toString() {
        return totals.toString();
    }
}
