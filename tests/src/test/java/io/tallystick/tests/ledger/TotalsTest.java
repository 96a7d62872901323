package io.tallystick.tests.ledger;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Entry;
import io.tallystick.client.Mode;
import io.tallystick.client.Range;
import io.tallystick.client.Scan;
import io.tallystick.client.Snapshot;
import io.tallystick.client.Tallystick;
import io.tallystick.client.Transaction;
import io.tallystick.client.View;
import io.tallystick.node.Node;
import io.tallystick.tests.support.Eventually;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.Nodes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Accounts are added up while money moves between them. */
@Tag("long")
class TotalsTest extends HomeFixture {
    private static final int SHARDS = 4;
    private static final int CLIENTS = 16;
    private static final int ACCOUNTS = 100_000;
    private static final int TOTALS = 100;
    private static final long OPENING_BALANCE = 1000;
    private static final Range ALL_ACCOUNTS = Range.prefix("account/");
    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    private final AtomicLong transfers = new AtomicLong();
    private final AtomicBoolean stopping = new AtomicBoolean();
    private final List<CompletableFuture<Void>> tellers = new ArrayList<>();

    @Test
    void snapshotAndAsOfTotalsAreExactWhileClientsTransfer() throws IOException {
        try (Node node = Nodes.start(home, SHARDS);
                Tallystick auditor = Nodes.client(home, Mode.ONLINE, TIMEOUT)) {
            openAccounts();
            tally.succeed("keep", "add", "account/");
            try {
                IntStream.range(0, CLIENTS)
                        .forEach(seed -> tellers.add(CompletableFuture.runAsync(
                                () -> transferUntilStopped(seed), task -> new Thread(task).start())));
                var states = new HashSet<Long>();
                for (int i = 0; i < TOTALS; i++) {
                    try (Snapshot snapshot = auditor.snapshot(ALL_ACCOUNTS)) {
                        states.add(assertExact(snapshot, "snapshot " + i));
                    }
                    Instant now = Instant.now();
                    states.add(assertExact(auditor.ledger().asOf(now), "as of " + now));
                }
                assertThat(states).as("the different states that were added up").hasSize(2 * TOTALS);
            } finally {
                stopping.set(true);
                CompletableFuture.allOf(tellers.toArray(CompletableFuture<?>[]::new))
                        .join();
            }
            System.out.println(transfers + " transfers were made meanwhile");
        }
    }

    private void openAccounts() throws IOException {
        try (Tallystick client = Nodes.client(home, Mode.DEFERRED, TIMEOUT)) {
            IntStream.range(0, ACCOUNTS)
                    .mapToObj(i -> client.putAsync(account(i), bytes("" + OPENING_BALANCE)))
                    .toList()
                    .forEach(CompletableFuture::join);
        }
    }

    /** Reads half the accounts, sees transfers commit, and reads the rest. Returns a hash of the balances. */
    private long assertExact(View view, String name) {
        long before = transfers.get();
        Scan first = view.scan(ALL_ACCOUNTS, ACCOUNTS / 2).value();
        // Each client may have had one transfer that was already committed and not yet counted.
        Eventually.holds(
                "transfers go on",
                () -> transfers.get() > before + 2 * CLIENTS || tellers.stream().anyMatch(CompletableFuture::isDone));
        Scan second = view.scan(first.rest().orElseThrow(), ACCOUNTS).value();
        long[] balances = Stream.concat(first.entries().stream(), second.entries().stream())
                .mapToLong(entry -> Long.parseLong(entry.text()))
                .toArray();
        long total = 0;
        long hash = 0;
        for (long balance : balances) {
            total += balance;
            hash = hash * 1_000_003 + balance;
        }
        assertThat(balances.length).as(name).isEqualTo(ACCOUNTS);
        assertThat(total).as(name).isEqualTo(ACCOUNTS * OPENING_BALANCE);
        return hash;
    }

    private void transferUntilStopped(int seed) {
        var random = new Random(seed);
        try (Tallystick client = Nodes.client(home, Mode.ONLINE, TIMEOUT)) {
            while (!stopping.get()) {
                byte[] from = account(random.nextInt(ACCOUNTS));
                byte[] to = account(random.nextInt(ACCOUNTS));
                if (client.shardOf(from) != client.shardOf(to)) {
                    int amount = 1 + random.nextInt(99);
                    var transfer = new Transaction();
                    add(client, transfer, from, -amount);
                    add(client, transfer, to, amount);
                    if (client.commit(transfer).value().succeeded()) {
                        transfers.incrementAndGet();
                    }
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void add(Tallystick client, Transaction transfer, byte[] account, int amount) {
        Entry balance = client.get(account).value().orElseThrow();
        transfer.ifVersion(account, balance.version())
                .put(account, bytes("" + (Long.parseLong(balance.text()) + amount)));
    }

    private static byte[] account(int number) {
        return bytes("account/" + number);
    }
}
