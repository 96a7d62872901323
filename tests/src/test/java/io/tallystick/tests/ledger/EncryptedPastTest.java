package io.tallystick.tests.ledger;

import static io.tallystick.tests.ledger.Changes.describe;
import static io.tallystick.tests.ledger.Changes.take;
import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Change;
import io.tallystick.client.Mode;
import io.tallystick.client.Period;
import io.tallystick.client.Range;
import io.tallystick.client.Receipt;
import io.tallystick.client.Receipts;
import io.tallystick.client.Snapshot;
import io.tallystick.client.Tallystick;
import io.tallystick.client.Watch;
import io.tallystick.tests.support.Nodes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The past of keys whose values are under a data key. */
class EncryptedPastTest extends ServerFixture {
    private static final String SECRET = "marker-7f3a-that-no-host-may-see";

    @Test
    void pastOutlivesARotationAndReencryptionPassesOverAppendOnlyKeys() throws IOException {
        Path plain = Files.copy(home.clientConfig(), directory.resolve("plain.conf"));
        tally.succeed("data-key", "create", pathOf("data.key"));
        tally.succeed("keep", "add", "a/");
        tally.succeed("keep", "add", "a/journal/", "--append-only");
        try (Tallystick client = Nodes.client(home, Mode.ONLINE);
                Watch watch = client.ledger().watch(Range.prefix("a/"))) {
            client.put("a/k", SECRET);
            client.put("a/journal/1", "entry");
            Instant first = take(watch, 2).stream()
                    .map(Change::time)
                    .max(Instant::compareTo)
                    .orElseThrow();
            try (Snapshot snapshot = client.snapshot(Range.all())) {
                tally.succeed("data-key", "rotate");
                assertThat(tally.succeed("data-key", "reencrypt")).isEqualTo("1\n");
                tally.succeed("put", "a/k", "new");
                assertThat(snapshot.get("a/k").value().orElseThrow().text()).isEqualTo(SECRET);
            }
            assertThat(describe(take(watch, 2))).containsExactly("a/k=" + SECRET, "a/k=new");
            assertThat(describe(
                            client.ledger().history("a/journal/1", 9).value().changes()))
                    .containsExactly("a/journal/1=entry");
            assertThat(describe(client.ledger()
                            .asOf(first)
                            .scan(Range.prefix("a/"), 9)
                            .value()))
                    .containsExactly("a/journal/1=entry", "a/k=" + SECRET);

            Receipts.Audit audit = client.receipts().history(bytes("a/k"), Period.all());
            assertThat(describe(audit.history().changes()))
                    .containsExactly("a/k=" + SECRET, "a/k=" + SECRET, "a/k=new");
            Receipt checked = Receipt.check(audit.receipt().toJson(), home.clusterFile());
            assertThat(describe(checked.history().orElseThrow().changes()))
                    .hasSize(3)
                    .noneMatch(change -> change.contains(SECRET));
        }
        tally.assertFails(2, "has no data key", "history", "a/k", "--config", plain.toString());
    }

    @Test
    void hiddenKeysHaveAHistoryOnlyIfAllAreKept() throws IOException {
        tally.succeed("keep", "add", "a/");
        tally.assertFails(2, "keep only the empty prefix", "data-key", "create", pathOf("refused.key"), "--hide-keys");
        assertThat(directory.resolve("refused.key")).doesNotExist();
        tally.succeed("keep", "remove", "a/");
        tally.succeed("data-key", "create", pathOf("data.key"), "--hide-keys");
        tally.assertFails(2, "hides keys", "keep", "add", "a/");
        tally.succeed("keep", "add", "");
        try (Tallystick client = Nodes.client(home, Mode.ONLINE)) {
            client.put(SECRET, "1");
            try (Snapshot snapshot = client.snapshot(Range.all())) {
                client.put(SECRET, "2");
                assertThat(snapshot.get(SECRET).value().orElseThrow().text()).isEqualTo("1");
            }
            List<Change> changes = client.ledger().history(SECRET, 9).value().changes();
            assertThat(describe(changes)).containsExactly(SECRET + "=1", SECRET + "=2");
            Receipts.Read read =
                    client.receipts().getAsOf(bytes(SECRET), changes.get(0).time());
            assertThat(read.entry().orElseThrow().text()).isEqualTo("1");
            assertThat(read.receipt().toJson()).doesNotContain(SECRET);
        }
        tally.assertFails(2, "hides keys", "watch", "--limit", "1");
        tally.assertFails(2, "hides keys", "scan", "--snapshot");
    }
}
