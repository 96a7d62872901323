package io.tallystick.tests.ledger;

import static io.tallystick.tests.ledger.Changes.describe;
import static io.tallystick.tests.ledger.Changes.take;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.client.Change;
import io.tallystick.client.DeniedException;
import io.tallystick.client.Mode;
import io.tallystick.client.Range;
import io.tallystick.client.Snapshot;
import io.tallystick.client.Tallystick;
import io.tallystick.client.UnavailableException;
import io.tallystick.client.WakeUp;
import io.tallystick.client.Watch;
import io.tallystick.tests.support.Keyspace;
import io.tallystick.tests.support.Nodes;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Wake-ups, and polls that wait for a change. */
class WaitingTest extends ServerFixture {
    /** It only catches a hang. */
    private static final Duration LONG = Duration.ofMinutes(2);

    @AutoClose
    private Tallystick client;

    @BeforeEach
    void connect() throws IOException {
        client = Nodes.client(home, Mode.ONLINE, LONG);
    }

    @Test
    void wakeUpComesForEachKindOfWriteInItsRangeAndForNoOther() throws IOException {
        String near = Keyspace.keyOn(home.readClusterFile().topology(), 0, "a/");
        String far = Keyspace.keyOn(home.readClusterFile().topology(), 1, "a/");
        for (String[] write : List.of(
                new String[] {"put", near, "1"},
                new String[] {"commit", "--put", near, "2", "--put", far, "2"},
                new String[] {"delete", far})) {
            try (WakeUp wakeUp = client.listen(Range.prefix("a/"))) {
                client.put("b", "elsewhere");
                assertThat(wakeUp.await(Duration.ofMillis(20))).isFalse();
                tally.succeed(write);
                assertThat(wakeUp.await(LONG)).as(write[0]).isTrue();
            }
        }
    }

    @Test
    void restartWakesAListenerSinceItCouldMissAWrite() throws IOException {
        try (WakeUp wakeUp = client.listen(Range.prefix("a/"))) {
            stopServer();
            startServer();
            tally.succeed("put", "a/k", "1");
            assertThat(wakeUp.await(LONG)).isTrue();
        }
    }

    @Test
    void waitingPollIsGivenTheNextChangeAndAnInterruptedOneLosesNone() {
        tally.succeed("keep", "add", "a/");
        try (Watch watch = client.ledger().watch(Range.prefix("a/"))) {
            CompletableFuture<List<Change>> waiting = watch.pollAsync(9, LONG);
            tally.succeed("put", "a/k", "1");
            assertThat(describe(waiting.join())).containsExactly("a/k=1");

            Thread.currentThread().interrupt();
            try {
                assertThatThrownBy(() -> watch.poll(9, LONG)).isInstanceOf(UnavailableException.class);
            } finally {
                Thread.interrupted();
            }
            tally.succeed("put", "a/k", "2");
            assertThat(describe(take(watch, 1))).containsExactly("a/k=2");
        }
    }

    @Test
    void watchFromASnapshotGivesExactlyWhatTheSnapshotLacks() {
        tally.succeed("keep", "add", "a/");
        client.put("a/k", "1");
        try (Snapshot snapshot = client.snapshot(Range.prefix("a/"))) {
            client.put("a/k", "2");
            assertThat(describe(snapshot.scan(Range.prefix("a/"), 9).value())).containsExactly("a/k=1");
            try (Watch watch = client.ledger().watch(Range.prefix("a/"), snapshot.cursor())) {
                assertThat(describe(take(watch, 1))).containsExactly("a/k=2");
            }
        }
    }

    @Test
    void readerCannotWatchOrListenBeyondItsGrant() throws IOException {
        tally.succeed("keep", "add", "");
        tally.succeed("client", "add", "reader", "--read", "a/", "--out", pathOf("reader.conf"));
        try (Tallystick reader = Tallystick.open(directory.resolve("reader.conf"))) {
            reader.listen(Range.prefix("a/")).close();
            reader.ledger().watch(Range.prefix("a/")).close();
            reader.snapshot(Range.prefix("a/")).close();
            assertThatThrownBy(() -> reader.listen(Range.all())).isInstanceOf(DeniedException.class);
            assertThatThrownBy(() -> reader.ledger().watch(Range.all())).isInstanceOf(DeniedException.class);
            assertThatThrownBy(() -> reader.snapshot(Range.all())).isInstanceOf(DeniedException.class);
        }
    }
}
