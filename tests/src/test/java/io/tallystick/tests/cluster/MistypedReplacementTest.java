package io.tallystick.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.node.peer.NodeInfo;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MistypedReplacementTest {
    @Test
    @Tag("long")
    void isCorrectedToTheDeadNodesAddress(@TempDir Path directory) throws Exception {
        try (var cluster = new Processes(directory, 3, "--shards", "1");
                var unanswered = new Socket();
                var unansweredPeer = new Socket()) {
            unanswered.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            unansweredPeer.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            cluster.restore();
            cluster.tally.succeed("put", "alice", "100");
            String dead = cluster.clientAddressOf(1);
            cluster.kill(1);

            String mistyped = "127.0.0.1:" + unanswered.getLocalPort() + ":" + unansweredPeer.getLocalPort();
            cluster.tally.succeed("cluster", "replace", "1", mistyped);
            cluster.tally.assertFails(2, "replace the node that it made", "cluster", "replace", "1", dead);
            assertThat(cluster.tally.succeed("cluster", "replace", "3", dead)).contains("node-4");
            cluster.restore();

            assertThat(cluster.view().layout().nodeInfos())
                    .extracting(NodeInfo::number)
                    .containsExactly(0, 2, 4);
            cluster.kill(0);
            cluster.awaitService("SIGKILL of a founder");
            assertThat(cluster.tally.succeed("get", "alice")).isEqualTo("100\n");
            cluster.assertNoAlarm();
        }
    }
}
