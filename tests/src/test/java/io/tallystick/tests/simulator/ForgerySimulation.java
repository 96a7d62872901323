package io.tallystick.tests.simulator;

import io.tallystick.client.Mode;
import io.tallystick.client.SimulatedNetwork;
import io.tallystick.client.Tallystick;
import io.tallystick.protocol.cluster.ClientConfig;
import io.tallystick.protocol.cluster.DataKeyName;
import io.tallystick.tests.lying.ForgingHost;
import io.tallystick.tests.support.Scheduler;
import io.tallystick.tests.support.TestCluster;
import java.time.Duration;
import java.util.Random;
import java.util.SplittableRandom;

/**
 * One run, decided wholly by its seed: a bank and a customer against a host that forges cells, and crashes before it is
 * caught. No lie may leave a trace in a lasting write or a final result.
 */
final class ForgerySimulation {
    /** What a run got through, so that a test can tell that the runs are not trivial. */
    record Tally(
            Books.Totals books, long finalResults, long forgeries, long crashes, long alarms, long droppedRecords) {
        Tally plus(Tally other) {
            return new Tally(
                    books.plus(other.books),
                    finalResults + other.finalResults,
                    forgeries + other.forgeries,
                    crashes + other.crashes,
                    alarms + other.alarms,
                    droppedRecords + other.droppedRecords);
        }
    }

    private final Scheduler scheduler = new Scheduler();
    private final History history = new History();
    private final Random random;
    private final TestCluster cluster;
    private final ForgingHost host;
    private final Bank bank;

    /** On one seed in four, the bank encrypts its values with {@code dataKey}. */
    ForgerySimulation(long seed, DataKeyName dataKey) {
        random = new Random(new SplittableRandom(seed).nextLong());
        cluster = new TestCluster(1, 1, seed);
        host = new ForgingHost(cluster, scheduler, random);
        boolean encrypted = seed % 4 == 3;
        bank = new Bank(
                cluster,
                scheduler,
                random,
                encrypted,
                (key, mode) -> client(encrypted ? cluster.config(key).with(dataKey) : cluster.config(key), mode));
    }

    Tally run() {
        Customer customer = customer(Mode.DEFERRED);
        customer.start(60);
        bank.open(50);
        scheduler.runUntil(() -> !customer.isBusy() && bank.tellers.stream().noneMatch(User::isBusy));
        host.reform();
        scheduler.await(bank.audit());
        scheduler.await(customer(Mode.ONLINE).audit());
        scheduler.advance(Duration.ofSeconds(1));
        return new Tally(bank.check(), history.check(), host.forgeries, host.crashes, host.alarms, host.droppedRecords);
    }

    private Customer customer(Mode mode) {
        return new Customer("#0", history, scheduler, random, () -> client(cluster.config(cluster.admin), mode));
    }

    private Tallystick client(ClientConfig config, Mode mode) {
        return SimulatedNetwork.client(config, mode, scheduler, host, () -> random.nextInt(1_000_000), cluster.random);
    }
}
