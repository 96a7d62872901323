package io.tallystick.tests.ledger;

import static io.tallystick.tests.ledger.Changes.columns;
import static io.tallystick.tests.ledger.Changes.timesOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.protocol.Limits;
import io.tallystick.tests.support.Commands;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** {@code tally history}, {@code --as-of} and {@code --snapshot}, on a real server. */
class PastCommandsTest extends ServerFixture {
    private static final String TIME = "\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d\\.\\d{6}Z";

    private List<String> times;

    @BeforeEach
    void writeAPast() {
        tally.succeed("put", "a/old", "0");
        tally.succeed("keep", "add", "a/");
        tally.succeed("put", "a/k", "1");
        tally.succeed("commit", "--put", "a/k", "two\tlines\n", "--put", "a/k\t\n", "odd");
        tally.succeed("delete", "a/k");
        times = timesOf(tally, "a/k");
    }

    @Test
    void historyPrintsEachWriteOnOneLine() {
        List<String> all = List.of("admin\tput\t1", "admin\tput\ttwo\\tlines\\n", "admin\tdelete");
        assertThat(columns(tally.succeed("history", "a/k"))).isEqualTo(all);
        assertThat(times).isSorted().doesNotHaveDuplicates().allMatch(time -> time.matches(TIME));
        assertThat(timesOf(tally, "a/k\t\n")).containsExactly(times.get(1));
        assertThat(columns(tally.succeed("history", "a/k", "--reverse", "--limit", "2")))
                .containsExactly(all.get(2), all.get(1));
        assertThat(columns(tally.succeed("history", "a/k", "--from", times.get(1), "--to", times.get(2))))
                .containsExactly(all.get(1));

        List<String> json = tally.succeed("history", "a/k", "--json").lines().toList();
        assertThat(json).hasSize(3).allMatch(line -> line.matches("\\{.*\"version\":\"[0-9.]+\".*}"));
        assertThat(json.get(1))
                .contains("\"time\":\"" + times.get(1) + "\"", "\"client\":\"admin\"", "\"value\":\"two\\tlines\\n\"");
        assertThat(json.get(2)).contains("\"deleted\":true").doesNotContain("\"value\"");

        Commands.Ran older = tally.run("history", "a/old");
        assertThat(older.code()).isZero();
        assertThat(older.out()).isEmpty();
        assertThat(older.err()).contains("had a value already");
        tally.assertFails(1, "no history", "history", "a/never");
        tally.assertFails(2, "is not kept", "history", "b");
        tally.assertFails(2, "at least 1", "history", "a/k", "--limit", "0");
        tally.assertFails(2, "swap", "history", "a/k", "--from", times.get(1), "--to", times.get(0));
    }

    @Test
    void readsAsOfATimeIncludeTheWriteOfThatMicrosecond() {
        String justBefore = Instant.parse(times.get(0)).minusNanos(1000).toString();
        tally.assertFails(1, "not found", "get", "a/k", "--as-of", justBefore);
        assertThat(tally.succeed("get", "a/k", "--as-of", times.get(0))).isEqualTo("1\n");
        tally.assertFails(1, "not found", "get", "a/k", "--as-of", times.get(2));
        assertThat(tally.succeed("scan", "--prefix", "a/", "--as-of", times.get(1)))
                .isEqualTo("a/k\ttwo\\tlines\\n\na/k\\t\\n\todd\na/old\t0\n");
        assertThat(tally.succeed("scan", "--prefix", "a/", "--as-of", times.get(0), "--reverse"))
                .isEqualTo("a/old\t0\na/k\t1\n");
        assertThat(times.stream().map(time -> tally.succeed("count", "--prefix", "a/", "--as-of", time)))
                .containsExactly("2\n", "3\n", "2\n");

        tally.assertFails(2, "begins at", "get", "a/k", "--as-of", "2020-01-01");
        tally.assertFails(2, "has not come yet", "get", "a/k", "--as-of", "2999-01-01 12:00");
        tally.assertFails(2, "is not kept", "get", "b", "--as-of", times.get(0));
        tally.assertFails(2, "is not kept", "scan", "--prefix", "a", "--as-of", times.get(0));
    }

    @Test
    void timeMayHaveAnyOffsetOrNone() {
        String utc = times.get(0);
        String local = utc.replace("Z", "");
        String india =
                Instant.parse(utc).atOffset(ZoneOffset.ofHoursMinutes(5, 30)).toString();
        for (String time :
                List.of(local, local.replace('T', ' '), utc.toLowerCase(Locale.ROOT), local + "+00", india)) {
            assertThat(tally.succeed("get", "a/k", "--as-of", time)).as(time).isEqualTo("1\n");
        }
        for (String bad : List.of("", "2026-02-30", "01/02/2026", "2026-01-01T25:00")) {
            tally.assertFails(2, "is not a time", "get", "a/k", "--as-of", bad);
        }
    }

    @Test
    void snapshotNeedsNoKeptPrefixAndEndsWithItsCommand() {
        tally.succeed("put", "b", "plain");
        assertThat(tally.succeed("scan", "--snapshot")).isEqualTo("a/k\\t\\n\todd\na/old\t0\nb\tplain\n");
        assertThat(tally.succeed("scan", "--snapshot", "--reverse", "--limit", "1"))
                .isEqualTo("b\tplain\n");
        for (int i = 0; i <= Limits.CLIENT_SNAPSHOTS; i++) {
            assertThat(tally.succeed("count", "--snapshot")).isEqualTo("3\n");
        }
        tally.assertFails(2, "not both", "count", "--snapshot", "--as-of", times.get(0));
    }
}
