package io.tallystick.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Tallystick;
import io.tallystick.node.peer.Peers;
import io.tallystick.protocol.Position;
import io.tallystick.tests.support.Eventually;
import io.tallystick.tests.support.HomeFixture;
import java.io.IOException;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a node that comes back knows, given that Raft carries neither each commit nor each of the counter's advances. */
@Tag("long")
class ReturningNodeTest extends HomeFixture {
    @AutoClose
    private Processes cluster;

    @BeforeEach
    void start() throws Exception {
        cluster = new Processes(home, 3, "--shards", "1");
        cluster.restore();
    }

    @Test
    void endorserCatchesUpWithoutAnotherWrite() throws Exception {
        cluster.kill(2);
        tally.succeed("put", "balance", "100");
        try (var peers =
                new Peers(home.readClusterFile().topology(), cluster.view().layout(), Optional.empty())) {
            Position certified = peers.survey(0, 0).join().certified();
            cluster.start(2);
            Eventually.holds(
                    "node 2's endorser has the write",
                    () -> peers.survey(2, 0).join().certified().equals(certified));
        }
    }

    @Test
    void replicaRemembersWhatWasCommittedWithoutALeader() throws Exception {
        tally.succeed("put", "balance", "100");
        long write = applied(0);
        // Of the next two entries, one is the second write. The other is a note that covers the first.
        tally.succeed("put", "balance", "90");
        Eventually.holds("node 1 has both entries", () -> applied(1) >= write + 2);
        cluster.kill(0, 1, 2);
        cluster.start(1);
        Eventually.holds("node 1 applies the write by itself", () -> applied(1) >= write);
    }

    @Test
    void unconfirmedBackupFromOneNodeHasTheLastWrite() throws Exception {
        try (Tallystick client = cluster.client()) {
            for (int i = 1; i <= 20; i++) {
                client.put("balance", Integer.toString(i));
            }
            cluster.kill(0, 1, 2);
        }
        cluster.start(0);
        Eventually.holds(
                "node 0 has opened the shard", () -> cluster.view().part(0, 0).isPresent());
        tally.succeed("backup", "--unconfirmed", pathOf("backup"));
        cluster.kill(0);
        tally.succeed("restore", pathOf("backup"));
        cluster.restore();
        assertThat(tally.succeed("get", "balance")).isEqualTo("20\n");
    }

    private long applied(int node) throws IOException {
        return cluster.view().part(node, 0).map(part -> part.applied().index()).orElse(-1L);
    }
}
