package io.tallystick.tests.ledger;

import static io.tallystick.tests.ledger.Changes.describe;
import static io.tallystick.tests.ledger.Changes.take;
import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.client.Change;
import io.tallystick.client.History;
import io.tallystick.client.Ledger;
import io.tallystick.client.Mode;
import io.tallystick.client.NoHistoryException;
import io.tallystick.client.Period;
import io.tallystick.client.Range;
import io.tallystick.client.Receipt;
import io.tallystick.client.Snapshot;
import io.tallystick.client.Tallystick;
import io.tallystick.client.Transaction;
import io.tallystick.client.View;
import io.tallystick.client.Watch;
import io.tallystick.node.pages.StoreChoice;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.Keyspace;
import io.tallystick.tests.support.Nodes;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The Java calls on the past, through a restart, on each page store and in both modes. */
class PageStoresTest extends HomeFixture {
    private static final Range KEPT = Range.prefix("a/");
    private static final int VERSIONS = 120;

    @ParameterizedTest
    @CsvSource({"CHRONICLE, ONLINE", "CHRONICLE, DEFERRED"})
    void pastSurvivesARestart(StoreChoice.Kind kind, Mode mode) throws Exception {
        try (var served = new ServedHome(home, kind)) {
            served.start();
            tally.succeed("keep", "add", "a/");
            try (Tallystick client = Nodes.client(home, mode, Duration.ofMinutes(1));
                    Watch watch = client.ledger().watch(KEPT)) {
                client.put("plain", "old");
                IntStream.range(0, VERSIONS)
                        .mapToObj(i -> client.putAsync(bytes("a/k"), bytes(value(i))))
                        .toList()
                        .forEach(CompletableFuture::join);
                List<String> written = IntStream.range(0, VERSIONS)
                        .mapToObj(i -> "a/k=" + value(i))
                        .toList();
                assertThat(describe(take(watch, VERSIONS))).isEqualTo(written);

                try (Snapshot snapshot = client.snapshot(Range.all())) {
                    String far =
                            Keyspace.keyOn(home.readClusterFile().topology(), 1 - client.shardOf(bytes("a/k")), "a/k");
                    client.commit(
                            new Transaction().delete("a/k").put(far, "moved").put("plain", "new"));
                    client.verify();
                    served.restart();
                    assertThat(describe(snapshot.scan(Range.all(), 10).value()))
                            .containsExactly(written.get(VERSIONS - 1), "plain=old");

                    List<Change> moved = take(watch, 2);
                    assertThat(describe(moved)).containsExactlyInAnyOrder("a/k deleted", far + "=moved");
                    assertThat(moved.get(0).time()).isEqualTo(moved.get(1).time());
                    assertThat(moved.get(0).transaction())
                            .isEqualTo(moved.get(1).transaction());
                }

                List<Change> history = inPages(client.ledger(), false);
                assertThat(describe(history))
                        .startsWith(written.toArray(String[]::new))
                        .endsWith("a/k deleted")
                        .hasSize(VERSIONS + 1);
                assertThat(describe(inPages(client.ledger(), true))).isEqualTo(describe(history));
                Instant middle = history.get(60).time();
                View past = client.ledger().asOf(middle);
                assertThat(past.get("a/k").value().orElseThrow().text()).isEqualTo(value(60));
                assertThat(describe(past.reverseScan(KEPT, 10).value())).containsExactly(written.get(60));
                assertThat(past.count(KEPT).value()).isOne();
                Receipt receipt =
                        client.receipts().getAsOf(bytes("a/k"), middle).receipt();
                assertThat(Receipt.check(receipt.toJson(), home.clusterFile()).isOf(bytes("a/k"), bytes(value(60))))
                        .isTrue();

                client.ledger().prune(bytes("a/"), middle);
                client.verify();
                served.restart();
                assertThat(client.ledger().horizon(KEPT)).isEqualTo(middle.minusNanos(1000));
                assertThat(describe(inPages(client.ledger(), false)))
                        .isEqualTo(describe(history.subList(60, VERSIONS + 1)));
                assertThatThrownBy(() ->
                                client.ledger().asOf(history.get(58).time()).get("a/k"))
                        .isInstanceOf(NoHistoryException.class);
            }
            tally.succeed("verify", "--full");
        }
    }

    @ParameterizedTest
    @CsvSource({"ROCKSDB, ONLINE", "ROCKSDB, DEFERRED", "REDIS, ONLINE", "REDIS, DEFERRED"})
    @Tag("long")
    @Tag("parallel")
    void pastSurvivesARestartOnTheOtherStores(StoreChoice.Kind kind, Mode mode) throws Exception {
        pastSurvivesARestart(kind, mode);
    }

    /** Long enough that a key's history fills several of the store's pages. */
    private static String value(int number) {
        return number + "x".repeat(1000);
    }

    /** Returns the changes oldest first, whichever way they are read. */
    private static List<Change> inPages(Ledger ledger, boolean reverse) {
        var changes = new ArrayList<Change>();
        for (Optional<Period> rest = Optional.of(Period.all()); rest.isPresent(); ) {
            History page = (reverse
                            ? ledger.reverseHistory(bytes("a/k"), rest.get(), 25)
                            : ledger.history(bytes("a/k"), rest.get(), 25))
                    .value();
            assertThat(page.changes()).hasSizeLessThanOrEqualTo(25);
            page.changes().forEach(change -> changes.add(reverse ? 0 : changes.size(), change));
            rest = page.rest();
        }
        return changes;
    }
}
