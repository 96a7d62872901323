package io.tallystick.tests.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.node.home.Home;
import io.tallystick.owner.cluster.Host;
import io.tallystick.tests.support.Directories;
import io.tallystick.tests.support.JavaProcess;
import io.tallystick.tests.support.Placements;
import io.tallystick.tests.support.Prerequisites;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the release stored on a single server opens whole, and its client works with this server. */
@Tag("long")
class SingleUpgradeTest extends UpgradeCase {
    private static final String TABLE = """
            CREATE TABLE sale (id INT PRIMARY KEY, item VARCHAR(20), price DECIMAL(8, 2), sold DATE);
            CREATE INDEX by_item ON sale (item);
            INSERT INTO sale VALUES (1, 'tea', 2.50, DATE '2026-04-03'), (2, 'crème', 0.49, NULL)""";

    @ParameterizedTest
    @CsvSource({"chronicle, true, false", "chronicle, false, true", "rocksdb, true, true", "rocksdb, false, false"})
    void homeOpensWholeAndGoesOn(String store, boolean killed, boolean encrypted) throws Exception {
        JavaProcess server = released.serve(home, "--port=0", "--shards=2", "--store=" + store);
        if (encrypted) {
            released.run(0, home, "data-key", "create", file("data.key"));
            released.run(0, home, "sql", "-e", TABLE);
        }
        customer.trade();
        if (killed) {
            // Stopping takes a checkpoint, so the next trade is only in the log.
            assertThat(server.terminate()).isZero();
            server = released.serve(home, "--port=0");
            customer.trade();
        }
        end(server, killed);

        server = upgraded.serve(home, "--port=0");
        customer.assertWhole(home);
        customer.trade();
        customer.tradeWithUpgradedClient();
        end(server, killed);
        released.assertRefuses(2, NEWER, home, "serve", "--port=0");
        released.assertRefuses(2, NEWER, home, "recover");

        upgraded.serve(home, "--port=0");
        customer.assertWhole(home);
        tally.succeed("verify", "--full");
        if (encrypted) {
            tally.succeed("sql", "-e", "INSERT INTO sale VALUES (3, 'tea', 1, NULL)");
            assertThat(tally.succeed("sql", "--format=csv", "-e", "SELECT * FROM sale WHERE item >= 'c' ORDER BY id"))
                    .isEqualTo("id,item,price,sold\n1,tea,2.50,2026-04-03\n2,crème,0.49,\n3,tea,1.00,\n");
        }
    }

    /** Each start is killed one step further into the conversion, and must find all that it needs to get that far. */
    @ParameterizedTest
    @ValueSource(strings = {"chronicle", "rocksdb"})
    void conversionOfThePagesSurvivesAKillAtEachStep(String store) throws Exception {
        Prerequisites.program("strace");
        JavaProcess server = released.serve(home, "--port=0", "--store=" + store);
        customer.trade();
        assertThat(server.terminate()).isZero();
        Path shard = home.data().resolve("shard-0");
        Path old = filesIn(shard, "checkpoint-").get(0);
        List<Path> oldPages = filesIn(shard, "pages-");
        Path draft = shard.resolve("checkpoint.new");

        serveUntilKilledAt("openat", 3, old);
        serveUntilKilledAt("openat", 1, draft);
        serveUntilKilledAt("write,writev,pwrite64", 1, draft);
        serveUntilKilledAt("fsync,fdatasync", 1, draft);
        serveUntilKilledAt("?rename,renameat,renameat2", 1, draft);
        assertThat(filesIn(shard, "checkpoint-")).containsExactly(old);
        serveUntilKilledAt("?unlink,unlinkat", 1, old);
        assertThat(filesIn(shard, "checkpoint-")).hasSize(2);

        server = upgraded.serve(home, "--port=0");
        customer.assertWhole(home);
        tally.succeed("verify", "--full");
        customer.trade();
        assertThat(server.terminate()).isZero();
        assertThat(old).doesNotExist();
        assertThat(oldPages).noneMatch(Files::exists);
    }

    private void serveUntilKilledAt(String calls, int ordinal, Path file) throws Exception {
        String options = "-f -o /dev/null -e trace=%1$s -e inject=%1$s:signal=KILL:when=%2$d -P";
        var strace = new ArrayList<>(List.of(("strace " + options.formatted(calls, ordinal)).split(" ", -1)));
        strace.add(file.toString());
        JavaProcess server = upgraded.javaUnder(
                strace, "io.tallystick.cli.Tally", "--home", home.root().toString(), "serve", "--port=0");
        assertThat(server.awaitExit()).as("%s: %s", calls, server.output()).isEqualTo(137);
        assertThat(server.output()).contains("is converting its pages");
    }

    private static List<Path> filesIn(Path directory, String prefix) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.filter(file -> file.getFileName().toString().startsWith(prefix))
                    .toList();
        }
    }

    private static void end(JavaProcess server, boolean killed) throws InterruptedException {
        if (killed) {
            server.close();
        } else {
            assertThat(server.terminate()).isZero();
        }
    }

    @Test
    void restoredGenerationAndBackupAndReceiptOpen() throws Exception {
        JavaProcess server = released.serve(home, "--port=0", "--shards=2");
        customer.trade();
        released.run(0, home, "backup", file("first"));
        server.close();
        released.run(0, home, "restore", file("first"));
        server = released.serve(home, "--port=0");
        released.run(0, home, "put", "alice", "100", "--receipt", file("receipt"));
        String checked = released.run(0, home, "receipt", "check", file("receipt"));
        customer.trade();
        released.run(0, home, "backup", file("second"));
        server.close();
        var elsewhere = new Home(Files.createDirectory(directory.resolve("elsewhere")));
        Directories.copy(home.owner(), elsewhere.owner());

        server = upgraded.serve(home, "--port=0");
        customer.assertWhole(home);
        assertThat(tally.succeed("receipt", "check", file("receipt"))).isEqualTo(checked);
        tally.succeed("put", "alice", "200", "--receipt", file("later receipt"));
        released.assertRefuses(2, NEWER, home, "receipt", "check", file("later receipt"));
        released.run(0, home, "get", "alice", "--receipt", file("earlier kind"));
        tally.succeed("receipt", "check", file("earlier kind"), "--value=200");
        tally.succeed("backup", file("third"));
        server.close();
        released.assertRefuses(2, NEWER, home, "backup", "--check", file("third"));
        released.assertRefuses(2, NEWER, home, "restore", file("third"));

        // The way back, which the manual gives.
        released.run(0, elsewhere, "restore", file("second"));
        server = released.serve(elsewhere, "--port=0");
        assertThat(released.run(0, elsewhere, "get", "alice")).isEqualTo("100\n");
        server.close();

        // This one's log has records of both releases.
        tally.succeed("restore", file("third"));
        server = upgraded.serve(home, "--port=0");
        assertThat(tally.succeed("get", "alice")).isEqualTo("200\n");
        server.close();
        tally.succeed("restore", file("second"));
        upgraded.serve(home, "--port=0");
        customer.assertWhole(home);
        customer.trade();
        assertThat(tally.succeed("receipt", "check", file("receipt"))).startsWith(checked + "other_generation\t2-");
    }

    @Test
    void provisionalWriteOfARunningClientBecomesFinalAcrossTheUpgrade() throws Exception {
        String port = "--port=" + Host.local(1).get(0).client().port();
        JavaProcess server = released.serve(home, port, "--verify-within=10m");
        Path signal = directory.resolve("upgraded");
        try (JavaProcess shop = customer.writeAndWaitFor(signal)) {
            server.close();
            upgraded.serve(home, port);
            Files.createFile(signal);
            assertThat(shop.awaitExit()).as(shop.output()).isZero();
            assertThat(shop.output()).contains("verified, final: true, kept");
        }
    }

    @Test
    void serverAndTrustedProcessOfDifferentReleasesRefuseEachOther() throws Exception {
        JavaProcess server = released.serve(home, "--port=0", "--placement=process");
        customer.trade();
        assertThat(server.terminate()).isZero();
        String remedy = "upgrade the server and the verifier together";
        try (JavaProcess verifier = verifierOf(released)) {
            upgraded.assertRefuses(4, remedy, home, "serve", "--port=0", flagFor(verifier));
        }
        JavaProcess verifier = verifierOf(upgraded);
        released.assertRefuses(4, remedy, home, "serve", "--port=0", flagFor(verifier));
        upgraded.serve(home, "--port=0", flagFor(verifier));
        customer.assertWhole(home);
        customer.trade();
    }

    private JavaProcess verifierOf(Release release) throws Exception {
        return release.java(
                        "io.tallystick.enclave.process.Main",
                        "--trust",
                        home.trust().toString(),
                        "--listen",
                        "127.0.0.1:0")
                .awaitOutput("ready on");
    }

    private static String flagFor(JavaProcess verifier) throws Exception {
        return "--verifier=" + Placements.addressIn(verifier.output());
    }
}
