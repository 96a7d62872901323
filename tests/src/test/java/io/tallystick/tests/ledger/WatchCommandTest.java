package io.tallystick.tests.ledger;

import static io.tallystick.tests.ledger.Changes.columns;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.tests.support.Commands;
import io.tallystick.tests.support.JavaProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code tally watch} and its cursor file, on a real server. */
class WatchCommandTest extends ServerFixture {
    private Path cursor;

    @BeforeEach
    void startFromNow() {
        tally.succeed("keep", "add", "a/");
        tally.succeed("put", "a/k", "before");
        cursor = directory.resolve("cursor");
        Commands.Ran started = tally.run(watch("a/", 0));
        assertThat(started.err()).isEqualTo("ready\n");
        assertThat(started.out()).isEmpty();
    }

    @Test
    void eachRunGoesOnWhereTheLastStopped() throws IOException {
        tally.succeed("put", "a/k\t\n", "1\n");
        tally.succeed("put", "b", "elsewhere");
        tally.succeed("put", "a/k\t\n", "2");
        tally.succeed("delete", "a/k\t\n");
        assertThat(columns(tally.succeed(watch("a/", 1)))).containsExactly("admin\tput\ta/k\\t\\n\t1\\n");

        // This is how Notepad would save it.
        Files.writeString(cursor, "\ufeff" + Files.readString(cursor).strip() + "\r\n");
        List<String> json = tally.succeed(
                        "watch", "--prefix", "a/", "--cursor", cursor.toString(), "--limit", "2", "--json")
                .lines()
                .toList();
        assertThat(json).hasSize(2).allMatch(line -> line.contains("\"key\":\"a/k\\t\\n\""));
        assertThat(json.get(0)).contains("\"value\":\"2\"", "\"client\":\"admin\"", "\"time\":", "\"version\":");
        assertThat(json.get(1)).contains("\"deleted\":true");
    }

    @Test
    void cursorThatCannotBeUsedIsRefusedAndLeftAlone() throws IOException {
        String whole = Files.readString(cursor);
        for (String bad : List.of("my notes\n", whole.substring(0, whole.lastIndexOf(',')))) {
            Files.writeString(cursor, bad);
            tally.assertFails(2, "not a watch's cursor", watch("a/", 1));
            assertThat(cursor).hasContent(bad);
        }
        Files.writeString(cursor, whole);
        tally.succeed("put", "a/k", "missed");
        tally.succeed("keep", "prune", "a/", "--before", Instant.now().toString());
        tally.assertFails(2, "pruned", watch("a/", 1));
        assertThat(cursor).hasContent(whole);
        tally.assertFails(2, "is not kept", "watch", "--prefix", "b/", "--limit", "1");
    }

    @Test
    void cursorOfAnotherPrefixIsRefusedRatherThanMovedPastItsChanges() throws IOException {
        tally.succeed("keep", "add", "b/");
        tally.succeed("put", "a/{tag}", "wanted");
        tally.succeed("put", "b/{tag}", "other");
        tally.assertFails(2, "other keys", watch("b/", 1));
        assertThat(columns(tally.succeed(watch("a/", 1)))).containsExactly("admin\tput\ta/{tag}\twanted");
    }

    @Test
    @Tag("long")
    void runningWatchOutlivesARestartAndASignalLeavesItsCursorCurrent() throws Exception {
        try (JavaProcess watcher = JavaProcess.tally(home, watch("a/", 100)).awaitOutput("ready")) {
            tally.succeed("put", "a/k", "first");
            watcher.awaitOutput("first");
            stopServer();
            startServer();
            tally.succeed("put", "a/k", "second");
            watcher.awaitOutput("second").terminate();
            assertThat(watcher.output()).containsOnlyOnce("\tfirst\n").containsOnlyOnce("\tsecond\n");
        }
        tally.succeed("put", "a/k", "third");
        assertThat(columns(tally.succeed(watch("a/", 1)))).containsExactly("admin\tput\ta/k\tthird");
    }

    private String[] watch(String prefix, int limit) {
        return new String[] {"watch", "--prefix", prefix, "--cursor", cursor.toString(), "--limit", "" + limit};
    }
}
