package io.tallystick.tests;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.client.BadReceiptException;
import io.tallystick.client.Mode;
import io.tallystick.client.Receipt;
import io.tallystick.client.Receipts;
import io.tallystick.client.Tallystick;
import io.tallystick.client.Transaction;
import io.tallystick.node.Node;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.Keyspace;
import io.tallystick.tests.support.Nodes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** {@code tally commit} and the receipts of transactions, on a real server of four shards. */
class CommitCommandTest extends HomeFixture {
    @AutoClose
    private Node node;

    private String alice;
    private String bob;

    @BeforeEach
    void openAccounts() throws IOException {
        node = Nodes.start(home, 4);
        alice = Keyspace.keyOn(home.readClusterFile().topology(), 0, "alice");
        bob = Keyspace.keyOn(home.readClusterFile().topology(), 3, "bob");
        tally.succeed("commit", "--if-absent", alice, "--put", alice, "100", "--put", bob, "0");
    }

    @Test
    void failedCompareExitsWith1AndNamesTheFirstThatFailed() {
        tally.assertFails(
                1,
                "--if-value does not hold: " + bob,
                "commit",
                "--put",
                alice,
                "0",
                "--if-value",
                bob,
                "7",
                "--if-absent",
                alice,
                "--receipt",
                pathOf("none"));
        assertThat(tally.succeed("scan")).isEqualTo(alice + "\t100\n" + bob + "\t0\n");
        assertThat(Path.of(pathOf("none"))).doesNotExist();
    }

    @Test
    void writesAreMadeInOrderAndAValueMayStartWithADash() {
        assertThat(tally.succeed(
                        "commit",
                        "--delete",
                        alice,
                        "--put",
                        alice,
                        "-5",
                        "--put",
                        bob,
                        "1",
                        "--delete",
                        bob,
                        "--if-present",
                        bob))
                .isEmpty();
        assertThat(tally.succeed("scan")).isEqualTo(alice + "\t-5\n");
        tally.succeed("commit", "--put", alice, "--", "--delete", "--put", bob, "--", "--");
        assertThat(tally.succeed("scan")).isEqualTo(alice + "\t--delete\n" + bob + "\t--\n");
    }

    @Test
    void mistakesAreRefusedBeforeAnythingChanges() {
        tally.assertFails(2, "nothing to commit", "commit");
        tally.assertFails(2, "--put must be followed by KEY VALUE", "commit", "--put", alice);
        tally.assertFails(2, "--put must be followed by KEY VALUE", "commit", "--put", alice, "--delete", bob);
        tally.assertFails(2, "cannot be empty", "commit", "--delete", alice, "--put", "", "1");
        tally.assertFails(2, "cannot write a receipt", "commit", "--delete", alice, "--receipt", pathOf("no/file"));
        tally.assertFails(2, "has none", "commit", "--if-present", alice, "--receipt", pathOf("file"));
        tally.assertFails(2, "132 hex digits", "outcome", "12ab");
        assertThat(tally.succeed("count")).isEqualTo("2\n");
    }

    @Test
    void oneReceiptShowsBothLegsAndChecksOffline() throws IOException {
        String file = pathOf("receipt.json");
        tally.succeed(
                "commit",
                "--if-value",
                alice,
                "100",
                "--put",
                alice,
                "1",
                "--put",
                alice,
                "90",
                "--put",
                bob,
                "10",
                "--delete",
                "note",
                "--receipt",
                file);
        node.close();
        node = null;

        assertThat(tally.succeed("receipt", "check", file, "--key", alice, "--value", "90"))
                .startsWith("valid transaction\n")
                .contains("write\t" + alice + "\t", "write\t" + bob + "\t", "delete\tnote\n")
                .containsPattern("time\t20\\d\\d-.*\\.\\d{6}Z\nclient\t\\w+\n");
        tally.assertExits(1, "receipt", "check", file, "--key", alice, "--value", "1");
        tally.assertExits(1, "receipt", "check", file, "--key", alice, "--value", "10");
        tally.assertExits(1, "receipt", "check", file, "--key", "carol");

        String json = Files.readString(Path.of(file));
        for (String changed : List.of(
                json.replace(bob, "mallory"),
                json.replaceFirst("(?s)\\{\\s*\"kind\": \"write\"[^}]*},", ""),
                json.replace("\"delete\"", "\"write\""),
                json.replaceFirst("\"client\": \"", "$0x"),
                json.replaceFirst("\"time\": \"2", "\"time\": \"3"),
                json.replaceFirst("\"shard\": 0", "\"shard\": -1"),
                json.replaceFirst("\"writes\": \\[", "$0 1,"),
                json.replaceFirst("\"parts\": \\[", "$0" + "[".repeat(5000)))) {
            assertThat(changed).isNotEqualTo(json);
            assertThatThrownBy(() -> Receipt.check(changed, home.clusterFile()))
                    .isInstanceOf(BadReceiptException.class);
        }
    }

    @Test
    void receiptsCarryTheTimeAndTheClientOnOneShardToo() throws IOException {
        try (Tallystick client = Nodes.client(home, Mode.DEFERRED)) {
            Instant before = Instant.now().truncatedTo(ChronoUnit.MICROS);
            Receipts.Commit commit =
                    client.receipts().commit(new Transaction().get(alice).put(alice, "7"));
            Receipt receipt = Receipt.check(commit.receipt().orElseThrow().toJson(), home.clusterFile());
            Receipt read =
                    Receipt.check(client.receipts().get(bytes(alice)).receipt().toJson(), home.clusterFile());

            assertThat(commit.outcome().reads().get(0).orElseThrow().text()).isEqualTo("100");
            assertThat(receipt.writes()).singleElement().matches(write -> write.isOfValue(bytes("7")));
            assertThat(receipt.version())
                    .isEqualTo(read.version())
                    .isEqualTo(commit.outcome().version());
            assertThat(List.of(before, receipt.time().orElseThrow(), read.time().orElseThrow(), Instant.now()))
                    .isSorted();
            assertThat(receipt.client())
                    .isEqualTo(read.client())
                    .hasValue(home.readClusterFile().clients().get(0).name());
        }
    }

    @Test
    void encryptedValuesAreComparedAcrossShardsWithHiddenKeys() {
        tally.succeed("data-key", "create", "--hide-keys", pathOf("data.key"));
        tally.succeed("commit", "--put", "a", "1", "--put", "b", "2", "--put", "c", "3", "--put", "d", "4");
        tally.assertFails(
                1,
                "does not hold: c",
                "commit",
                "--if-value",
                "a",
                "1",
                "--if-value",
                "c",
                "0",
                "--if-value",
                "d",
                "0",
                "--delete",
                "b");
        tally.succeed(
                "commit",
                "--if-value",
                "a",
                "1",
                "--if-value",
                "c",
                "3",
                "--if-value",
                "d",
                "4",
                "--put",
                "b",
                "5",
                "--receipt",
                pathOf("receipt"));
        assertThat(tally.succeed("get", "b")).isEqualTo("5\n");
    }
}
