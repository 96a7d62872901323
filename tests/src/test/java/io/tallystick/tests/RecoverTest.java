package io.tallystick.tests;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.node.Node;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.crypto.Sha256;
import io.tallystick.protocol.request.Op;
import io.tallystick.protocol.verifier.RecordHeader;
import io.tallystick.tests.support.BlockFiles;
import io.tallystick.tests.support.Commands;
import io.tallystick.tests.support.Directories;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.Nodes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code tally recover}, on a stopped home of two shards. The keys tagged {bar} are on shard 0, and foo on shard 1. */
class RecoverTest extends HomeFixture {
    /** Leaves what a kill would: a checkpoint of {bar}a and foo, and a log of {bar}b to {bar}d. All of it is final. */
    @BeforeEach
    void storeAndKill() throws IOException {
        var running = commandsIn("running");
        try (Node node = Nodes.start(running.home(), 2)) {
            running.succeed("put", "{bar}a", "1");
            running.succeed("put", "foo", "1");
        }
        try (Node node = Nodes.start(running.home(), 2)) {
            List.of("b", "c", "d").forEach(key -> running.succeed("put", "{bar}" + key, "1"));
            Directories.copy(running.home().root(), home.root());
        }
    }

    @Test
    void wholeHomeIsCompleteAndKeepsItsGeneration() throws IOException {
        assertThat(tally.succeed("recover")).isEqualTo("shard 0: complete\nshard 1: complete\n");
        assertThat(home.readClusterFile().topology().generation()).isEqualTo(1);
    }

    @Test
    void voidsOnlyWhatWasNeverFinalAndKeepsTheEvidence() throws IOException {
        byte[] forged = new Buffer()
                .u16(1)
                .raw(new byte[RecordHeader.BYTES - 2])
                .i32(0)
                .sized(Op.PUT.request(bytes("{bar}a"), bytes("forged")))
                .toArray();
        byte[] log = Files.readAllBytes(file("log-"));
        List<byte[]> records = BlockFiles.split(log);
        records.add(forged);
        Files.write(file("log-"), BlockFiles.join(log, records));
        Directories.delete(home.owner());

        tally.assertFails(3, "tally recover", "serve", "--port", "0");
        assertThat(tally.succeed("recover"))
                .contains("shard 0: every final write is kept", "\nlost\tput\t{bar}a\n", "shard 1: complete");
        assertThat(Directories.contents(home.shard(0)).keySet())
                .anyMatch(file -> file.toString().contains("evidence"));
        assertKeys("foo {bar}a {bar}b {bar}c {bar}d");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void damagedFinalRecordTakesANewGenerationAndTheLostWritesAreListed(boolean checksumMended) throws IOException {
        byte[] log = Files.readAllBytes(file("log-"));
        List<byte[]> records = BlockFiles.split(log);
        records.get(2)[RecordHeader.BYTES - 1] ^= 1;
        byte[] changed = BlockFiles.join(log, records);
        if (!checksumMended) {
            System.arraycopy(log, Arrays.mismatch(log, changed), changed, Arrays.mismatch(log, changed), Integer.BYTES);
        }
        Files.write(file("log-"), changed);

        assertRefusesShard0("recover", "--keep-generation");
        assertThat(tally.succeed("recover"))
                .isEqualTo(
                        "shard 0: goes on from record 1.2.4; history was final up to record 1.2.6, so any writes between are lost"
                                + (checksumMended ? "\nlost\tput\t{bar}c" : ", and some cannot be listed")
                                + "\nlost\tput\t{bar}d\nshard 1: complete\ngeneration 2 has begun\n");
        Path evidence = home.data().resolve("before-generation-2");
        assertThat(Directories.contents(evidence)).containsValue(Bytes.hex(Sha256.of(changed)));
        assertKeys("foo {bar}a {bar}b");
    }

    @Test
    void finalHistoryIsNotGivenUpWithoutTheOwnersKey() throws IOException {
        Files.delete(file("log-"));
        Directories.delete(home.owner());
        assertRefusesShard0("recover");
    }

    @ParameterizedTest
    @ValueSource(strings = {"trust", "trust/counter"})
    void lostCounterTakesANewGeneration(String lost) throws IOException {
        Directories.delete(home.root().resolve(lost));
        assertThat(tally.succeed("recover")).contains("no counter to show", "has begun");
        assertKeys("foo {bar}a {bar}b {bar}c {bar}d");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void shardWithNothingLeftIsEmptiedOnlyByName(boolean deleted) throws IOException {
        if (deleted) {
            Files.delete(file("checkpoint-"));
        } else {
            Files.write(file("checkpoint-"), new byte[100]);
        }
        tally.assertFails(3, "--discard 0", "recover");
        assertThat(home.readClusterFile().topology().generation()).isEqualTo(1);
        assertThat(home.data().resolve("next")).doesNotExist();

        tally.assertFails(2, "all of its final history", "recover", "--discard", "1");
        tally.assertFails(2, "from 0 to 1", "recover", "--discard", "2");
        assertThat(tally.succeed("recover", "--discard", "0")).contains("shard 0: begins empty");
        assertKeys("foo");
    }

    /** As when a crash falls between publishing a checkpoint and removing the log that it covers. */
    @Test
    void logCutShortStillStartsIfTheCheckpointReachesTheCounter() throws IOException {
        Path name = file("log-");
        byte[] log = Files.readAllBytes(name);
        Nodes.start(home, 2).close();
        for (int length : List.of(0, 10, log.length / 2, log.length - 1)) {
            Files.write(name, Arrays.copyOf(log, length));
            assertKeys("foo {bar}a {bar}b {bar}c {bar}d");
        }
    }

    @Test
    void logCutAtARecordSaysThatItsListIsNotWhole() throws IOException {
        byte[] log = Files.readAllBytes(file("log-"));
        Files.write(file("log-"), BlockFiles.join(log, BlockFiles.split(log).subList(0, 2)));
        assertThat(tally.succeed("recover")).contains("some cannot be listed");
    }

    @Test
    void earlierGenerationIsTakenBackOnlyOnRequest() throws IOException {
        Directories.copy(home.data(), directory.resolve("old"));
        Files.delete(file("log-"));
        tally.succeed("recover");
        Directories.copy(directory.resolve("old"), home.data());
        tally.assertFails(3, "--other-history", "recover");
        assertThat(tally.succeed("recover", "--other-history")).contains("generation 3");
        assertKeys("foo {bar}a {bar}b {bar}c {bar}d");
    }

    @Test
    void copyOfTheHomeAtTheSamePositionIsNotCalledComplete() throws IOException {
        var copy = commandsIn("copy");
        Directories.copy(home.root(), copy.home().root());
        for (Commands each : List.of(tally, copy)) {
            try (Node node = Nodes.start(each.home(), 2)) {
                each.succeed("put", "{bar}" + each.home().root().getFileName(), "1");
            }
        }
        Directories.copy(copy.home().shard(0), home.shard(0));
        tally.assertFails(3, "--other-history", "recover");
        assertThat(tally.succeed("recover", "--other-history"))
                .contains("may have been another")
                .doesNotContain("shard 0: complete");
    }

    @Test
    void attemptThatFailedAtItsLastStepCanBeMadeAgain() throws IOException {
        Files.delete(file("log-"));
        Directories.copy(home.root(), directory.resolve("before"));
        tally.succeed("recover");
        byte[] remembered = Files.readAllBytes(home.ownerClusterFile());
        Directories.copy(directory.resolve("before"), home.root());
        Files.write(home.ownerClusterFile(), remembered);
        assertThat(tally.succeed("recover")).contains("history was final up to record 1.2.6", "generation 3");
    }

    @Test
    void tailThatALaterIncarnationVoidedIsNotTakenBackUnasked() throws IOException {
        Commands running = commandsIn("running");
        try (Node node = Nodes.start(running.home(), 2)) {
            Directories.copy(running.home().root(), home.root());
            List.of("e", "f", "g").forEach(key -> running.succeed("put", "{bar}" + key, "1"));
            Directories.copy(running.home().shard(0), directory.resolve("ahead"));
        }
        Nodes.start(home, 2).close();
        Directories.copy(directory.resolve("ahead"), home.shard(0));
        tally.assertFails(3, "--other-history", "recover");
    }

    @Test
    void oldClusterFileDoesNotCostTheCounter() throws IOException {
        byte[] old = Files.readAllBytes(home.clusterFile());
        Files.delete(file("log-"));
        tally.succeed("recover");
        Files.write(home.clusterFile(), old);
        byte[] counter = Files.readAllBytes(home.counterFile());
        tally.assertFails(2, "is not the counter of generation 1", "recover");
        tally.assertFails(2, "is not the counter of generation 1", "serve", "--port", "0");
        assertThat(home.counterFile()).hasBinaryContent(counter);
    }

    private void assertRefusesShard0(String... arguments) {
        Commands.Ran ran = tally.run(arguments);
        assertThat(ran.code()).isEqualTo(3);
        assertThat(ran.err()).contains("violation on shard 0");
        assertThat(ran.out()).isEqualTo("shard 1: complete\n");
    }

    private Path file(String prefix) throws IOException {
        return Directories.contents(home.shard(0)).keySet().stream()
                .filter(file -> file.getFileName().toString().startsWith(prefix))
                .findFirst()
                .orElseThrow();
    }

    private void assertKeys(String expected) throws IOException {
        try (Node node = Nodes.start(home, 2)) {
            assertThat(tally.succeed("scan").replace("\t1\n", " ").strip()).isEqualTo(expected);
        }
    }
}
