package io.tallystick.tests.cluster;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Tallystick;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.Writer;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class CatchUpTest extends HomeFixture {
    /** While the checkpoint crosses the slow link, the others take many more, and would purge their logs behind each. */
    @Test
    void replicaThatReturnsUnderSteadyWritesFetchesOneCheckpoint() throws Exception {
        try (var cluster = new Processes(home, 3, "--shards", "1");
                var wiring = new Wiring(home)) {
            cluster.serveOptions = node -> List.of("--store", "rocksdb");
            cluster.restore();
            cluster.kill(2);
            try (Tallystick client = cluster.client()) {
                for (int i = 0; i < 24; i++) {
                    client.put(bytes("large" + i), new byte[1 << 20]);
                }
            }
            try (var writer = new Writer(home, 1000)) {
                writer.await(1000);
                // Two or three megabytes a second.
                wiring.watchLinksOf(2, passed -> LockSupport.parkNanos(400L * passed.length));
                cluster.restore();
                assertThat(cluster.log(2)).containsOnlyOnce("has been rebuilt");
                writer.audit();
            }
            cluster.assertNoAlarm();
        }
    }

    @Test
    void replicaCatchesUpOverNewConnectionsWhenTheOldOnesStaySilent() throws Exception {
        try (var cluster = new Processes(home, 3, "--shards", "1");
                var wiring = new Wiring(home)) {
            cluster.restore();
            try (var writer = new Writer(home, 100)) {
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
