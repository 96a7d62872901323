package io.tallystick.tests.cluster;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.node.Node;
import io.tallystick.node.home.Home;
import io.tallystick.node.pages.StoreChoice;
import io.tallystick.node.pages.StoreFile;
import io.tallystick.node.peer.NodeInfo;
import io.tallystick.owner.Secrets;
import io.tallystick.owner.cluster.Host;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.tests.support.Commands;
import io.tallystick.tests.support.Directories;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.JavaProcess;
import io.tallystick.tests.support.Nodes;
import io.tallystick.tests.support.Placements;
import io.tallystick.tests.support.Prerequisites;
import io.tallystick.tests.support.RawClient;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The commands that make and run a cluster, as a new user would try them. */
class ClusterCommandTest extends HomeFixture {
    @Test
    @Tag("long")
    void upRunsARestoredSingleNodeAsAClusterThatPassesStockYcsb() throws Exception {
        Path workloads = Prerequisites.sharedData("ycsb");
        Commands single = commandsIn("single");
        String backup = pathOf("backup");
        try (Node node = Nodes.start(single.home(), 3)) {
            single.succeed("put", "alice", "100");
            single.succeed("backup", backup);
        }
        String hosts =
                Host.local(3).stream().map(host -> host.client().toString()).collect(joining(","));
        single.assertFails(2, "empty home", "restore", backup, "--hosts", hosts);

        Files.createDirectory(home.root());
        Directories.copy(single.home().owner(), home.owner());
        tally.succeed("restore", backup, "--hosts", hosts);
        try (JavaProcess up = up().awaitOutput("ready with 3 node(s) and 3 shard(s)")) {
            assertThat(tally.succeed("get", "alice")).isEqualTo("100\n");

            for (String step : List.of("load a", "run a", "run b", "run c", "run f", "run d", "run e")) {
                String[] words = step.split(" ", -1);
                assertYcsbRuns(words[0], workloads.resolve("workload" + words[1]));
            }
            assertThat(up.terminate()).isZero();
        }
    }

    private void assertYcsbRuns(String phase, Path workload) throws Exception {
        var arguments = new ArrayList<>(List.of("ycsb", phase, "-P", workload.toString(), "-threads", "16"));
        arguments.addAll(List.of("-p", "dataintegrity=true", "-p", "recordcount=300", "-p", "operationcount=300"));
        List<String> options = List.of("-XX:TieredStopAtLevel=1");
        try (JavaProcess ycsb = JavaProcess.tally(options, directory, home, arguments.toArray(String[]::new))) {
            assertThat(ycsb.awaitExit()).as(ycsb.output()).isZero();
            assertThat(ycsb.output().lines().filter(line -> line.contains("Return=")))
                    .isNotEmpty()
                    .allMatch(line -> line.contains("Return=OK"));
        }
    }

    @Test
    @Tag("long")
    void upMakesAClusterReportsADeadNodeAndStopsTheRest() throws Exception {
        try (JavaProcess up = up("--placement", Placements.UNDER_TEST, "--nodes", "3", "--shards", "2")
                .awaitOutput("ready with")) {
            tally.succeed("put", "alice", "100");
            assertThat(tally.succeed("cluster", "status", "--json", "--wait", "1m"))
                    .contains("\"serving\":true", "\"role\":\"leading\"", "\"troubles\":[]");
            new Commands(home.node(1)).succeed("cluster", "health");
            tally.assertFails(2, "running already", "cluster", "up");
            tally.assertFails(2, "differs", "cluster", "up", "--shards", "5");
            assertThat(home.node(0).data()).isDirectory();

            List<ProcessHandle> nodes = new ArrayList<>();
            for (int node = 0; node < 3; node++) {
                nodes.add(Processes.processIn(home.node(node).pidFile()));
            }
            assertThat(nodes).allMatch(node -> node.parent().orElseThrow().pid() == up.pid());
            nodes.get(1).destroyForcibly();
            up.awaitOutput("node-1 has ended");
            assertThat(tally.succeed("get", "alice")).isEqualTo("100\n");
            new Commands(home.node(1)).assertFails(4, "does not answer", "cluster", "health");
            assertThat(tally.run("cluster", "status").out()).containsPattern("(?m)^1 .* down ");

            assertThat(up.terminate()).isZero();
            assertThat(nodes).noneMatch(ProcessHandle::isAlive);
        }
    }

    private JavaProcess up(String... options) throws IOException {
        String[] up =
                Stream.concat(Stream.of("cluster", "up"), Stream.of(options)).toArray(String[]::new);
        return JavaProcess.tally(Processes.OPTIONS, directory, home, up);
    }

    @Test
    void badHostsAndShapesAreRefusedBeforeAnythingIsWritten() {
        tally.assertFails(2, "is not a host", "cluster", "create", "http://db1");
        tally.assertFails(2, "is not a host", "cluster", "create", "db1:65535");
        tally.assertFails(2, "two nodes would listen on db1:7421", "cluster", "create", "db1", "db1:7421");
        tally.assertFails(2, "--replicas", "cluster", "create", "db1", "db2", "--replicas", "3");
        tally.assertFails(2, "--counter", "cluster", "create", "db1", "db2", "db3", "--counter", "2");
        tally.assertFails(2, "--shards", "cluster", "create", "db1", "--shards", "0");
        tally.assertFails(2, "needs the placement process", "cluster", "create", "db1", "db2", "db3", "--diskless");
        tally.assertFails(2, "three or five nodes", "cluster", "create", "db1", "--placement", "occlum");
        tally.assertFails(2, "starts no enclaves", "cluster", "up", "--placement", "occlum");
        tally.assertFails(2, "--nodes", "cluster", "up", "--nodes", "0");
        tally.assertFails(2, "there is no cluster", "cluster", "status");
        assertThat(home.root()).doesNotExist();
    }

    /** No command here gets as far as looking up or calling one of these hosts. */
    @Test
    void namedHostsGetTlsAndBundlesAndSingleNodeCommandsKeepOff() throws IOException {
        String bundles = tally.succeed(
                "cluster", "create", "a.invalid", "b.invalid:9000", "[2001:db8::1]:9000:9100", "--shards", "1");
        assertThat(bundles.lines())
                .containsExactly(
                        home.node(0).root() + "\ta.invalid:7420",
                        home.node(1).root() + "\tb.invalid:9000",
                        home.node(2).root() + "\t[2001:db8::1]:9000");
        assertThat(Secrets.readClientConfig(home).contact().usesTls()).isTrue();
        Map<Path, String> before = Directories.contents(home.root());

        tally.assertFails(2, "already holds a store", "cluster", "create", "c.invalid");
        tally.assertFails(2, "not on loopback", "cluster", "up");
        tally.assertFails(2, "cluster up", "serve", "--port", "0");
        tally.assertFails(2, "tally restore", "recover");
        var node = new Commands(home.node(0));
        node.assertFails(2, "give --bind", "serve");
        node.assertFails(2, "leave out --port", "serve", "--port", "0");
        node.assertFails(2, "tally restore", "recover");
        node.assertFails(2, "owner's home", "backup", pathOf("backup"));
        node.assertFails(2, "owner's home", "cluster", "drain", "0");
        assertThat(Directories.contents(home.root())).isEqualTo(before);
    }

    @Test
    void nodeWithoutItsOwnEndorserOrOffLoopbackWithoutTlsDoesNotStart() throws IOException {
        try (var cluster = new Processes(home, 3, "--shards", "1")) {
            var node = cluster.on(0);
            node.assertFails(2, "anyone could join", "serve", "--bind", "0.0.0.0");
            Files.copy(home.node(1).counterFile(), node.home().counterFile(), REPLACE_EXISTING);
            node.assertFails(2, "is not the counter of node 0", "serve");
            Files.delete(node.home().counterFile());
            node.assertFails(2, "counter is missing", "serve");
        }
    }

    @Test
    @Tag("long")
    @Tag("parallel")
    void singleServerSpeaksTlsWhenAsked() throws Exception {
        try (JavaProcess server =
                JavaProcess.tally(home, "serve", "--port", "0", "--tls").awaitOutput("ready")) {
            tally.succeed("put", "alice", "100");
            try (var plain = new RawClient(home)) {
                assertThatThrownBy(plain::open).isInstanceOfAny(IOException.class, MalformedException.class);
            }
        }
    }

    /** {@code tally checkpoint} on a cluster. */
    @Test
    @Tag("long")
    void everyRunningReplicaTakesACheckpoint() throws Exception {
        try (var cluster = new Processes(home, 3, "--shards", "1")) {
            cluster.serveOptions = node -> node == 1 ? List.of("--store", "rocksdb") : List.of();
            cluster.restore();
            List<List<Long>> before = List.of(checkpoints(0), checkpoints(1), checkpoints(2));
            tally.succeed("put", "alice", "100");
            tally.succeed("checkpoint");
            for (int node = 0; node < 3; node++) {
                assertThat(checkpoints(node)).hasSize(1).isNotEqualTo(before.get(node));
            }

            cluster.kill(2);
            tally.assertFails(4, "does not answer", "checkpoint");
            cluster.on(1).succeed("checkpoint");
            cluster.assertNoAlarm();
        }
    }

    /** When each of the node's checkpoints was written. */
    private List<Long> checkpoints(int node) throws IOException {
        try (Stream<Path> files = Files.list(home.node(node).shard(0))) {
            return files.filter(file -> file.getFileName().toString().matches("checkpoint-[0-9]+"))
                    .map(file -> file.toFile().lastModified())
                    .toList();
        }
    }

    /** {@code tally cluster replace} is first given a mistyped address. */
    @Test
    @Tag("long")
    void mistypedReplacementIsCorrectedToTheDeadNodesAddress() throws Exception {
        try (var cluster = new Processes(home, 3, "--shards", "1");
                var unanswered = new Socket();
                var unansweredPeer = new Socket()) {
            unanswered.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            unansweredPeer.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            cluster.restore();
            tally.succeed("put", "alice", "100");
            String dead = cluster.clientAddressOf(1);
            cluster.kill(1);

            String mistyped = "127.0.0.1:" + unanswered.getLocalPort() + ":" + unansweredPeer.getLocalPort();
            tally.succeed("cluster", "replace", "1", mistyped);
            tally.assertFails(2, "replace the node that it made", "cluster", "replace", "1", dead);
            assertThat(tally.succeed("cluster", "replace", "3", dead)).contains("node-4");
            cluster.restore();

            assertThat(cluster.view().layout().nodeInfos())
                    .extracting(NodeInfo::number)
                    .containsExactly(0, 2, 4);
            cluster.kill(0);
            cluster.awaitService("SIGKILL of a founder");
            assertThat(tally.succeed("get", "alice")).isEqualTo("100\n");
            cluster.assertNoAlarm();
        }
    }

    /** New bundles keep the cluster's page store, though the old ones have long left the owner's machine. */
    @Test
    @Tag("long")
    void addedAndRestoredNodesKeepRocksDb() throws Exception {
        try (var cluster = new Processes(home, 1, "--shards", "1")) {
            String backup = pathOf("backup");
            var remote = new Home(Files.move(home.node(0).root(), directory.resolve("remote")));
            try (var node = JavaProcess.tally(Processes.OPTIONS, directory, remote, "serve", "--store", "rocksdb")) {
                node.awaitOutput("ready on");
                cluster.awaitSettled();
                tally.succeed("put", "alice", "100");
                tally.succeed("backup", backup);
                assertThat(home.ownerStoresFile()).content().contains("rocksdb");

                assertThat(tally.run("cluster", "add", Processes.freeAddress()).err())
                        .contains("node 1 will keep its pages in rocksdb");
                assertThat(storeOf(1)).isEqualTo(StoreChoice.ROCKSDB);
                Directories.delete(home.node(1).root());
            }

            tally.succeed("restore", backup);
            assertThat(storeOf(0)).isEqualTo(StoreChoice.ROCKSDB);
            cluster.serveOptions = node -> node == 1 ? List.of("--store", "chronicle") : List.of();
            cluster.start(0, 1);
            cluster.awaitSettled();
            assertThat(tally.succeed("get", "alice")).isEqualTo("100\n");
            assertThat(storeOf(1)).isEqualTo(StoreChoice.CHRONICLE);

            cluster.kill(0, 1);
            cluster.on(0).assertFails(2, "keeps its pages in rocksdb", "serve", "--store", "chronicle");
            tally.succeed("restore", backup);
            assertThat(storeOf(0)).isEqualTo(StoreChoice.ROCKSDB);
            assertThat(storeOf(1)).isEqualTo(StoreChoice.CHRONICLE);
        }
    }

    private StoreChoice storeOf(int node) throws IOException {
        return StoreFile.read(home.node(node)).orElseThrow().store();
    }
}
