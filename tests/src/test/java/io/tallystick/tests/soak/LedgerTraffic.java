package io.tallystick.tests.soak;

import static io.tallystick.tests.support.TestCluster.bytes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Change;
import io.tallystick.client.Entry;
import io.tallystick.client.Mode;
import io.tallystick.client.Period;
import io.tallystick.client.Range;
import io.tallystick.client.Snapshot;
import io.tallystick.client.SnapshotEndedException;
import io.tallystick.client.Tallystick;
import io.tallystick.client.Transaction;
import io.tallystick.client.View;
import io.tallystick.client.Watch;
import io.tallystick.node.home.Home;
import io.tallystick.tests.support.Eventually;
import io.tallystick.tests.support.Nodes;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/**
 * Tellers transfer between kept accounts on any shards, and each counts its transfers in the same transactions. Auditors add the accounts up in
 * snapshots and as of earlier times, read histories, watch the counts, and prune the past.
 */
final class LedgerTraffic {
    static final String KEPT = "books/";

    private static final String ACCOUNT = KEPT + "account/";
    private static final String TELLER = KEPT + "teller/";
    private static final int ACCOUNTS = 200;
    private static final int TELLERS = 3;
    private static final Duration LOOK_BACK = Duration.ofMinutes(1);
    private static final Duration RETENTION = Duration.ofMinutes(3);

    private final Tallystick store;
    private final Tallystick auditor;
    private final Watch watch;
    private final Instant opened;
    private final Map<String, Long> watched = new HashMap<>();

    LedgerTraffic(Workers workers, Home home) throws IOException {
        store = workers.own(Nodes.client(home, Mode.ONLINE));
        auditor = workers.own(Nodes.client(home, Mode.ONLINE));
        var opening = new Transaction();
        IntStream.range(0, ACCOUNTS).forEach(account -> opening.put(ACCOUNT + account, "0"));
        IntStream.range(0, TELLERS).forEach(teller -> opening.put(TELLER + teller, "0"));
        store.commit(opening);
        opened = store.ledger().history(TELLER + 0, 1).value().changes().get(0).time();
        watch = auditor.ledger().watch(Range.prefix(TELLER));

        IntStream.range(0, TELLERS).forEach(teller -> workers.count("transfers", 100, () -> transfer(teller)));
        workers.repeat("watch polls", 50, () -> {
            poll();
            return true;
        });
        workers.repeat("snapshots", 2000, this::addUpSnapshot);
        workers.repeat("as-of reads", 1000, this::addUpThePast);
        workers.repeat("histories", 1000, this::readHistory);
        workers.repeat("prunings", 30_000, this::prune);
    }

    private OptionalLong transfer(int teller) {
        while (true) {
            int from = ThreadLocalRandom.current().nextInt(ACCOUNTS);
            int to = (from + ThreadLocalRandom.current().nextInt(1, ACCOUNTS)) % ACCOUNTS;
            var transfer = new Transaction();
            add(transfer, ACCOUNT + from, -7);
            add(transfer, ACCOUNT + to, 7);
            long count = add(transfer, TELLER + teller, 1);
            if (store.commit(transfer).value().succeeded()) {
                return OptionalLong.of(count);
            }
        }
    }

    private long add(Transaction transaction, String key, long amount) {
        Entry old = store.get(key).value().orElseThrow();
        long sum = number(old) + amount;
        transaction.ifVersion(key, old.version()).put(key, Long.toString(sum));
        return sum;
    }

    /** Returns whether there were changes. */
    private boolean poll() {
        List<Change> changes = watch.poll(1000, Duration.ofSeconds(1));
        for (Change change : changes) {
            long expected = watched.merge(new String(change.key(), UTF_8), 1L, Long::sum);
            assertThat(number(change)).as("the watch gave %s", change).isEqualTo(expected);
        }
        return !changes.isEmpty();
    }

    private boolean addUpSnapshot() {
        try (Snapshot snapshot = auditor.snapshot(Range.prefix(ACCOUNT))) {
            assertBalanced(snapshot);
            return true;
        } catch (SnapshotEndedException e) {
            return false;
        }
    }

    private boolean addUpThePast() {
        Instant time = Instant.now().minusMillis(ThreadLocalRandom.current().nextLong(LOOK_BACK.toMillis()));
        assertBalanced(auditor.ledger().asOf(time.isBefore(opened) ? opened : time));
        return true;
    }

    private static void assertBalanced(View view) {
        List<Entry> accounts =
                view.scan(Range.prefix(ACCOUNT), 2 * ACCOUNTS).value().entries();
        assertThat(accounts).hasSize(ACCOUNTS);
        assertThat(accounts.stream().mapToLong(LedgerTraffic::number).sum()).isZero();
    }

    /** A teller's history counts down with no gap, and agrees with a read as of its oldest change. */
    private boolean readHistory() {
        String teller = TELLER + ThreadLocalRandom.current().nextInt(TELLERS);
        List<Change> changes = auditor.ledger()
                .reverseHistory(bytes(teller), Period.all(), 100)
                .value()
                .changes();
        for (int age = 0; age < changes.size(); age++) {
            assertThat(number(changes.get(age))).as(teller).isEqualTo(number(changes.get(0)) - age);
        }
        Change oldest = changes.get(changes.size() - 1);
        Entry then = auditor.ledger().asOf(oldest.time()).get(teller).value().orElseThrow();
        assertThat(number(then)).as(teller).isEqualTo(number(oldest));
        return true;
    }

    private boolean prune() {
        auditor.ledger().prune(bytes(KEPT), Instant.now().minus(RETENTION));
        return true;
    }

    /** Once the workers have finished: the watch has given every transfer, and the accounts balance. */
    void audit() {
        Eventually.holds("the watch has caught up", () -> !poll());
        for (int teller = 0; teller < TELLERS; teller++) {
            assertThat(watched)
                    .containsEntry(
                            TELLER + teller,
                            number(store.get(TELLER + teller).value().orElseThrow()));
        }
        assertThat(addUpSnapshot()).isTrue();
    }

    private static long number(Change change) {
        return number(change.entry().orElseThrow());
    }

    private static long number(Entry entry) {
        return Long.parseLong(entry.text());
    }
}
