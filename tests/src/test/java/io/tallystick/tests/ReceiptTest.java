package io.tallystick.tests;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.cli.Tally;
import io.tallystick.client.BadReceiptException;
import io.tallystick.client.Mode;
import io.tallystick.client.Receipt;
import io.tallystick.client.Receipts;
import io.tallystick.client.Tallystick;
import io.tallystick.node.Node;
import io.tallystick.node.home.Home;
import io.tallystick.owner.generation.GenerationArchive;
import io.tallystick.protocol.Limits;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.shard.DurableFiles;
import io.tallystick.tests.support.Commands;
import io.tallystick.tests.support.Directories;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.Nodes;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.RandomAccessFile;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.ToIntFunction;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Receipts from a real server, through the API and the commands. */
class ReceiptTest extends HomeFixture {
    @AutoClose
    private Node node;

    @BeforeEach
    void start() throws IOException {
        node = Nodes.start(home, 2);
    }

    @ParameterizedTest
    @EnumSource(Mode.class)
    void everyKindSaysWhatHappenedAndOutlivesTheServer(Mode mode) throws IOException {
        byte[] key = {(byte) 0xff, 0, '"'};
        var receipts = new ArrayList<Receipt>();
        try (Tallystick client = Nodes.client(home, mode)) {
            Receipts signed = client.receipts();
            receipts.add(signed.get(key).receipt());
            receipts.add(signed.replace(key, bytes("0")));
            receipts.add(signed.insert(key, bytes("1")).orElseThrow());
            assertThat(signed.insert(key, bytes("2"))).isEmpty();
            receipts.add(signed.put(key, new byte[0]));
            receipts.add(signed.replace(key, bytes("3")));
            Receipts.Read read = signed.get(key);
            assertThat(read.entry().orElseThrow().text()).isEqualTo("3");
            assertThat(read.receipt().version())
                    .isEqualTo(receipts.get(4).version())
                    .contains(read.entry().orElseThrow().version());
            receipts.add(read.receipt());
            receipts.add(signed.delete(key));
            receipts.add(signed.delete(key));
            assertThat(receipts).allMatch(receipt -> receipt.shard() == client.shardOf(key));
        }
        node.close();
        assertThat(receipts)
                .extracting(receipt -> receipt.kind().name())
                .containsExactly("ABSENCE", "ABSENCE", "WRITE", "WRITE", "WRITE", "READ", "DELETE", "ABSENCE");
        assertThat(receipts)
                .extracting(receipt -> receipt.isOfValue(bytes("3")))
                .containsExactly(false, false, false, false, true, true, false, false);
        for (Receipt receipt : receipts) {
            Receipt checked = Receipt.check(receipt.toJson(), home.clusterFile());
            assertThat(checked.toJson()).isEqualTo(receipt.toJson());
            assertThat(checked.key().orElseThrow()).isEqualTo(key);
            assertThat(checked.isOfSameGeneration()).isTrue();
        }
    }

    @Test
    void callsWithReceiptsKeepTheirPlaceAmongOthers() throws IOException {
        byte[] key = bytes("k".repeat(Limits.KEY_BYTES));
        try (Tallystick client = Nodes.client(home, Mode.DEFERRED)) {
            var reads = new ArrayList<CompletableFuture<Receipts.Read>>();
            for (int i = 0; i < 1000; i++) {
                var unused = client.putAsync(key, bytes("v" + i));
                reads.add(client.receipts().getAsync(key));
            }
            for (int i = 0; i < reads.size(); i++) {
                assertThat(reads.get(i).join().receipt().isOfValue(bytes("v" + i)))
                        .isTrue();
            }
        }
    }

    @Test
    void mismatchIsStillAFailureWhenNobodyReadsTheOutput() throws IOException {
        String file = pathOf("receipt.json");
        tally.succeed("put", "alice", "100", "--receipt", file);
        Pipe pipe = Pipe.open();
        pipe.source().close();
        try (OutputStream out = Channels.newOutputStream(pipe.sink())) {
            var err = new PrintStream(OutputStream.nullOutputStream());
            String cluster = "--cluster=" + home.clusterFile();
            ToIntFunction<String> check = value -> Tally.run(
                    InputStream.nullInputStream(), out, err, "receipt", "check", file, cluster, "--value=" + value);
            assertThat(check.applyAsInt("100")).isZero();
            assertThat(check.applyAsInt("101")).isOne();
        }
    }

    @Test
    void auditorNeedsOnlyTheClusterFile() throws Exception {
        String file = pathOf("receipt.json");
        tally.succeed("put", "alice\n\u202e", "100");
        assertThat(tally.succeed("get", "alice\n\u202e", "--receipt", file)).isEqualTo("100\n");
        node.close();
        node = Nodes.start(home, 2);
        String cluster = pathOf("public.conf");
        Files.copy(home.clusterFile(), Path.of(cluster));
        var auditor = commandsIn("nowhere");
        String hash = Bytes.hex(MessageDigest.getInstance("SHA-256").digest(bytes("100")));
        assertThat(auditor.succeed("receipt", "check", file, "--cluster", cluster, "--value", "100"))
                .startsWith("valid read\n")
                .contains("key\talice\\n", hash);
        Commands.Ran otherValue = auditor.run("receipt", "check", file, "--cluster", cluster, "--value", "101");
        assertThat(otherValue.code()).isEqualTo(1);
        auditor.succeed("receipt", "check", file, "--cluster", cluster, "--key", "alice\n\u202e", "--value", "100");
        assertThat(auditor.run("receipt", "check", file, "--cluster", cluster, "--key", "alice", "--value", "100"))
                .matches(ran -> ran.code() == 1 && ran.err().contains("not for that key"));
        auditor.assertFails(2, "--cluster", "receipt", "check", file);
        auditor.assertFails(2, "not a valid cluster.conf", "receipt", "check", file, "--cluster", file);
        assertThat(Files.readString(Path.of(file))).contains("\"key\": \"alice\\n\\u202E\"");

        tally.assertExits(1, "get", "bob", "--receipt", file);
        assertThat(tally.succeed("receipt", "check", file)).startsWith("valid absence\n");
        tally.assertFails(2, "cannot write a receipt", "put", "bob", "1", "--receipt", pathOf("no/such"));
        tally.assertExits(1, "get", "bob");
    }

    @Test
    void anyChangeToWhatItSaysIsRefused() throws IOException {
        Path file = directory.resolve("receipt.json");
        tally.succeed("put", "alice", "100", "--receipt", file.toString());
        String json = Files.readString(file);
        for (int at = 0; at < json.length(); at++) {
            String changed = json.substring(0, at) + (json.charAt(at) == '0' ? '1' : '0') + json.substring(at + 1);
            assertThatThrownBy(() -> Receipt.check(changed, home.clusterFile()), changed)
                    .isInstanceOfAny(BadReceiptException.class, IOException.class);
        }
        for (String changed : List.of(
                "",
                json + json,
                json + " ".repeat(100_000) + "{}",
                json.replace("\"key\": \"alice", "\"key_base64\": \"!"),
                json.replace("\"position\": \"1.", "\"position\": \"99999999999."),
                json.replace("\"write\"", "\"read\""),
                json.replace("{", "{\"value\": \"999\","),
                json.replace("{", "{\"key\": \"bob\","),
                json.replace("{", "{\"key_base64\": \"YWxpY2U=\",").replace("\"alice\"", "\"bob\""),
                json.replaceAll("\"shard\": .", "\"shard\": 2"),
                json.replaceAll("\"shard\": .", "\"shard\": -1"))) {
            Files.writeString(file, changed);
            tally.assertFails(3, "the receipt is not valid", "receipt", "check", file.toString());
        }
        Files.writeString(file, json);
        try (var padded = new RandomAccessFile(file.toFile(), "rw")) {
            padded.setLength(1L << 30);
        }
        tally.assertFails(2, "too large", "receipt", "check", file.toString());
        Files.writeString(file, json.replace("\"format_version\": 2", "\"format_version\": 3"));
        tally.assertFails(2, "tallystick-receipt", "receipt", "check", file.toString());
        Files.writeString(file, "\ufeff" + json.replace("\n", "\r\n").replace("  ", "\t"));
        tally.succeed("receipt", "check", file.toString());

        foreignStore(2).assertFails(3, "another cluster", "receipt", "check", file.toString());
    }

    @Test
    void rollbackLeavesASignedAlarmAndRecoveryMarksOlderReceipts() throws IOException {
        String file = pathOf("receipt.json");
        node.close();
        Directories.copy(home.data(), directory.resolve("old"));
        node = Nodes.start(home, 2);
        tally.succeed("put", "alice", "100", "--receipt", file);
        node.close();
        DurableFiles.deleteTree(home.data());
        Directories.copy(directory.resolve("old"), home.data());

        tally.assertFails(3, "signed alarm is in", "serve", "--port", "0");
        Path alarm = tally.assertSavedAlarm(home, "ROLLBACK");
        for (String changed : List.of(
                Files.readString(alarm).replace("ROLLBACK", "OTHER"),
                Files.readString(alarm).replaceAll("\"cluster\": \"[0-9a-f]+", "\"cluster\": \"" + "0".repeat(32)))) {
            assertThatThrownBy(() -> Receipt.check(changed, home.clusterFile()))
                    .isInstanceOf(BadReceiptException.class);
        }

        tally.succeed("recover");
        tally.assertFails(4, "another generation", "receipt", "check", file, "--cluster=" + home.clusterFile());
        assertIsOfAnotherGeneration(tally, file, 1, "100");
    }

    @Test
    void receiptOfEachGenerationIsCheckedWithItsOwnClusterFile() throws IOException {
        String first = receiptFor("1");
        String backup = pathOf("backup");
        tally.succeed("backup", backup);
        node.close();
        Commands twin = commandsIn("twin");
        Directories.copy(home.root(), twin.home().root());
        twin.succeed("restore", backup);
        String twins = pathOf("twin.json");
        try (Node other = Nodes.start(twin.home(), 2)) {
            twin.succeed("put", "alice", "twin", "--receipt", twins);
        }
        tally.succeed("restore", backup);
        node = Nodes.start(home, 2);
        String second = receiptFor("2");
        assertThat(tally.succeed("receipt", "check", second)).doesNotContain("other_generation");
        node.close();

        // The twin's generation has the same number as this home's.
        tally.assertFails(4, "lacks the cluster file of generation 2", "receipt", "check", twins);
        Directories.copy(twin.home().owner(), home.owner());
        tally.succeed("restore", backup);
        assertIsOfAnotherGeneration(tally, first, 1, "1");
        assertIsOfAnotherGeneration(tally, second, 2, "2");
        assertIsOfAnotherGeneration(tally, twins, 2, "twin");

        var elsewhere = commandsIn("elsewhere");
        Files.createDirectory(elsewhere.home().root());
        Directories.copy(home.owner(), elsewhere.home().owner());
        elsewhere.succeed("restore", backup, "--hosts", "127.0.0.1");
        assertIsOfAnotherGeneration(elsewhere, second, 2, "2");
        assertIsOfAnotherGeneration(elsewhere, twins, 2, "twin");
    }

    @Test
    void keptFileThatIsDamagedOrForeignIsNamedAndHidesNoOther() throws IOException {
        String receipt = receiptFor("1");
        String backup = pathOf("backup");
        tally.succeed("backup", backup);
        node.close();
        tally.succeed("restore", backup);
        Path kept = GenerationArchive.files(home).get(0);
        Home stranger = foreignStore(2).home();
        Path saved = Files.move(kept, directory.resolve("saved"));
        for (String text : List.of(Files.readString(stranger.clusterFile()), "")) {
            Files.writeString(kept, text);
            tally.assertFails(4, kept + " is damaged, or another cluster's", "receipt", "check", receipt);
        }
        Files.move(saved, home.generations().resolve("1-from-the-owner.conf"));
        Files.writeString(home.generations().resolve("0.conf"), "");
        assertIsOfAnotherGeneration(tally, receipt, 1, "1");
    }

    private String receiptFor(String value) {
        String file = pathOf(value + ".json");
        tally.succeed("put", "alice", value, "--receipt", file);
        return file;
    }

    private static void assertIsOfAnotherGeneration(Commands checker, String receipt, int generation, String value) {
        Commands.Ran ran = checker.run("receipt", "check", receipt, "--value", value);
        assertThat(ran.code()).as(ran.err()).isZero();
        assertThat(ran.out()).startsWith("valid write\n").contains("other_generation\t" + generation + "-");
        assertThat(ran.err()).contains("may have dropped what it says");
        assertThat(checker.run("receipt", "check", receipt, "--value", "other").code())
                .isOne();
    }
}
