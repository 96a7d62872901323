package io.tallystick.tests.ledger;

import static io.tallystick.tests.ledger.Changes.describe;
import static io.tallystick.tests.ledger.Changes.take;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Change;
import io.tallystick.client.Mode;
import io.tallystick.client.Range;
import io.tallystick.client.Snapshot;
import io.tallystick.client.Tallystick;
import io.tallystick.client.Transaction;
import io.tallystick.client.Watch;
import io.tallystick.owner.cluster.Admin;
import io.tallystick.owner.cluster.Host;
import io.tallystick.tests.support.Eventually;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.JavaProcess;
import io.tallystick.tests.support.Keyspace;
import io.tallystick.tests.support.Nodes;
import io.tallystick.tests.support.Placements;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The past on three real nodes, when a leader is killed. */
@Tag("long")
class KilledLeaderTest extends HomeFixture {
    private static final Range KEPT = Range.prefix("a/");
    private static final int ROUNDS = 20;

    private final List<JavaProcess> nodes = new ArrayList<>();

    @AfterEach
    void stop() {
        nodes.forEach(JavaProcess::close);
    }

    @Test
    void historySnapshotAndWatchGoOn() throws Exception {
        startCluster();
        tally.succeed("keep", "add", "a/");
        String near = Keyspace.keyOn(home.readClusterFile().topology(), 0, "a/");
        String far = Keyspace.keyOn(home.readClusterFile().topology(), 1, "a/");
        String plain = Keyspace.keyOn(home.readClusterFile().topology(), 0, "plain");
        try (Tallystick client = Nodes.client(home, Mode.ONLINE, Duration.ofMinutes(1));
                Watch watch = client.ledger().watch(KEPT)) {
            write(client, 0, ROUNDS, near, far, plain);
            var seen = new ArrayList<>(take(watch, 2 * ROUNDS));
            try (Snapshot snapshot = client.snapshot(Range.all());
                    Watch afterSnapshot = client.ledger().watch(KEPT)) {
                write(client, ROUNDS, 2 * ROUNDS, near, far, plain);
                // One watch is behind when the leader dies, and the other is waiting for a change.
                seen.addAll(watch.poll(5, Duration.ZERO));
                take(afterSnapshot, 2 * ROUNDS);
                CompletableFuture<List<Change>> waiting = afterSnapshot.pollAsync(1, Duration.ofMinutes(2));
                try (var admin = new Admin(home)) {
                    nodes.get(admin.view().leader(0).orElseThrow()).close();
                }
                Eventually.holds(
                        "every shard serves",
                        () -> client.statusAsync()
                                .handle((status, failure) -> failure == null)
                                .join());
                write(client, 2 * ROUNDS, 3 * ROUNDS, near, far, plain);

                assertThat(waiting.join().get(0).entry().orElseThrow().text()).isEqualTo("" + 2 * ROUNDS);
                String then = "=" + (ROUNDS - 1);
                assertThat(describe(snapshot.scan(Range.all(), 9).value()))
                        .containsExactlyInAnyOrder(near + then, far + then, plain + then);
            }
            seen.addAll(take(watch, 6 * ROUNDS - seen.size()));
            for (String key : List.of(near, far)) {
                List<String> written = IntStream.range(0, 3 * ROUNDS)
                        .mapToObj(i -> key + "=" + i)
                        .toList();
                assertThat(describe(seen))
                        .filteredOn(change -> change.startsWith(key + "="))
                        .isEqualTo(written);
                List<Change> history =
                        client.ledger().history(key, 1000).value().changes();
                assertThat(describe(history)).isEqualTo(written);
                assertThat(history.stream().map(Change::time).toList())
                        .isSorted()
                        .doesNotHaveDuplicates();
                assertThat(describe(client.ledger()
                                .asOf(history.get(7).time())
                                .scan(KEPT, 9)
                                .value()))
                        .containsExactlyInAnyOrder(near + "=7", far + "=7");
            }
        }
        for (JavaProcess node : nodes) {
            assertThat(node.output()).doesNotContain("INTEGRITY VIOLATION");
        }
    }

    private void startCluster() throws IOException, InterruptedException {
        var create =
                new ArrayList<>(List.of("cluster", "create", "--shards", "2", "--placement", Placements.UNDER_TEST));
        Host.local(3).forEach(host -> create.add(host.client().toString()));
        tally.succeed(create.toArray(String[]::new));
        for (int node = 0; node < 3; node++) {
            nodes.add(JavaProcess.tally(List.of(), directory, home.node(node), "serve"));
        }
        for (JavaProcess node : nodes) {
            node.awaitOutput("ready on");
        }
        tally.succeed("cluster", "status", "--wait", "2m");
    }

    /** Each round is one transaction, which gives its number to all the keys. */
    private static void write(Tallystick client, int from, int to, String... keys) {
        for (int round = from; round < to; round++) {
            var transaction = new Transaction();
            for (String key : keys) {
                transaction.put(key, "" + round);
            }
            client.commit(transaction);
        }
    }
}
