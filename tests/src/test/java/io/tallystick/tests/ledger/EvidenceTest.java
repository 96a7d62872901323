package io.tallystick.tests.ledger;

import static io.tallystick.tests.ledger.Changes.describe;
import static io.tallystick.tests.ledger.Changes.timesOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.History;
import io.tallystick.client.Receipt;
import io.tallystick.tests.support.Commands;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Receipts of the past, which an auditor checks with only the public cluster file, after the server has stopped. */
class EvidenceTest extends ServerFixture {
    private Path clusterFile;
    private String receipt;
    private String then;

    @BeforeEach
    void writeAPast() throws IOException {
        tally.succeed("keep", "add", "a/");
        tally.succeed("commit", "--put", "a/fixed", "deed", "--put", "a/moved", "100", "--put", "a/gone", "7");
        then = timesOf(tally, "a/fixed").get(0);
        tally.succeed("commit", "--put", "a/moved", "70", "--delete", "a/gone", "--put", "a/late", "1");
        clusterFile = Files.copy(home.clusterFile(), directory.resolve("public.conf"));
        receipt = pathOf("receipt.json");
    }

    @Test
    void historyShowsWhetherARecordWasEverChanged() throws IOException {
        String moved = pathOf("moved.json");
        tally.succeed("history", "a/fixed", "--receipt", receipt);
        String printed = tally.succeed("history", "a/moved", "--receipt", moved);
        assertThat(printed).isEqualTo(tally.succeed("history", "a/moved"));
        tally.assertFails(2, "not with --limit", "history", "a/moved", "--limit", "1", "--receipt", pathOf("none"));
        stopServer();

        assertThat(check(0, receipt, "--key", "a/fixed", "--value", "deed"))
                .startsWith("valid history\n")
                .contains("changes\t1\n");
        check(1, receipt, "--key", "a/moved");
        check(1, moved, "--key", "a/moved", "--value", "70");
        assertThat(check(0, moved)).contains(printed.replaceAll("(?m)^(?=.)", "change\t"));
        History history = Receipt.check(Files.readString(Path.of(moved)), clusterFile)
                .history()
                .orElseThrow();
        assertThat(describe(history.changes())).containsExactly("a/moved=100", "a/moved=70");
    }

    @Test
    void readAsOfATimeShowsAValueOrAnAbsence() throws IOException {
        String absent = pathOf("absent.json");
        assertThat(tally.succeed("get", "a/moved", "--as-of", then, "--receipt", receipt))
                .isEqualTo("100\n");
        tally.assertExits(1, "get", "a/late", "--as-of", then, "--receipt", absent);
        tally.succeed("keep", "prune", "a/", "--before", Instant.now().toString());
        stopServer();

        assertThat(check(0, receipt, "--key", "a/moved", "--value", "100"))
                .startsWith("valid as_of\n")
                .contains("as_of\t" + then + "\n");
        check(1, receipt, "--key", "a/moved", "--value", "70");
        assertThat(check(0, absent, "--key", "a/late")).contains("entries\t0\n");
    }

    @Test
    void statementListsItsWholeRange() throws IOException {
        String present = pathOf("present.json");
        tally.succeed("scan", "--prefix", "a/", "--as-of", then, "--receipt", receipt);
        tally.succeed("scan", "--prefix", "a/", "--receipt", present);
        tally.assertFails(2, "not with --limit", "scan", "--limit", "1", "--receipt", pathOf("none"));
        tally.assertFails(2, "use --as-of", "scan", "--snapshot", "--receipt", pathOf("none"));
        stopServer();

        assertThat(check(0, receipt, "--key", "a/gone", "--value", "7"))
                .startsWith("valid range\n")
                .contains(
                        "from\ta/\nto\ta0\n",
                        "entries\t3\nentry\ta/fixed\tdeed\nentry\ta/gone\t7\nentry\ta/moved\t100\n");
        assertThat(check(0, present))
                .contains("entry\ta/fixed\tdeed\nentry\ta/late\t1\nentry\ta/moved\t70\n")
                .doesNotContain("as_of");
        check(1, present, "--key", "a/gone");
        check(2, present, "--value", "70");
    }

    @Test
    void editedReceiptOrAnotherClustersFileIsRefused() throws IOException {
        tally.succeed("history", "a/fixed", "--receipt", receipt);
        String json = Files.readString(Path.of(receipt));
        String edited = json.replace("deed", "debt");
        assertThat(edited).isNotEqualTo(json);
        check(3, Files.writeString(directory.resolve("edited.json"), edited).toString());
        clusterFile = foreignStore(2).home().clusterFile();
        check(3, receipt);
    }

    private String check(int code, String file, String... claims) {
        Commands.Ran ran = commandsIn("auditor")
                .run(Stream.concat(
                                Stream.of("receipt", "check", file, "--cluster", clusterFile.toString()),
                                Stream.of(claims))
                        .toArray(String[]::new));
        assertThat(ran.code()).as(ran.err()).isEqualTo(code);
        return ran.out();
    }

    @Test
    void rangeTooLargeForAReceiptIsRefusedWithTheRemedy() {
        for (int i = 0; i < 33; i++) {
            assertThat(tally.run(new byte[1 << 20], "put", "large/" + i, "--file", "-")
                            .code())
                    .isZero();
        }
        tally.assertFails(2, "narrower ranges", "scan", "--prefix", "large/", "--receipt", receipt);
        assertThat(Path.of(receipt)).doesNotExist();
    }
}
