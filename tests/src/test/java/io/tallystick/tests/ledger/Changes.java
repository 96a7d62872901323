package io.tallystick.tests.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Change;
import io.tallystick.client.Scan;
import io.tallystick.client.Watch;
import io.tallystick.tests.support.Commands;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Changes and entries in forms that are easy to compare. */
final class Changes {
    private Changes() {}

    /** Each is {@code key=value}, or {@code key deleted}. */
    static List<String> describe(List<Change> changes) {
        return changes.stream()
                .map(change -> text(change.key())
                        + change.entry().map(entry -> "=" + entry.text()).orElse(" deleted"))
                .toList();
    }

    static List<String> describe(Scan scan) {
        return scan.entries().stream()
                .map(entry -> text(entry.key()) + "=" + entry.text())
                .toList();
    }

    /** Polls for this many changes, and then checks that the watch proves that there are no more. */
    static List<Change> take(Watch watch, int count) {
        var changes = new ArrayList<Change>();
        while (changes.size() < count) {
            List<Change> more = watch.poll(count - changes.size(), Duration.ZERO);
            assertThat(more).as("what follows %s", changes).isNotEmpty();
            changes.addAll(more);
        }
        assertThat(watch.poll(1, Duration.ZERO)).isEmpty();
        return changes;
    }

    /** The times of a key's writes, as {@code tally history} prints them. */
    static List<String> timesOf(Commands tally, String key) {
        return tally.succeed("history", key)
                .lines()
                .map(line -> line.substring(0, line.indexOf('\t')))
                .toList();
    }

    /** The lines of {@code tally history} or {@code tally watch}, without their times and versions. */
    static List<String> columns(String output) {
        return output.lines()
                .map(line -> line.replaceFirst("^[^\t]+\t([^\t]+)\t[^\t]+", "$1"))
                .toList();
    }

    private static String text(byte[] key) {
        return new String(key, UTF_8);
    }
}
