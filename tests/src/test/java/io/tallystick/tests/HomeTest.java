package io.tallystick.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.client.IntegrityViolationException;
import io.tallystick.client.Mode;
import io.tallystick.client.Range;
import io.tallystick.client.Tallystick;
import io.tallystick.node.Node;
import io.tallystick.node.home.Home;
import io.tallystick.node.home.SetupException;
import io.tallystick.node.runner.RefusedHistoryException;
import io.tallystick.tests.support.Directories;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.JavaProcess;
import io.tallystick.tests.support.Nodes;
import io.tallystick.tests.support.Prerequisites;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a server makes of the state that it finds its home in. */
class HomeTest extends HomeFixture {
    @BeforeEach
    void storeABalance() throws IOException {
        put(home, "100");
    }

    @Test
    void secondServerIsRefusedAndTheFirstGoesOn() throws Exception {
        try (Node first = Nodes.start(home, 1)) {
            assertSetupIsRefused(1, "already running");
            try (JavaProcess second = JavaProcess.tally(home, "serve", "--port", "0")) {
                assertThat(second.awaitExit()).isEqualTo(2);
                assertThat(second.output()).contains("already running");
            }
            try (Tallystick client = Nodes.client(home, Mode.ONLINE)) {
                assertThat(client.get("alice").value()).isPresent();
            }
        }
    }

    enum Swap {
        OLD,
        EMPTIED,
        MISSING,
        TRUNCATED,
        FOREIGN
    }

    @ParameterizedTest
    @EnumSource
    void wrongDataDirectoryIsRefusedUnharmedAndTheTrueOneStillStarts(Swap swap) throws IOException {
        Directories.copy(home.data(), directory.resolve("old"));
        put(home, "000");
        Directories.copy(home.data(), directory.resolve("true"));
        switch (swap) {
            case OLD -> Directories.copy(directory.resolve("old"), home.data());
            case EMPTIED -> Directories.delete(home.shard(0));
            case MISSING -> Directories.delete(home.data());
            case TRUNCATED -> {
                for (Path file : Directories.contents(home.data()).keySet()) {
                    byte[] bytes = Files.readAllBytes(file);
                    Files.write(file, Arrays.copyOf(bytes, bytes.length - 1));
                }
            }
            case FOREIGN -> {
                var other = new Home(directory.resolve("other"));
                put(other, "999");
                Directories.copy(other.data(), home.data());
            }
        }
        Map<Path, String> before = swap == Swap.MISSING ? Map.of() : Directories.contents(home.data());
        assertThatThrownBy(() -> Nodes.start(home, 1))
                .isInstanceOf(RefusedHistoryException.class)
                .hasMessageContainingAll("shard 0", "back");
        assertThat(Files.exists(home.data()) ? Directories.contents(home.data()) : Map.of())
                .isEqualTo(before);

        Directories.copy(directory.resolve("true"), home.data());
        assertThat(read()).isEqualTo("000");
    }

    @Test
    void diskUseFollowsTheDataAndNotItsHistory() throws IOException {
        try (Node node = serveCheckpointingAfter(1 << 20);
                Tallystick client = Nodes.client(home, Mode.ONLINE)) {
            for (int i = 0; i < 500; i++) {
                client.put(new byte[] {(byte) (i % 10)}, new byte[100_000]);
            }
            assertThat(shardBytes()).as("while serving, after 50 MB of writes").isLessThan(20_000_000);
        }
        assertThat(shardBytes()).as("after a clean stop").isBetween(1_000_000L, 1_100_000L);
        assertThat(read()).isEqualTo("100");
    }

    private long shardBytes() {
        File[] files = home.shard(0).toFile().listFiles();
        return Stream.of(files).mapToLong(File::length).sum();
    }

    @Test
    void homeOfTheFirstFormatsOpens() throws IOException {
        Directories.copy(Prerequisites.ROOT.resolve("tests/src/test/fixtures/home-1"), home.root());
        assertHoldsTheFixture(3);
    }

    private void assertHoldsTheFixture(int clusterFileVersion) throws IOException {
        try (Node node = Nodes.start(home, 2);
                Tallystick client = Nodes.client(home, Mode.ONLINE)) {
            assertThat(client.count(Range.prefix("usertable:")).value()).isEqualTo(300);
            assertThat(client.get("checkpointed").value().orElseThrow().text()).isEqualTo("before");
            assertThat(client.get("logged").value().orElseThrow().text()).isEqualTo("after");
            assertThat(client.get("deleted").value()).isEmpty();
            assertThat(client.status().value()).allMatch(shard -> shard.clusterFileVersion() == clusterFileVersion);
        }
    }

    @Test
    void backupOfTheFirstFormatRestores() throws IOException {
        Path fixtures = Prerequisites.ROOT.resolve("tests/src/test/fixtures");
        Directories.copy(fixtures.resolve("home-1"), home.root());
        Directories.delete(home.data());
        tally.succeed("restore", fixtures.resolve("home-1.backup").toString());
        assertHoldsTheFixture(4);
    }

    @Test
    void stateFileCatchesARollbackOfTheWholeServer() throws IOException {
        Directories.copy(home.root(), directory.resolve("old"));
        Tallystick.Builder remembering = Tallystick.builder(home.clientConfig()).stateFile(directory.resolve("state"));
        try (Node node = Nodes.start(home, 1);
                Tallystick client = remembering.open()) {
            client.put("alice", "000");
        }
        Directories.copy(directory.resolve("old"), home.root());
        try (Node node = Nodes.start(home, 1)) {
            Tallystick client = remembering.open();
            assertThatThrownBy(() -> client.get("alice")).isInstanceOf(IntegrityViolationException.class);
            assertThatThrownBy(client::close).isInstanceOf(IntegrityViolationException.class);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"trust/counter", "trust/secret", "cluster.conf"})
    void missingTrustedFileIsAnErrorAndNeverAFreshStart(String name) throws IOException {
        Path file = home.root().resolve(name);
        Files.move(file, directory.resolve("kept"));
        assertSetupIsRefused(1, name + " is missing");
        Files.move(directory.resolve("kept"), file);
        assertThat(read()).isEqualTo("100");
    }

    @Test
    void serverCreatesNoFileInItsTrustDirectory() throws IOException {
        assertThat(Directories.contents(home.trust())).containsOnlyKeys(home.secretFile(), home.counterFile());
    }

    @Test
    void secretOfAnotherStoreIsAMistakeAndNotAnAlarm() throws IOException {
        var other = new Home(directory.resolve("other"));
        put(other, "999");
        Files.write(home.secretFile(), Files.readAllBytes(other.secretFile()));
        assertSetupIsRefused(1, "belong to different clusters");
    }

    @Test
    void serverNeedsNoOwnersKey() throws IOException {
        Directories.delete(home.owner());
        assertThat(read()).isEqualTo("100");
    }

    @Test
    void numberOfShardsCannotChange() {
        assertSetupIsRefused(2, "--shards");
    }

    @Test
    void homeWhoseCreationWasInterruptedIsMadeAgain() throws IOException {
        Files.createFile(home.root().resolve("tallystick-unfinished"));
        Files.delete(home.clusterFile());
        try (Node node = Nodes.start(home, 2);
                Tallystick client = Nodes.client(home, Mode.ONLINE)) {
            assertThat(client.status().value()).hasSize(2);
        }
    }

    @Test
    void secretsAreReadableOnlyByTheirOwner() throws IOException {
        for (Path secret : List.of(home.secretFile(), home.counterFile(), home.ownerKeyFile(), home.clientConfig())) {
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(secret)))
                    .isEqualTo("rw-------");
        }
    }

    private void assertSetupIsRefused(int shards, String message) {
        assertThatThrownBy(() -> Nodes.start(home, shards))
                .isInstanceOf(SetupException.class)
                .hasMessageContaining(message);
    }

    private static void put(Home in, String value) throws IOException {
        try (Node node = Nodes.start(in, 1);
                Tallystick client = Nodes.client(in, Mode.ONLINE)) {
            client.put("alice", value);
        }
    }

    private String read() throws IOException {
        try (Node node = Nodes.start(home, 1);
                Tallystick client = Nodes.client(home, Mode.ONLINE)) {
            return client.get("alice").value().orElseThrow().text();
        }
    }
}
