package io.tallystick.tests.stores;

import static io.tallystick.tests.stores.Stores.diskBytes;
import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Mode;
import io.tallystick.client.Tallystick;
import io.tallystick.node.Node;
import io.tallystick.node.home.Home;
import io.tallystick.node.pages.StoreChoice;
import io.tallystick.node.pages.StoreOptions;
import io.tallystick.tests.support.Eventually;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.Nodes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Deleted data gives its disk back while the server runs. */
class DiskSpaceTest extends HomeFixture {
    @Test
    @Tag("long")
    void checkpointThatIsMostlyDeadIsReplaced() throws IOException {
        try (Node node = Nodes.start(home, 1)) {
            putMegabytes(home, 20);
        }
        assertThat(diskBytes(home)).isGreaterThan(20_000_000);
        try (Node node = Nodes.start(home, 1)) {
            deleteMegabytes(home, 19);
            Eventually.holds("the disk is free", () -> diskBytes(home) < 7_000_000);
        }
        try (Node node = Nodes.start(home, 1)) {
            assertThat(tally.succeed("count")).isEqualTo("1\n");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"CHRONICLE", "ROCKSDB"})
    @Tag("long")
    void commandReturnsOnceTheDiskIsFree(StoreChoice.Kind kind) throws Exception {
        try (var stores = new Stores(directory, kind)) {
            stores.memory = StoreOptions.MIN_MEMORY_BYTES;
            putMegabytes(stores.start().home, 20);
            assertThat(stores.tally.succeed("checkpoint")).isEmpty();
            assertThat(diskBytes(stores.home)).isGreaterThan(20_000_000);
            deleteMegabytes(stores.home, 19);
            stores.tally.succeed("checkpoint");
            assertThat(diskBytes(stores.home)).isLessThan(3_000_000);
            stores.stop();
            assertThat(stores.start().tally.succeed("count")).isEqualTo("1\n");
        }
    }

    @Test
    void commandSaysWhyItTookNone() throws IOException {
        tally.assertFails(2, "check --home", "checkpoint");
        assertThat(home.root()).doesNotExist();
        try (Node node = Nodes.start(home, 2)) {
            Path obstacle = Files.createDirectories(home.shard(1).resolve("checkpoint.new/in the way"));
            tally.assertFails(4, "could not take its checkpoint", "checkpoint");
            Files.delete(obstacle);
            tally.succeed("checkpoint");
        }
        tally.assertFails(4, "no server is running", "checkpoint");
        assertThat(home.root()).isDirectoryNotContaining("glob:**checkpoint*");
    }

    private static void putMegabytes(Home home, int count) throws IOException {
        byte[] value = new byte[1_000_000];
        try (Tallystick client = Nodes.client(home, Mode.DEFERRED)) {
            for (int i = 0; i < count; i++) {
                new Random(i).nextBytes(value);
                client.put(bytes("key" + i), value);
            }
        }
    }

    private static void deleteMegabytes(Home home, int count) throws IOException {
        try (Tallystick client = Nodes.client(home, Mode.DEFERRED)) {
            for (int i = 0; i < count; i++) {
                client.delete(bytes("key" + i));
            }
        }
    }
}
