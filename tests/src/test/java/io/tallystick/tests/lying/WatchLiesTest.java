package io.tallystick.tests.lying;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.client.Change;
import io.tallystick.client.IntegrityViolationException;
import io.tallystick.client.Mode;
import io.tallystick.client.Range;
import io.tallystick.client.SimulatedNetwork;
import io.tallystick.client.Snapshot;
import io.tallystick.client.Tallystick;
import io.tallystick.client.Transaction;
import io.tallystick.client.UnavailableException;
import io.tallystick.client.Watch;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.cell.Cell;
import io.tallystick.protocol.cell.Space;
import io.tallystick.protocol.channel.Wake;
import io.tallystick.tests.lying.ScriptedHost.Stored;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** R29: the real client gives a change only once it is final, and takes neither silence nor a wake-up for an answer. */
class WatchLiesTest extends KeptStage {
    private static final Duration LONG = Duration.ofMinutes(1);

    private Watch watch;

    @BeforeEach
    void startWatching() {
        watch = served(client.ledger().watchAsync(KEPT));
        assertThat(poll(Duration.ZERO)).isEmpty();
    }

    @Test
    void withheldWakeUpDoesNotPassForNoChange() {
        scheduler.advance(Duration.ofMillis(1));
        var poll = watch.pollAsync(10, Duration.ofSeconds(1));
        serveWaiting();
        write(key(1, "c"), "1");
        assertThat(values(served(poll))).containsExactly("1");
    }

    @Test
    void withheldWakeUpDelaysAChangeOnlyBySeconds() {
        write(key(1, "c"), "1");
        assertThat(poll(LONG)).containsExactly("1");
        assertThat(Duration.ofNanos(scheduler.now())).isLessThan(Duration.ofSeconds(6));
    }

    @Test
    void forgedWakeUpsLeadOnlyToReads() {
        var poll = watch.pollAsync(10, LONG);
        for (int round = 0; round < 3; round++) {
            wakeEveryone();
        }
        assertThat(poll).isNotDone();

        write(key(0, "c"), "1");
        wakeEveryone();
        assertThat(poll).isDone();
        assertThat(values(poll.join())).containsExactly("1");
        wakeEveryone();
        assertThat(poll(Duration.ZERO)).isEmpty();
    }

    @Test
    void wakeUpThatIsCutShortIsAForgery() {
        deliver(Arrays.copyOf(Wake.of(1), 3));
        assertThatThrownBy(() -> poll(LONG)).isInstanceOf(IntegrityViolationException.class);
    }

    @Test
    void silentShardIsNotTakenToHaveNoChange() {
        write(key(1, "c"), "1");
        silent.add(1);
        assertThatThrownBy(() -> poll(Duration.ofSeconds(1))).isInstanceOf(UnavailableException.class);
    }

    @Test
    void busyShardDoesNotHideThatAnotherIsSilent() {
        write(key(0, "c"), "1");
        write(key(0, "c"), "2");
        silent.add(1);
        scheduler.advance(Duration.ofMillis(1));
        assertThat(served(watch.pollAsync(1, Duration.ZERO))).hasSize(1);
        scheduler.advance(LONG);
        assertThatThrownBy(() -> poll(Duration.ZERO)).isInstanceOf(UnavailableException.class);
    }

    @Test
    void changeBehindALongRunOfOthersIsGivenWithoutAWait() {
        Range oneKey = Range.of(bytes(key(0, "c")));
        watch = served(client.ledger().watchAsync(oneKey));
        var others = new Transaction();
        IntStream.range(0, 1024).forEach(i -> others.put("c{" + key(0, "c") + "}" + i, ""));
        served(client.commitAsync(others));
        write(key(0, "c"), "1");
        assertThat(poll(LONG)).containsExactly("1");
        assertThat(Duration.ofNanos(scheduler.now())).isLessThan(Duration.ofSeconds(1));
    }

    @Test
    void falseChangeIsNeverGiven() {
        write(key(1, "c"), "100");
        hosts.get(1).falsify(key(1, "c"), "999");
        assertThatThrownBy(() -> poll(Duration.ZERO)).isInstanceOf(IntegrityViolationException.class);
    }

    @Test
    void hiddenChangeIsGivenAfterTheCrashThatCoversTheLie() {
        write(key(1, "c"), "1");
        TreeMap<String, Stored> cells = hosts.get(1).cells;
        cells.pollLastEntry();
        Stored last = cells.lastEntry().getValue();
        var ended = new Buffer();
        Cell.appendRelinked(ended, last.cell(), 0, Space.CLIENTS, new byte[0], 0, 0);
        cells.put(cells.lastKey(), new Stored(ended.toArray(), last.stamp()));
        stalling.add(1);

        scheduler.advance(Duration.ofMillis(1));
        var poll = watch.pollAsync(10, Duration.ZERO);
        serveWaiting();
        assertThat(poll).isNotDone();
        crash(1);
        assertThat(values(served(poll))).containsExactly("1");
    }

    @Test
    void commitThatOneShardHasYetToApplyIsNotCalledNoChangeThere() {
        Range onVoter = Range.of(bytes(key(0, "c")));
        watch = served(client.ledger().watchAsync(onVoter));
        Tallystick writer = connect(configUnder(file, cluster.clerk), Mode.ONLINE);
        silent.add(1);
        var commit = writer.commitAsync(new Transaction().put(key(0, "c"), "1").put(key(1, "c"), "1"));
        serveWaiting();
        silent.set(0, 0);
        served(commit);
        SimulatedNetwork.abandon(writer);
        scheduler.runDue();
        lines.forEach(line -> line.frames.clear());
        silent.clear();

        assertThatThrownBy(() -> poll(Duration.ZERO))
                .isInstanceOf(UnavailableException.class)
                .hasMessageContaining("locked");
    }

    @Test
    void cursorPassesOnlyTheChangesThatWereGiven() {
        write(key(0, "c"), "1");
        write(key(1, "c"), "2");
        write(key(0, "c"), "3");
        scheduler.advance(Duration.ofMillis(1));
        assertThat(served(watch.pollAsync(1, Duration.ZERO))).hasSize(1);

        watch = client.ledger().watch(KEPT, Watch.Cursor.parse(watch.cursor().toString()));
        var rest = new ArrayList<>(poll(Duration.ZERO));
        rest.addAll(poll(Duration.ZERO));
        assertThat(rest).hasSize(2).contains("3");
    }

    @Test
    void cursorWithADigitChangedOrCutShortIsRefused() {
        String text = watch.cursor().toString();
        for (String changed : List.of(text.replaceFirst(":2,", ":3,"), text.substring(0, text.lastIndexOf(',')))) {
            assertThatThrownBy(() -> Watch.Cursor.parse(changed)).isInstanceOf(IllegalArgumentException.class);
        }
    }

    @Test
    void watchFromASnapshotGivesExactlyWhatTheSnapshotLacks() {
        write(key(0, "c"), "before");
        Snapshot snapshot = served(client.snapshotAsync(KEPT));
        write(key(0, "c"), "after");
        watch = client.ledger().watch(KEPT, snapshot.cursor());

        assertThat(text(served(snapshot.getAsync(bytes(key(0, "c")))))).isEqualTo("before");
        assertThat(poll(Duration.ZERO)).containsExactly("after");
    }

    private void wakeEveryone() {
        for (long token = 0; token < 4; token++) {
            for (Line line : List.copyOf(lines)) {
                line.toClient.send(Wake.of(token));
            }
        }
        serveWaiting();
    }

    private List<String> poll(Duration wait) {
        scheduler.advance(Duration.ofMillis(1));
        return values(served(watch.pollAsync(10, wait)));
    }

    private static List<String> values(List<Change> changes) {
        return changes.stream()
                .map(change -> change.entry().orElseThrow().text())
                .toList();
    }
}
