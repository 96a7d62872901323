package io.tallystick.tests;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.client.Mode;
import io.tallystick.client.Tallystick;
import io.tallystick.client.Transaction;
import io.tallystick.node.Node;
import io.tallystick.node.home.Home;
import io.tallystick.node.pages.StoreOptions;
import io.tallystick.owner.backup.BackupCheck;
import io.tallystick.owner.backup.BadBackupException;
import io.tallystick.owner.generation.Renewal;
import io.tallystick.owner.generation.Restore;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.recovery.backup.Progress;
import io.tallystick.tests.support.BlockFiles;
import io.tallystick.tests.support.Commands;
import io.tallystick.tests.support.Directories;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.Nodes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code tally backup} and {@code tally restore}, on real homes of two shards. */
class BackupTest extends HomeFixture {
    private Path backup;

    /** Leaves a backup with a checkpoint and a log after it, of a store that has since moved on. */
    @BeforeEach
    void backUpAndGoOn() throws IOException {
        backup = directory.resolve("store.backup");
        try (Node node = Nodes.start(home, 2)) {
            tally.succeed("put", "bar", "checkpointed");
        }
        try (Node node = Nodes.start(home, 2)) {
            tally.succeed("put", "foo", "logged");
            tally.succeed("put", "bar2{bar}", "logged");
            assertThat(tally.succeed("backup", backup.toString())).contains("a good backup of 2 shard(s)");
            tally.succeed("put", "foo", "later");
        }
    }

    @Test
    void restoreTakesTheHomeBackAndItsOwnClientAcceptsThat() throws IOException {
        Directories.copy(home.data(), directory.resolve("old"));
        Files.copy(home.clientConfig(), directory.resolve("other.conf"));
        Files.copy(home.root().resolve("client.state"), directory.resolve("other.state"));
        String shortened = "shard 1: goes on from record 1.2.3; history was final up to record 1.2.4";
        assertThat(tally.succeed("restore", backup.toString()))
                .contains("shard 0: complete", shortened, "generation 2");
        try (Node node = Nodes.start(home, 2)) {
            assertHoldsTheBackup(tally);
            tally.succeed("put", "new", "1");
            assertThat(tally.succeed("scan", "--prefix", "new", "--json")).contains("\"version\":\"2.");

            String[] other = {"get", "foo", "--config", pathOf("other.conf"), "--address", addressOf(node)};
            tally.assertFails(3, "the owner has begun generation 2", other);
            tally.succeed("client", "update", pathOf("other.conf"));
            assertThat(tally.succeed(other)).isEqualTo("logged\n");
        }
        Directories.copy(directory.resolve("old"), home.data());
        tally.assertFails(3, "the data is from generation 1", "serve", "--port", "0");
    }

    @Test
    void ownersFilesAreAllThatANewMachineNeeds() throws IOException {
        var fresh = new Commands(new Home(Files.createDirectory(directory.resolve("fresh"))));
        fresh.assertFails(2, "copy the owner's files", "restore", backup.toString());
        Directories.copy(home.owner(), fresh.home().owner());
        assertThat(fresh.succeed("backup", "--check", backup.toString())).contains("a good backup");
        fresh.succeed("restore", backup.toString());
        int generation = fresh.home().readClusterFile().topology().generation();
        assertThat(generation)
                .as("a number that the lost machine cannot have reached")
                .isGreaterThan(100_000);
        try (Node node = Nodes.start(fresh.home(), 2)) {
            assertHoldsTheBackup(fresh);
            fresh.succeed("client", "add", "clerk", "--read", "", "--out", pathOf("clerk.conf"));
            fresh.succeed("backup", backup.toString(), "--force");
        }
        assertThat(fresh.succeed("restore", backup.toString())).contains("generation " + (generation + 1));
    }

    @Test
    void restoreDoesNotUndoARevocation() throws IOException {
        String clerk = pathOf("clerk.conf");
        try (Node node = Nodes.start(home, 2)) {
            tally.succeed("client", "add", "clerk", "--read", "", "--out", clerk);
            tally.succeed("backup", backup.toString(), "--force");
            tally.succeed("client", "revoke", "clerk");
        }
        Files.delete(home.clusterFile());
        tally.succeed("restore", backup.toString());
        try (Node node = Nodes.start(home, 2)) {
            tally.assertFails(2, "revoked", "get", "foo", "--config", clerk, "--address", addressOf(node));
        }
    }

    @Test
    @Tag("long")
    @Tag("parallel")
    void anyOneByteChangedIsRefused() throws IOException {
        byte[] whole = Files.readAllBytes(backup);
        for (int at = 0; at < whole.length; at++) {
            byte[] changed = whole.clone();
            changed[at] ^= 1;
            assertRefused(changed);
        }
        for (byte[] changed : BlockFiles.withEachByteChanged(whole).toList()) {
            assertRefused(changed);
        }
    }

    @Test
    void blockLeftOutRepeatedOrCutOffIsRefused() throws IOException {
        byte[] whole = Files.readAllBytes(backup);
        List<byte[]> blocks = BlockFiles.split(whole);
        for (int at = 0; at < blocks.size(); at++) {
            var without = new ArrayList<>(blocks);
            without.remove(at);
            assertRefused(BlockFiles.join(whole, without));
            var twice = new ArrayList<>(blocks);
            twice.add(at, blocks.get(at));
            assertRefused(BlockFiles.join(whole, twice));
            assertRefused(BlockFiles.join(whole, blocks.subList(0, at)));
        }
    }

    @Test
    void manifestOfANewerBackupOnOlderDataIsRefused() throws IOException {
        byte[] older = Files.readAllBytes(backup);
        tally.succeed("backup", backup.toString(), "--force");
        List<byte[]> mixed = BlockFiles.split(older);
        mixed.set(0, BlockFiles.split(Files.readAllBytes(backup)).get(0));
        assertRefused(BlockFiles.join(older, mixed));
    }

    @Test
    void backupOfACopyOfTheHomeUnderThisOnesManifestIsRefused() throws IOException {
        var copy = commandsIn("copy");
        Directories.copy(home.root(), copy.home().root());
        var files = new ArrayList<byte[]>();
        for (Commands each : List.of(tally, copy)) {
            try (Node node = Nodes.start(each.home(), 2)) {
                each.succeed("put", "foo", each.home().root().toString());
                each.succeed("backup", backup.toString(), "--force");
                files.add(Files.readAllBytes(backup));
            }
        }
        List<byte[]> mixed = BlockFiles.split(files.get(1));
        mixed.set(0, BlockFiles.split(files.get(0)).get(0));
        assertRefused(BlockFiles.join(files.get(0), mixed));
    }

    @Test
    void clientTakesOnlyANewerFileOfItsOwnCluster() throws IOException {
        Files.copy(home.clusterFile(), directory.resolve("old.conf"));
        tally.succeed("restore", backup.toString());
        tally.assertFails(
                2, "older than", "client", "update", home.clientConfig().toString(), "--cluster", pathOf("old.conf"));

        String foreign = foreignStore(2).home().clientConfig().toString();
        tally.assertFails(2, "another cluster's", "client", "update", foreign);
    }

    /** The second shard's checkpoint has nowhere to go, as on a disk that has just filled. */
    @Test
    void generationWhoseCheckpointFailedIsNotCommitted() throws IOException {
        Map<Path, String> before = Directories.contents(home.data());
        Path staged = home.data().resolve("next/shard-1");
        var obstacle = new Progress() {
            @Override
            public void begin(String task, long totalBytes) {}

            @Override
            public void advance(long bytes) {
                if (Files.exists(staged)) {
                    staged.resolve("checkpoint.new/full").toFile().mkdirs();
                }
            }
        };
        assertThatThrownBy(() -> new Restore(home, backup, StoreOptions.defaults(), Renewal.NONE, obstacle, null)
                        .asSingleServer())
                .hasMessageContaining("could not write its checkpoint");
        assertThat(Directories.contents(home.data())).isEqualTo(before);
        assertThat(home.readClusterFile().topology().generation()).isEqualTo(1);
    }

    @Test
    void badBackupLeavesTheHomeAsItWas() throws IOException {
        foreignStore(2).succeed("backup", pathOf("foreign"));
        byte[] whole = Files.readAllBytes(backup);
        Files.write(backup, Arrays.copyOf(whole, whole.length - 1));
        Files.createFile(home.owner().resolve("lock"));
        Map<Path, String> before = Directories.contents(home.root());

        tally.assertFails(3, "cut short", "restore", backup.toString());
        tally.assertFails(3, "another cluster's", "restore", pathOf("foreign"));
        tally.assertFails(
                3, "does not start as", "backup", "--check", home.clusterFile().toString());
        assertThat(Directories.contents(home.root())).isEqualTo(before);
    }

    /** The file is good when it is checked, and then loses a record. */
    @Test
    void backupThatChangesAfterItsCheckIsRefused() throws IOException {
        byte[] whole = Files.readAllBytes(backup);
        List<byte[]> blocks = BlockFiles.split(whole);
        blocks.remove(blocks.size() - 2);
        Map<Path, String> before = Directories.contents(home.data());
        var swapper = new Progress() {
            @Override
            public void begin(String task, long totalBytes) {
                try {
                    Files.write(backup, task.equals("restoring") ? BlockFiles.join(whole, blocks) : whole);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }

            @Override
            public void advance(long bytes) {}
        };
        assertThatThrownBy(() -> new Restore(home, backup, StoreOptions.defaults(), Renewal.NONE, swapper, null)
                        .asSingleServer())
                .isInstanceOf(BadBackupException.class)
                .hasMessageContaining("changed while");
        assertThat(Directories.contents(home.data())).isEqualTo(before);
    }

    @Test
    void oldDataDirectoryGivesNoBackup() throws IOException {
        Directories.copy(home.data(), directory.resolve("old"));
        try (Node node = Nodes.start(home, 2)) {
            tally.succeed("put", "foo", "latest");
        }
        Directories.copy(directory.resolve("old"), home.data());
        byte[] good = Files.readAllBytes(backup);
        tally.assertFails(3, "damaged or old", "backup", backup.toString(), "--force");
        assertThat(backup).hasBinaryContent(good);
        assertThat(directory).isDirectoryNotContaining("glob:**.partial");
    }

    @Test
    void mistakesGetTheirCauseAndRemedy() throws IOException {
        tally.assertFails(2, "--force", "backup", backup.toString());
        tally.assertFails(2, "no directory", "backup", pathOf("no/such"));
        tally.assertFails(2, "not a plain file", "backup", directory.toString());
        tally.assertFails(2, "no such file", "restore", pathOf("absent"));
        tally.assertFails(2, "is a directory", "restore", directory.toString());
        try (Node node = Nodes.start(home, 2)) {
            tally.assertFails(2, "already running", "restore", backup.toString());
        }

        Commands other = foreignStore(2);
        Directories.copy(home.owner(), other.home().owner());
        other.assertFails(2, "another cluster", "restore", backup.toString());

        Files.delete(home.ownerKeyFile());
        tally.assertFails(2, "owner/key is missing", "restore", backup.toString());
    }

    @Test
    void newerFormatIsRefusedByName() throws IOException {
        var header = new Buffer().raw(bytes("TALLYBAK")).i32(3);
        var crc = new CRC32C();
        crc.update(header.toArray());
        Files.write(backup, header.i32((int) crc.getValue()).toArray());
        tally.assertFails(2, "backup format 3 is newer", "restore", backup.toString());
    }

    /** Puts the home back to each point at which a crash could have left the swap of its files. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6})
    void interruptedRestoreIsFinishedByTheNextStart(int stepsDone) throws IOException {
        Path old = directory.resolve("old");
        Directories.copy(home.root(), old);
        tally.succeed("restore", backup.toString());
        Files.createDirectory(home.data().resolve("next"));
        var steps = List.of(
                "data/before-generation-2/shard-0 data/shard-0",
                "data/shard-0 data/next/shard-0",
                "data/before-generation-2/shard-1 data/shard-1",
                "data/shard-1 data/next/shard-1",
                "trust/counter trust/counter.next",
                "client.conf client.conf.next",
                "cluster.conf cluster.conf.next");
        for (int step = steps.size() - 1; step >= stepsDone; step--) {
            String[] names = steps.get(step).split(" ", -1);
            Files.move(home.root().resolve(names[0]), home.root().resolve(names[1]));
            if (names[1].endsWith(".next")) {
                Files.copy(old.resolve(names[0]), home.root().resolve(names[0]));
            }
        }
        tally.assertFails(4, "has not finished", "backup", backup.toString(), "--force");
        try (Node node = Nodes.start(home, 2)) {
            assertHoldsTheBackup(tally);
        }
    }

    @Test
    void eachBackupTakenAmongWritesAndCheckpointsHoldsAllThatWasFinal() throws Exception {
        var written = new AtomicInteger();
        var running = new AtomicBoolean(true);
        int finalBeforeTheLast = 0;
        try (Node node = serveCheckpointingAfter(2000);
                Tallystick client = Nodes.client(home, Mode.ONLINE)) {
            var writer = CompletableFuture.runAsync(() -> {
                while (running.get()) {
                    byte[] next = bytes(Integer.toString(written.get() + 1));
                    client.commit(new Transaction().put(bytes("{n}1"), next).put(bytes("{n}2"), next));
                    written.incrementAndGet();
                }
            });
            try {
                while (finalBeforeTheLast < 500 && !writer.isDone()) {
                    finalBeforeTheLast = written.get();
                    tally.succeed("backup", backup.toString(), "--force");
                }
            } finally {
                running.set(false);
            }
            writer.get();
        }
        tally.succeed("restore", backup.toString());
        try (Node node = Nodes.start(home, 2)) {
            String restored = tally.succeed("get", "{n}1");
            assertThat(Integer.parseInt(restored.strip())).isBetween(finalBeforeTheLast, written.get());
            assertThat(tally.succeed("get", "{n}2")).isEqualTo(restored);
        }
    }

    private static void assertHoldsTheBackup(Commands in) {
        assertThat(in.succeed("scan")).isEqualTo("bar\tcheckpointed\nbar2{bar}\tlogged\nfoo\tlogged\n");
    }

    private void assertRefused(byte[] contents) throws IOException {
        Path changed = Files.write(directory.resolve("changed"), contents);
        assertThatThrownBy(() -> BackupCheck.run(home, changed, Progress.NONE)).isInstanceOf(BadBackupException.class);
    }
}
