package io.tallystick.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.node.home.Home;
import io.tallystick.node.home.TlsFiles;
import io.tallystick.node.peer.ClusterLayout;
import io.tallystick.node.peer.ClusterView;
import io.tallystick.node.peer.NodeInfo;
import io.tallystick.node.peer.Peers;
import io.tallystick.owner.Authority;
import io.tallystick.owner.Secrets;
import io.tallystick.protocol.cluster.ClientConfig;
import io.tallystick.protocol.cluster.Contact;
import io.tallystick.recovery.ratis.Credentials;
import io.tallystick.tests.simulator.LiveLoad;
import io.tallystick.tests.support.Eventually;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.ratis.client.RaftClient;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.grpc.GrpcTlsConfig;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.retry.RetryPolicies;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real nodes, with TLS, that come and go while the cluster serves. */
@Tag("long")
class MembershipTest {
    @AutoClose
    private static Processes cluster;

    @BeforeAll
    static void start(@TempDir Path directory) throws Exception {
        cluster = new Processes(new Home(directory.resolve("home")), 3, "--shards", "4", "--tls");
        cluster.restore();
    }

    @Test
    void nodesAreAddedDrainedAndReplacedUnderLoad(@TempDir Path directory) throws Exception {
        cluster.tally.assertFails(2, "add a node first", "cluster", "drain", "0");
        try (var load = new LiveLoad(cluster.home)) {
            load.await(200);
            assertThat(cluster.tally.succeed("cluster", "add", Processes.freeAddress()))
                    .contains("node-3");
            cluster.tally.assertFails(4, "no running node", "cluster", "drain", "0");
            cluster.restore();
            ClusterView four = cluster.view();
            assertThat(List.of(0, 1, 2, 3))
                    .map(shard -> four.leader(shard).orElseThrow())
                    .containsExactlyInAnyOrder(0, 1, 2, 3);

            load.await(200);
            cluster.tally.succeed("cluster", "drain", "0");
            Home drained = cluster.home.node(0);
            Eventually.holds(
                    "node 0 has let go",
                    () -> cluster.log(0).contains("no longer part of the cluster")
                            && IntStream.range(0, 4).mapToObj(drained::shard).noneMatch(Files::exists));
            cluster.stop(0);

            load.await(200);
            String address = cluster.clientAddressOf(1);
            cluster.kill(1);
            assertThat(cluster.tally.succeed("cluster", "replace", "1", address))
                    .contains("node-4");
            cluster.restore();
            assertThat(cluster.view().layout().counter()).containsExactlyInAnyOrder(2, 3, 4);

            // None of the first nodes is left, and the counter has changed hands twice.
            cluster.kill(2);
            cluster.awaitService("SIGKILL of the last founder");
            load.await(200);
            String backup = directory.resolve("backup").toString();
            assertThat(cluster.tally.succeed("backup", backup)).contains("a good backup of 4 shard(s)");
            load.audit();
        }
        cluster.assertNoAlarm();
    }

    @Test
    void peerWithoutANodeCertificateIsNotHeard() throws IOException {
        ClusterLayout layout = cluster.view().layout();
        int running = cluster.view().nodes().keySet().iterator().next();
        NodeInfo nodeInfo = layout.nodeInfo(running).orElseThrow();
        Credentials own = TlsFiles.read(cluster.home.ownerTls());
        Credentials foreign = Authority.generate().issue("node 9", "127.0.0.1");
        var stranger = new Credentials(own.authority(), foreign.certificate(), foreign.key());

        assertThat(isHeard(layout, nodeInfo, Optional.of(own))).isTrue();
        assertThat(isHeard(layout, nodeInfo, Optional.of(stranger))).isFalse();
        assertThat(isHeard(layout, nodeInfo, Optional.empty())).isFalse();

        var ownTls = new GrpcTlsConfig(own.key(), own.certificate(), own.authority(), true);
        var strangersTls = new GrpcTlsConfig(stranger.key(), stranger.certificate(), own.authority(), true);
        var anonymousTls = new GrpcTlsConfig(null, null, own.authority(), false);
        assertThat(listRaftGroups(nodeInfo, ownTls)).isPositive();
        assertThatThrownBy(() -> listRaftGroups(nodeInfo, strangersTls)).hasStackTraceContaining("UNAVAILABLE");
        assertThatThrownBy(() -> listRaftGroups(nodeInfo, anonymousTls)).hasStackTraceContaining("UNAVAILABLE");
    }

    private static boolean isHeard(ClusterLayout layout, NodeInfo nodeInfo, Optional<Credentials> credentials)
            throws IOException {
        try (var peers = new Peers(cluster.home.readClusterFile().topology(), layout, credentials)) {
            ClusterView view = peers.view(List.of(nodeInfo.number()), Duration.ofSeconds(20));
            return !view.nodes().isEmpty();
        }
    }

    private static int listRaftGroups(NodeInfo nodeInfo, GrpcTlsConfig tls) throws IOException {
        var parameters = new org.apache.ratis.conf.Parameters();
        GrpcConfigKeys.TLS.setConf(parameters, tls);
        RaftPeer peer = RaftPeer.newBuilder()
                .setId("" + nodeInfo.number())
                .setAddress(nodeInfo.peer().toString())
                .build();
        try (RaftClient client = RaftClient.newBuilder()
                .setProperties(new RaftProperties())
                .setParameters(parameters)
                .setRetryPolicy(RetryPolicies.noRetry())
                .setRaftGroup(RaftGroup.valueOf(RaftGroupId.randomId(), peer))
                .build()) {
            var groups = client.getGroupManagementApi(peer.getId()).list();
            return groups.getGroupIds().size();
        }
    }

    @Test
    void clientTalksOnlyToNodesOfItsOwnAuthority(@TempDir Path directory) throws IOException {
        ClientConfig config = Secrets.readClientConfig(cluster.home);
        byte[] other = TlsFiles.authorityOf(Optional.of(Authority.generate().issue("node", "127.0.0.1")));
        for (byte[] authority : List.of(other, new byte[0])) {
            var contact = new Contact(config.contact().addresses(), true, authority);
            String text = new ClientConfig(config.key(), contact, config.cluster()).revealText();
            Path file = Files.writeString(directory.resolve("client.conf"), text);
            cluster.tally.assertFails(4, "unavailable", "get", "key", "--config", file.toString(), "--timeout", "2s");
        }
        cluster.tally.assertFails(1, "not found", "get", "key");
    }

    @Test
    void secretsAreForTheirOwnerAloneAndAreNeverLogged() throws IOException {
        Home node = cluster.home.node(2);
        for (Path secret : List.of(
                node.secretFile(),
                node.counterFile(),
                node.tls().resolve("key.pem"),
                cluster.home.ownerKeyFile(),
                cluster.home.ownerSecretFile(),
                cluster.home.owner().resolve("authority.key"),
                cluster.home.ownerTls().resolve("key.pem"),
                cluster.home.clientConfig())) {
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(secret)))
                    .as(secret.toString())
                    .isEqualTo("rw-------");
        }
        assertThat(node.owner()).doesNotExist();
        String secret = Files.readString(node.secretFile())
                .replaceAll("(?s).*secret ", "")
                .strip();
        String keyLine = Files.readAllLines(node.tls().resolve("key.pem")).get(1);
        assertThat(cluster.logs()).doesNotContain(secret, keyLine);
    }
}
