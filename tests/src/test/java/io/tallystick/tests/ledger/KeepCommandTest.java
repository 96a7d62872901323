package io.tallystick.tests.ledger;

import static io.tallystick.tests.ledger.Changes.columns;
import static io.tallystick.tests.ledger.Changes.timesOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.tests.support.Commands;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** {@code tally keep} and the grant to prune, on a real server. */
class KeepCommandTest extends ServerFixture {
    @Test
    void prefixesAreAddedListedAndRemoved() {
        assertThat(tally.succeed("keep", "list")).isEmpty();
        Commands.Ran added = tally.run("keep", "add", "a\t/");
        assertThat(added.code()).isZero();
        assertThat(added.out()).isEmpty();
        assertThat(added.err())
                .containsSubsequence("the first release's jars", "cannot write kept keys", "is in force");
        tally.succeed("keep", "add", "journal/", "--append-only");
        assertThat(tally.run("keep", "add", "journal/").err()).contains("append-only already");
        assertThat(tally.succeed("keep", "list")).isEqualTo("a\\t/\thistory\njournal/\tappend-only\n");

        tally.assertFails(2, "give either a prefix", "keep", "add");
        tally.assertFails(2, "give either a prefix", "keep", "add", "a", "--table", "t");
        tally.assertFails(2, "is not a kept prefix", "keep", "remove", "journal");

        tally.succeed("put", "a\t/1", "old");
        tally.succeed("keep", "remove", "a\t/");
        tally.assertFails(2, "is not kept", "history", "a\t/1");
        tally.succeed("put", "a\t/1", "unrecorded");
        tally.succeed("keep", "add", "a\t/");
        tally.succeed("put", "a\t/1", "new");
        assertThat(columns(tally.succeed("history", "a\t/1"))).containsExactly("admin\tput\tnew");
    }

    @Test
    void appendOnlyKeyCannotBeChangedUntilTheOwnerAllowsIt() {
        tally.succeed("put", "journal/0", "earlier");
        tally.succeed("keep", "add", "journal/", "--append-only");
        tally.succeed("put", "journal/1", "first");
        for (String key : List.of("journal/0", "journal/1")) {
            String refusal = "'" + key + "' is append-only";
            tally.assertFails(2, refusal, "put", key, "forged");
            tally.assertFails(2, refusal, "replace", key, "forged");
            tally.assertFails(2, refusal, "delete", key);
            tally.assertFails(
                    2, refusal, "commit", "--put", "a", "1", "--put", "b", "1", "--put", "c", "1", "--delete", key);
            tally.assertExits(1, "insert", key, "forged");
        }
        assertThat(tally.succeed("scan")).isEqualTo("journal/0\tearlier\njournal/1\tfirst\n");

        tally.succeed("keep", "remove", "journal/", "--append-only");
        tally.succeed("put", "journal/1", "second");
        assertThat(columns(tally.succeed("history", "journal/1")))
                .containsExactly("admin\tput\tfirst", "admin\tput\tsecond");
    }

    @Test
    void pruningNeedsItsOwnGrantAndKeepsTheValueOfThatTime() {
        tally.succeed("keep", "add", "a/");
        tally.succeed("keep", "add", "b/");
        String writer = addClient("writer", "--write", "a/");
        String pruner = addClient("pruner", "--prune", "a/");
        List.of("1", "2", "3").forEach(value -> tally.succeed("put", "a/k", value, "--config", writer));
        List<String> times = timesOf(tally, "a/k");
        String last = times.get(2);

        tally.assertFails(2, "no grant to prune", "keep", "prune", "a/", "--before", last, "--config", writer);
        tally.assertFails(2, "no grant to prune", "keep", "prune", "b/", "--before", last, "--config", pruner);
        tally.assertFails(2, "no grant", "history", "a/k", "--config", pruner);
        tally.assertFails(2, "has not come yet", "keep", "prune", "a/", "--before", "2999-01-01");
        tally.assertExits(2, "keep", "prune", "c/", "--before", last);
        assertThat(timesOf(tally, "a/k")).isEqualTo(times);

        assertThat(tally.succeed("keep", "prune", "a/", "--before", last, "--config", pruner))
                .isEmpty();
        assertThat(columns(tally.succeed("history", "a/k"))).containsExactly("writer\tput\t3");
        String horizon = Instant.parse(last).minusNanos(1000).toString();
        assertThat(tally.succeed("get", "a/k", "--as-of", horizon)).isEqualTo("2\n");
        tally.assertFails(2, "begins at", "get", "a/k", "--as-of", times.get(1));

        // The home's own client may prune too, and an earlier time brings nothing back.
        tally.succeed("keep", "prune", "a/", "--before", times.get(0));
        tally.assertFails(2, "begins at", "get", "a/k", "--as-of", times.get(1));
    }

    private String addClient(String name, String grant, String prefix) {
        String config = pathOf(name + ".conf");
        tally.succeed("client", "add", name, grant, prefix, "--out", config);
        return config;
    }
}
