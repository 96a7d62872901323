package io.tallystick.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.tallystick.client.IntegrityViolationException;
import io.tallystick.client.Tallystick;
import io.tallystick.tests.simulator.LiveLoad;
import io.tallystick.tests.support.BlockFiles;
import io.tallystick.tests.support.Commands;
import io.tallystick.tests.support.Directories;
import io.tallystick.tests.support.Eventually;
import io.tallystick.tests.support.HomeFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Three real nodes whose hosts change, delete and roll back all that is in {@code data/}, Raft's logs included. */
@Tag("long")
class RollbackTest extends HomeFixture {
    private Processes cluster;
    private Wiring wiring;

    @BeforeEach
    void start() throws Exception {
        cluster = new Processes(home, 3, "--shards", "1");
        wiring = new Wiring(home);
        cluster.restore();
        tally.succeed("put", "balance", "100");
    }

    @AfterEach
    void stop() throws IOException {
        cluster.close();
        wiring.close();
    }

    @Test
    void oneNodeRolledBackWhileAnotherIsCutOffIsCaught() throws Exception {
        snapshot(0);
        wiring.isolate(2);
        cluster.awaitService("a follower was cut off");
        tally.succeed("put", "balance", "0");
        // Raft may later cut the debit from node 1's log, as in MajorityRollbackTest, but not from a checkpoint.
        Eventually.holds("node 1 has applied the debit", () -> applied(1) >= applied(0));
        cluster.on(1).succeed("checkpoint");

        // Only node 1 is left with the debit. The other two are a majority, and by Raft's rules all is well.
        cluster.kill(0);
        wiring.dropWhatIsFrom(0);
        wiring.isolate(1);
        rollBack(0);
        cluster.start(0);
        assertRollbackIsReported();

        // Reads fail until the others have been rebuilt from node 1, and the first answer must be the true one.
        wiring.mend();
        Eventually.holds("the shard serves again", () -> {
            Commands.Ran read = tally.run("get", "balance");
            assertThat(read.out()).isEqualTo(read.code() == 0 ? "0\n" : "");
            return read.code() == 0;
        });
    }

    private long applied(int node) throws IOException {
        return cluster.view().part(node, 0).orElseThrow().applied().index();
    }

    @Test
    void everyNodeRolledBackTogetherIsCaughtAndABackupMendsIt() throws Exception {
        for (int node = 0; node < 3; node++) {
            snapshot(node);
        }
        tally.succeed("put", "balance", "0");
        String backup = pathOf("backup");
        tally.succeed("backup", backup);
        cluster.kill(0, 1, 2);
        for (int node = 0; node < 3; node++) {
            rollBack(node);
        }
        cluster.start(0, 1, 2);
        assertRollbackIsReported();
        tally.assertFails(2, "stop", "restore", backup);

        cluster.kill(0, 1, 2);
        assertThat(tally.succeed("restore", backup)).contains("has begun", "node-2");
        cluster.restore();
        assertThat(tally.succeed("get", "balance")).isEqualTo("0\n");
    }

    /** With no state file, so that only the counter can tell. */
    private void assertRollbackIsReported() throws IOException {
        try (Tallystick client = cluster.client()) {
            var violation = assertThrows(IntegrityViolationException.class, () -> client.get("balance"));
            assertThat(violation.code()).isEqualTo("ROLLBACK");
        }
        assertThat(tally.run("cluster", "status").err()).contains("raised an alarm");
    }

    @Test
    void damagedReplicasAreRebuiltWhileTheShardServes() throws Exception {
        try (var load = new LiveLoad(home)) {
            load.await(200);
            cluster.kill(0);
            Path checkpoint = files(home.node(0).shard(0), "checkpoint-").get(0);
            List<byte[]> blocks = BlockFiles.split(Files.readAllBytes(checkpoint));
            byte[] seal = blocks.get(blocks.size() - 1);
            seal[seal.length - 1] ^= 1;
            Files.write(checkpoint, BlockFiles.join(Files.readAllBytes(checkpoint), blocks));
            cluster.restore();
            assertThat(cluster.log(0)).contains("INTEGRITY VIOLATION", "fenced", "has been rebuilt");
            tally.assertSavedAlarm(home.node(0), "FORGED_CHECKPOINT");
            assertThat(home.node(0).shard(0).resolve("refused-checkpoint")).exists();

            load.await(200);
            cluster.kill(1);
            for (Path log : files(home.node(1).raft(), "log_")) {
                Files.writeString(log, "this was a segment of a Raft log");
            }
            cluster.restore();
            assertThat(cluster.log(1)).contains("This node joins shard 0", "This node joins the counter");

            load.await(200);
            cluster.kill(2);
            Directories.delete(home.node(2).data());
            cluster.restore();

            // Only rebuilt replicas are left.
            cluster.kill(0);
            load.await(200);
            load.auditDespiteAlarms();
        }
    }

    private static List<Path> files(Path root, String prefix) throws IOException {
        try (Stream<Path> files = Files.walk(root)) {
            return files.filter(file -> file.getFileName().toString().startsWith(prefix))
                    .sorted(Comparator.reverseOrder())
                    .toList();
        }
    }

    /** As a file system's snapshot would be. */
    private void snapshot(int node) throws Exception {
        cluster.signal(node, "STOP");
        Directories.copy(home.node(node).data(), directory.resolve("old-" + node));
        cluster.signal(node, "CONT");
    }

    private void rollBack(int node) throws IOException {
        Directories.copy(directory.resolve("old-" + node), home.node(node).data());
    }
}
