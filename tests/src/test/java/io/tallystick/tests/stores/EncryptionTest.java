package io.tallystick.tests.stores;

import static io.tallystick.tests.support.TestCluster.bytes;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Entry;
import io.tallystick.client.Outcome;
import io.tallystick.client.Range;
import io.tallystick.client.Tallystick;
import io.tallystick.client.Transaction;
import io.tallystick.node.pages.StoreChoice;
import io.tallystick.owner.Secrets;
import io.tallystick.protocol.Limits;
import io.tallystick.tests.support.Directories;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.JavaProcess;
import io.tallystick.tests.support.Proxy;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import redis.clients.jedis.Jedis;

/** Data keys, through the command and the library. */
class EncryptionTest extends HomeFixture {
    private static final String MARKER = "marker-7f3a-that-no-host-may-see";

    @AutoClose
    private Stores stores;

    private Path keyFile;
    private String plain;

    private void start(StoreChoice.Kind kind, String... options) throws Exception {
        stores = new Stores(directory, kind).start();
        home = stores.home;
        tally = stores.tally;
        keyFile = directory.resolve("data.key");
        plain = pathOf("plain.conf");
        Files.copy(home.clientConfig(), Path.of(plain));
        tally.succeed(Stream.concat(Stream.of("data-key", "create", keyFile.toString()), Stream.of(options))
                .toArray(String[]::new));
    }

    @ParameterizedTest
    @EnumSource
    void markerReachesNoFileBackupOrFrame(StoreChoice.Kind kind) throws Exception {
        start(kind);
        String control = "control-9c1e-that-is-sent-in-the-clear";
        var frames = new ByteArrayOutputStream();
        try (var proxy =
                new Proxy(Secrets.readClientConfig(home).contact().addresses().get(0))) {
            proxy.record(frames::writeBytes);
            String address = "127.0.0.1:" + proxy.address().port();
            tally.succeed("put", "control", control, "--config", plain, "--address", address);
            try (Tallystick client = Tallystick.builder(home.clientConfig())
                    .address("127.0.0.1", proxy.address().port())
                    .open()) {
                client.put("a", MARKER);
                client.insert(bytes("b"), bytes(MARKER));
                var transaction = new Transaction()
                        .ifValue(bytes("a"), bytes(MARKER))
                        .get(bytes("b"))
                        .put(bytes("c"), bytes(MARKER));
                Outcome outcome = client.commit(transaction).value();
                assertThat(outcome.reads().get(0).orElseThrow().text()).isEqualTo(MARKER);
                assertThat(client.scan(Range.all(), 3).value().entries())
                        .extracting(Entry::text)
                        .containsExactly(MARKER, MARKER, MARKER);
            }
        }
        assertThat(frames.toString(ISO_8859_1)).contains(control).doesNotContain(MARKER);
        // Once with the log, and once with a checkpoint.
        for (int round = 0; round < 2; round++) {
            Path backup = directory.resolve("backup" + round);
            tally.succeed("backup", backup.toString());
            if (stores.redis != null) {
                try (Jedis redis = stores.redis.connect()) {
                    redis.save();
                }
            }
            assertThat(Files.readString(backup, ISO_8859_1)).contains(control);
            assertThat(everyFile()).doesNotContain(MARKER);
            stores.stop();
        }
        assertThat(stores.start().tally.succeed("get", "c")).isEqualTo(MARKER + "\n");
    }

    private String everyFile() throws IOException {
        var all = new StringBuilder();
        for (Path file : Directories.contents(directory).keySet()) {
            all.append(Files.readString(file, ISO_8859_1));
        }
        return all.toString();
    }

    @Test
    @Tag("long")
    void shortComparesOfLongValuesFitInASmallHeap() throws Exception {
        start(StoreChoice.Kind.CHRONICLE);
        try (Tallystick client = Tallystick.open(home.clientConfig())) {
            client.put(bytes("long"), new byte[1_000_000]);
        }
        String[] commit = ("commit --timeout 2m --put made 1" + " --if-value long x".repeat(100)).split(" ", -1);
        try (JavaProcess process = JavaProcess.tallyAsDeployed("64m", directory, home, commit)) {
            assertThat(process.awaitExit()).as(process.output()).isEqualTo(1);
            assertThat(process.output()).contains("--if-value does not hold: long");
        }
    }

    @Test
    void missingOrWrongKeyIsItsOwnErrorAndNoAlarm() throws Exception {
        start(StoreChoice.Kind.CHRONICLE);
        tally.succeed("put", "a", MARKER);
        tally.assertFails(2, "has no data key", "get", "a", "--config", plain);
        tally.assertFails(2, "has no data key", "scan", "--config", plain);
        Path other = directory.resolve("other.key");
        tally.succeed("data-key", "create", other.toString(), "--config", plain);
        tally.assertFails(2, "under a data key that", "get", "a", "--config", plain);
        Path kept = Files.move(keyFile, directory.resolve("kept.key"));
        tally.assertFails(2, "is missing", "get", "a");
        Files.copy(other, keyFile);
        tally.assertFails(2, "is not the data key", "get", "a");
        tally.assertFails(2, "data-key rotate", "data-key", "create", pathOf("third.key"));
        tally.succeed("data-key", "use", kept.toString());
        assertThat(tally.succeed("get", "a")).isEqualTo(MARKER + "\n");
    }

    @Test
    void oldValuesOutliveARotationUntilTheyAreEncryptedAgain() throws Exception {
        start(StoreChoice.Kind.CHRONICLE);
        tally.succeed("put", "before", "0", "--config", plain);
        stores.fill(1200, 0);
        try (Tallystick running = stores.client()) {
            tally.succeed("data-key", "rotate");
            assertThat(running.reencrypt(Range.prefix("before")).value()).isOne();
            tally.succeed("put", "after", "2");
            assertThat(running.get("after").value().orElseThrow().text()).isEqualTo("2");
        }
        stores.assertHolds(1200, 0);
        assertThat(tally.succeed("data-key", "reencrypt")).isEqualTo("1200\n");
        assertThat(tally.succeed("data-key", "reencrypt")).isEqualTo("0\n");
        Files.writeString(keyFile, Files.readString(keyFile).replaceFirst("(?m)^key .*\n", ""));
        stores.assertHolds(1200, 0);
        tally.assertFails(2, "has no data key", "get", "before", "--config", plain);
    }

    @Test
    void comparesOfValuesHoldUnderContention() throws Exception {
        start(StoreChoice.Kind.CHRONICLE);
        try (Tallystick client = stores.client()) {
            client.put(bytes("large"), new byte[Limits.VALUE_BYTES]);
            assertThat(client.get("large").value().orElseThrow().value()).hasSize(Limits.VALUE_BYTES);
            client.put("n", "0");
            var wrongValue = new Transaction()
                    .ifPresent(bytes("n"))
                    .ifValue(bytes("n"), bytes("1"))
                    .delete(bytes("n"));
            assertThat(client.commit(wrongValue).value().failedCompare()).hasValue(1);
            var absentKey = new Transaction().ifValue(bytes("absent"), bytes(""));
            assertThat(client.commit(absentKey).value().failedCompare()).hasValue(0);
            // Each writes the same value under a new version, which must fail no other's compare.
            var same = new Transaction().ifValue(bytes("n"), bytes("0")).put(bytes("n"), bytes("0"));
            assertThat(successesAtOnce(20, client, same)).isEqualTo(20);
            var once = new Transaction().ifValue(bytes("n"), bytes("0")).put(bytes("n"), bytes("1"));
            assertThat(successesAtOnce(20, client, once)).isOne();
        }
    }

    private static long successesAtOnce(int copies, Tallystick client, Transaction transaction) {
        var calls = Stream.generate(() -> client.commitAsync(transaction))
                .limit(copies)
                .toList();
        return calls.stream().filter(call -> call.join().value().succeeded()).count();
    }

    @Test
    void hiddenKeysKeepTheirTagsAndHaveNoRanges() throws Exception {
        start(StoreChoice.Kind.CHRONICLE, "--hide-keys");
        try (Tallystick client = stores.client()) {
            client.commit(new Transaction()
                    .put(bytes("{" + MARKER + "}a"), bytes("1"))
                    .put(bytes("b{" + MARKER + "}"), bytes("2")));
            Entry entry = client.get("{" + MARKER + "}a").value().orElseThrow();
            assertThat(entry.key()).isEqualTo(bytes("{" + MARKER + "}a"));
            assertThat(entry.text()).isEqualTo("1");
            assertThat(client.count(Range.all()).value()).isEqualTo(2);
        }
        tally.assertFails(2, "hides keys", "scan");
        tally.assertFails(2, "hides keys", "count", "--prefix", "b");
        tally.succeed("data-key", "rotate");
        assertThat(tally.succeed("data-key", "reencrypt")).isEqualTo("2\n");
        assertThat(tally.succeed("get", "b{" + MARKER + "}")).isEqualTo("2\n");
        assertThat(everyFile()).doesNotContain(MARKER);
    }
}
