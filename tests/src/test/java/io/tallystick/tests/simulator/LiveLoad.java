package io.tallystick.tests.simulator;

import static java.util.concurrent.CompletableFuture.runAsync;
import static java.util.concurrent.CompletableFuture.supplyAsync;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Mode;
import io.tallystick.client.Tallystick;
import io.tallystick.client.TallystickException;
import io.tallystick.node.home.Home;
import io.tallystick.tests.support.Eventually;
import io.tallystick.tests.support.Nodes;
import io.tallystick.tests.support.Randomness;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** The simulator's customers and its check of their history, in real time and against real servers. */
public final class LiveLoad implements AutoCloseable {
    /** Keeps the history short enough for a check that compares every pair of a key's events. */
    private static final int SLOWDOWN = 12;

    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
    private final History history = new History();
    private final List<Customer> customers = new ArrayList<>();
    private final List<Throwable> bugs = new CopyOnWriteArrayList<>();
    private final Random seeds = Randomness.fresh();
    private final Home home;

    public LiveLoad(Home home) {
        this.home = home;
        runAsync(this::startCustomers, thread).join();
    }

    private void startCustomers() {
        for (Mode mode : List.of(Mode.DEFERRED, Mode.DEFERRED, Mode.ONLINE)) {
            Customer customer = customer("#" + customers.size(), mode);
            customers.add(customer);
            customer.start(Integer.MAX_VALUE);
        }
    }

    private Customer customer(String name, Mode mode) {
        return new Customer(name, history, thread, this::later, new Random(seeds.nextLong()), () -> client(mode));
    }

    private Tallystick client(Mode mode) {
        try {
            return Nodes.client(home, mode, Duration.ofSeconds(20));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void later(Runnable task, long nanos) {
        Runnable guarded = () -> {
            try {
                task.run();
            } catch (AssertionError | RuntimeException e) {
                bugs.add(e);
            }
        };
        var unused = thread.schedule(guarded, Math.min(SLOWDOWN * nanos, 100_000_000), TimeUnit.NANOSECONDS);
    }

    /** Returns once this many more calls have been made. */
    public void await(int calls) {
        long target = callsLeft() - calls;
        awaitWithoutBugs("the load goes on", () -> callsLeft() <= target);
    }

    private void awaitWithoutBugs(String what, BooleanSupplier condition) {
        Eventually.holds(what, () -> !bugs.isEmpty() || condition.getAsBoolean());
        assertThat(bugs).isEmpty();
    }

    private long callsLeft() {
        return onThread(() ->
                customers.stream().mapToLong(customer -> customer.callsLeft).sum());
    }

    /** Stops the load, reads every key back, and checks the history. No client may have seen a violation. */
    public void audit() {
        auditDespiteAlarms();
        assertThat(customers).as("violations that clients saw").allMatch(customer -> customer.violations == 0);
        history.assertNoAcknowledgedWriteWasLost();
    }

    public void auditDespiteAlarms() {
        runAsync(() -> customers.forEach(customer -> customer.callsLeft = 0), thread)
                .join();
        awaitWithoutBugs(
                "every call ends", () -> onThread(() -> customers.stream().noneMatch(User::isBusy)));
        // Results that were in doubt get their verdict, whichever it is.
        customers.forEach(customer ->
                customer.client.verifyAsync().exceptionally(unconfirmed -> null).join());
        Customer auditor = customer("auditor", Mode.ONLINE);
        try (Tallystick client = auditor.client) {
            onThread(() -> auditor.scan("r")).join();
        }
        assertThat(onThread(history::check)).as("final results").isGreaterThan(100);
    }

    private <T> T onThread(Supplier<T> work) {
        return supplyAsync(work, thread).join();
    }

    @Override
    public void close() {
        thread.shutdownNow();
        for (Customer customer : customers) {
            try {
                customer.client.close();
            } catch (TallystickException unconfirmed) {
                // The audit has dealt with those.
            }
        }
    }
}
