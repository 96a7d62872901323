package io.tallystick.tests.simulator;

import static io.tallystick.tests.support.TestCluster.bytes;

import io.tallystick.client.Entry;
import io.tallystick.client.Mode;
import io.tallystick.client.Range;
import io.tallystick.client.Tallystick;
import io.tallystick.protocol.crypto.SigningKey;
import io.tallystick.tests.simulator.Teller.Role;
import io.tallystick.tests.support.Scheduler;
import io.tallystick.tests.support.TestCluster;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;

/** Two tellers and their books, for any simulated host. It has the keys before r. */
final class Bank {
    final List<Teller> tellers;

    private final Books books;
    private final TestCluster cluster;
    private final BiFunction<SigningKey, Mode, Tallystick> connect;
    private List<Entry> audited;

    Bank(
            TestCluster cluster,
            Scheduler scheduler,
            Random random,
            boolean encrypted,
            BiFunction<SigningKey, Mode, Tallystick> connect) {
        this.books = new Books(encrypted);
        this.cluster = cluster;
        this.connect = connect;
        Mode clerks = random.nextInt(4) == 0 ? Mode.ONLINE : Mode.DEFERRED;
        tellers = List.of(
                new Teller(
                        "#5", Role.ADMIN, books, scheduler, random, () -> connect.apply(cluster.admin, Mode.DEFERRED)),
                new Teller("#6", Role.CLERK, books, scheduler, random, () -> connect.apply(cluster.clerk, clerks)));
    }

    void open(int jobsEach) {
        tellers.forEach(teller -> teller.start(jobsEach));
    }

    /** Reads all that it holds, once the tellers have finished. */
    CompletableFuture<?> audit() {
        return connect.apply(cluster.admin, Mode.ONLINE)
                .scanAsync(Range.all().to(bytes("r")), Integer.MAX_VALUE)
                .thenAccept(result -> audited = result.value().entries());
    }

    /** Checks the books against the audit. */
    Books.Totals check() {
        return books.check(audited);
    }
}
