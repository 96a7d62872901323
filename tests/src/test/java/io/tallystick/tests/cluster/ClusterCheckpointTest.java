package io.tallystick.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClusterCheckpointTest {
    @Test
    @Tag("long")
    void everyRunningReplicaTakesOne(@TempDir Path directory) throws Exception {
        try (var cluster = new Processes(directory, 3, "--shards", "1")) {
            cluster.serveOptions = node -> node == 1 ? List.of("--store", "rocksdb") : List.of();
            cluster.restore();
            List<List<Long>> before =
                    List.of(checkpoints(cluster, 0), checkpoints(cluster, 1), checkpoints(cluster, 2));
            cluster.tally.succeed("put", "alice", "100");
            cluster.tally.succeed("checkpoint");
            for (int node = 0; node < 3; node++) {
                assertThat(checkpoints(cluster, node)).hasSize(1).isNotEqualTo(before.get(node));
            }

            cluster.kill(2);
            cluster.tally.assertFails(4, "does not answer", "checkpoint");
            cluster.on(1).succeed("checkpoint");
            cluster.assertNoAlarm();
        }
    }

    /** When each of the node's checkpoints was written. */
    private static List<Long> checkpoints(Processes cluster, int node) throws IOException {
        try (Stream<Path> files = Files.list(cluster.home.node(node).shard(0))) {
            return files.filter(file -> file.getFileName().toString().matches("checkpoint-[0-9]+"))
                    .map(file -> file.toFile().lastModified())
                    .toList();
        }
    }
}
