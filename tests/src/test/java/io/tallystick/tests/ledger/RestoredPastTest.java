package io.tallystick.tests.ledger;

import static io.tallystick.tests.ledger.Changes.columns;
import static io.tallystick.tests.ledger.Changes.describe;
import static io.tallystick.tests.ledger.Changes.take;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.client.Mode;
import io.tallystick.client.NoHistoryException;
import io.tallystick.client.Range;
import io.tallystick.client.Tallystick;
import io.tallystick.client.Watch;
import io.tallystick.node.Node;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.Nodes;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** What a backup keeps of the past. */
class RestoredPastTest extends HomeFixture {
    private static final Range KEPT = Range.prefix("a/");

    @Test
    void historySurvivesAndOnlyCursorsFromDroppedHistoryAreRefused() throws IOException {
        Watch.Cursor earlier;
        Watch.Cursor dropped;
        String history;
        try (Node node = Nodes.start(home, 2);
                Tallystick client = Nodes.client(home, Mode.ONLINE)) {
            tally.succeed("keep", "add", "a/");
            client.put("a/k", "in the checkpoint");
            tally.succeed("checkpoint");
            try (Watch watch = client.ledger().watch(KEPT)) {
                earlier = watch.cursor();
                client.put("a/k", "in the log");
                history = tally.succeed("history", "a/k");
                tally.succeed("backup", pathOf("backup"));
                client.put("a/k", "lost");
                take(watch, 2);
                dropped = watch.cursor();
            }
        }
        tally.succeed("restore", pathOf("backup"));
        try (Node node = Nodes.start(home, 2);
                Tallystick client = Nodes.client(home, Mode.ONLINE)) {
            assertThat(tally.succeed("history", "a/k")).isEqualTo(history);
            assertRefused(client, dropped);
            // The new history grows past the place that the dropped cursor names.
            client.put("a/k", "new");
            client.put("a/k", "newer");
            assertRefused(client, dropped);
            try (Watch watch = client.ledger().watch(KEPT, Watch.Cursor.parse(earlier.toString()))) {
                assertThat(describe(take(watch, 3))).containsExactly("a/k=in the log", "a/k=new", "a/k=newer");
            }
        }
    }

    @Test
    void prefixThatBecameAppendOnlyAfterTheBackupStaysSo() throws IOException {
        try (Node node = Nodes.start(home, 2)) {
            tally.succeed("put", "a/k", "entry");
            tally.succeed("backup", pathOf("backup"));
            tally.succeed("keep", "add", "a/", "--append-only");
        }
        tally.succeed("restore", pathOf("backup"));
        try (Node node = Nodes.start(home, 2)) {
            assertThat(tally.succeed("keep", "list")).isEqualTo("a/\tappend-only\n");
            tally.assertFails(2, "append-only", "delete", "a/k");
            tally.succeed("put", "a/next", "entry");
            assertThat(columns(tally.succeed("history", "a/next"))).containsExactly("admin\tput\tentry");
        }
    }

    private static void assertRefused(Tallystick client, Watch.Cursor cursor) {
        try (Watch watch = client.ledger().watch(KEPT, cursor)) {
            assertThatThrownBy(() -> watch.poll(9, Duration.ZERO))
                    .isInstanceOf(NoHistoryException.class)
                    .hasMessageContaining("restore");
        }
    }
}
