package io.tallystick.tests.cluster;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Tallystick;
import io.tallystick.tests.support.Writer;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("long")
class CatchUpTest {
    /** While the checkpoint crosses the slow link, the others take many more, and would purge their logs behind each. */
    @Test
    void replicaThatReturnsUnderSteadyWritesFetchesOneCheckpoint(@TempDir Path directory) throws Exception {
        try (var cluster = new Processes(directory, 3, "--shards", "1");
                var wiring = new Wiring(cluster.home)) {
            cluster.serveOptions = node -> List.of("--store", "rocksdb");
            cluster.restore();
            cluster.kill(2);
            try (Tallystick client = cluster.client()) {
                for (int i = 0; i < 24; i++) {
                    client.put(bytes("large" + i), new byte[1 << 20]);
                }
            }
            try (var writer = new Writer(cluster.home, 1000)) {
                writer.await(1000);
                // Two or three megabytes a second.
                wiring.watchLinksOf(2, passed -> LockSupport.parkNanos(400L * passed.length));
                cluster.restore();
                assertThat(Pattern.compile("has been rebuilt")
                                .matcher(cluster.log(2))
                                .results())
                        .hasSize(1);
                writer.audit();
            }
            cluster.assertNoAlarm();
        }
    }

    @Test
    void replicaCatchesUpOverNewConnectionsWhenTheOldOnesStaySilent(@TempDir Path directory) throws Exception {
        try (var cluster = new Processes(directory, 3, "--shards", "1");
                var wiring = new Wiring(cluster.home)) {
            cluster.restore();
            try (var writer = new Writer(cluster.home, 100)) {
                writer.await(50);
                int follower = (cluster.leaderOf(0) + 1) % 3;
                wiring.strand(follower);
                writer.await(1000);
                cluster.awaitSettled();
                cluster.kill((follower + 1) % 3);
                writer.await(50);
                writer.audit();
            }
            cluster.assertNoAlarm();
        }
    }
}
