package io.tallystick.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.node.home.Home;
import io.tallystick.node.pages.StoreChoice;
import io.tallystick.node.pages.StoreFile;
import io.tallystick.tests.support.Directories;
import io.tallystick.tests.support.JavaProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** New bundles keep the cluster's page store, though the old ones have long left the owner's machine. */
class StoreSuccessionTest {
    @Test
    @Tag("long")
    void addedAndRestoredNodesKeepRocksDb(@TempDir Path directory) throws Exception {
        try (var cluster = new Processes(directory, 1, "--shards", "1")) {
            String backup = directory.resolve("backup").toString();
            var remote = new Home(Files.move(cluster.home.node(0).root(), directory.resolve("remote")));
            try (JavaProcess node = JavaProcess.tally(
                            Processes.OPTIONS, directory, remote, "serve", "--store", "rocksdb")
                    .awaitOutput("ready on")) {
                cluster.awaitSettled();
                cluster.tally.succeed("put", "alice", "100");
                cluster.tally.succeed("backup", backup);
                assertThat(cluster.home.ownerStoresFile()).content().contains("rocksdb");

                String added = cluster.tally
                        .run("cluster", "add", Processes.freeAddress())
                        .err();
                assertThat(added).contains("node 1 will keep its pages in rocksdb");
                assertThat(storeOf(cluster.home.node(1))).isEqualTo(StoreChoice.ROCKSDB);
                Directories.delete(cluster.home.node(1).root());
            }

            cluster.tally.succeed("restore", backup);
            assertThat(storeOf(cluster.home.node(0))).isEqualTo(StoreChoice.ROCKSDB);
            cluster.serveOptions = node -> node == 1 ? List.of("--store", "chronicle") : List.of();
            cluster.start(0, 1);
            cluster.awaitSettled();
            assertThat(cluster.tally.succeed("get", "alice")).isEqualTo("100\n");
            assertThat(storeOf(cluster.home.node(1))).isEqualTo(StoreChoice.CHRONICLE);

            cluster.kill(0, 1);
            cluster.on(0).assertFails(2, "keeps its pages in rocksdb", "serve", "--store", "chronicle");
            cluster.tally.succeed("restore", backup);
            assertThat(storeOf(cluster.home.node(0))).isEqualTo(StoreChoice.ROCKSDB);
            assertThat(storeOf(cluster.home.node(1))).isEqualTo(StoreChoice.CHRONICLE);
        }
    }

    private static StoreChoice storeOf(Home node) throws IOException {
        return StoreFile.read(node).orElseThrow().store();
    }
}
