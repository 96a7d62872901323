package io.tallystick.tests.simulator;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Entry;
import io.tallystick.client.Mode;
import io.tallystick.client.Range;
import io.tallystick.client.Tallystick;
import io.tallystick.client.TallystickException;
import io.tallystick.protocol.crypto.SigningKey;
import io.tallystick.shard.link.AlarmException;
import io.tallystick.tests.simulator.Coverage.Count;
import io.tallystick.tests.simulator.Teller.Role;
import io.tallystick.tests.support.Scheduler;
import io.tallystick.tests.support.TestCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;

/**
 * The clients of one run, for any simulated host, and the checks of what they were told. A bank with two tellers has the
 * keys before r, and the customers have the rest.
 */
final class Workload {
    interface Connector {
        Tallystick connect(SigningKey key, Mode mode);
    }

    private static final int CUSTOMERS = 3;

    final History history = new History();

    private final List<User> users = new ArrayList<>();
    private final TestCluster cluster;
    private final Scheduler scheduler;
    private final Random random;
    private final Connector plain;
    private final Connector bank;
    private final Books books;
    private final List<Teller> tellers;
    private final Coverage coverage = new Coverage();
    private List<Entry> audited;

    Workload(TestCluster cluster, Scheduler scheduler, Random random, Connector plain) {
        this(cluster, scheduler, random, plain, Optional.empty());
    }

    /** The bank uses the {@code encrypting} clients, if there are any. */
    Workload(TestCluster cluster, Scheduler scheduler, Random random, Connector plain, Optional<Connector> encrypting) {
        this.cluster = cluster;
        this.scheduler = scheduler;
        this.random = random;
        this.plain = plain;
        bank = encrypting.orElse(plain);
        books = new Books(encrypting.isPresent());
        Mode clerks = anyMode();
        tellers = List.of(
                new Teller(
                        "#5", Role.ADMIN, books, scheduler, random, () -> bank.connect(cluster.admin, Mode.DEFERRED)),
                new Teller("#6", Role.CLERK, books, scheduler, random, () -> bank.connect(cluster.clerk, clerks)));
    }

    /** Starts three customers, each with a number of calls in this range. */
    void startCustomers(int leastCalls, int mostCalls) {
        for (int i = 0; i < CUSTOMERS; i++) {
            start(customer(i, anyMode()), leastCalls + random.nextInt(mostCalls - leastCalls));
        }
    }

    Customer customer(int number, Mode mode) {
        Supplier<Tallystick> connect = () -> plain.connect(cluster.admin, mode);
        return new Customer("#" + number, history, Runnable::run, scheduler::schedule, random, connect);
    }

    void start(Customer customer, int calls) {
        users.add(customer);
        customer.start(calls);
        coverage.add(Count.REQUESTS, calls);
    }

    void startTellers(int jobsEach) {
        users.addAll(tellers);
        tellers.forEach(teller -> teller.start(jobsEach));
    }

    private Mode anyMode() {
        return random.nextInt(4) == 0 ? Mode.ONLINE : Mode.DEFERRED;
    }

    boolean isBusy() {
        return users.stream().anyMatch(User::isBusy);
    }

    boolean hasCallsLeft() {
        return users.stream().anyMatch(user -> user.callsLeft > 0);
    }

    /** Reads the whole store. It may take several attempts, since a connection may break or a lie come to light. */
    void audit(List<AlarmException> alarms) {
        for (int attempt = 1; true; attempt++) {
            try {
                auditCustomers();
                auditBank();
                return;
            } catch (TallystickException e) {
                assertThat(attempt).as("%s, after %s", e, alarms).isLessThan(5);
            }
        }
    }

    void auditCustomers() {
        scheduler.await(customer(CUSTOMERS, Mode.ONLINE).audit());
    }

    void auditBank() {
        Tallystick auditor = bank.connect(cluster.admin, Mode.ONLINE);
        var scan = auditor.scanAsync(Range.all().to(bytes("r")), Integer.MAX_VALUE);
        audited = scheduler.await(scan).value().entries();
    }

    void assertNoAlarmOrViolation(List<AlarmException> alarms) {
        assertThat(alarms).as("alarms against an honest host").isEmpty();
        assertThat(users).as("violations seen from an honest host").allMatch(user -> user.violations == 0);
    }

    /** Checks the books and the history against the audit. */
    Coverage check() {
        return coverage.plus(books.check(audited)).add(Count.FINAL_RESULTS, history.check());
    }
}
