package io.tallystick.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.node.Node;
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
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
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
                Host.local(3).stream().map(host -> host.client().toString()).collect(Collectors.joining(","));
        single.assertFails(2, "empty home", "restore", backup, "--hosts", hosts);

        Files.createDirectory(home.root());
        Directories.copy(single.home().owner(), home.owner());
        tally.succeed("restore", backup, "--hosts", hosts);
        try (JavaProcess up = up().awaitOutput("ready with 3 node(s) and 3 shard(s)")) {
            assertThat(tally.succeed("get", "alice")).isEqualTo("100\n");
            int records = 300;
            for (String step : List.of("load a", "run a", "run b", "run c", "run f", "run d", "run e")) {
                try (JavaProcess ycsb = JavaProcess.tally(
                        List.of("-XX:TieredStopAtLevel=1"),
                        directory,
                        home,
                        "ycsb",
                        step.split(" ", -1)[0],
                        "-P",
                        workloads.resolve("workload" + step.split(" ", -1)[1]).toString(),
                        "-threads",
                        "16",
                        "-p",
                        "dataintegrity=true",
                        "-p",
                        "recordcount=" + records,
                        "-p",
                        "operationcount=" + records)) {
                    assertThat(ycsb.awaitExit()).as(ycsb.output()).isZero();
                    assertThat(ycsb.output().lines().filter(line -> line.contains("Return=")))
                            .isNotEmpty()
                            .allMatch(line -> line.contains("Return=OK"));
                }
            }
            assertThat(up.terminate()).isZero();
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
        try (var cluster = new Processes(directory, 3, "--shards", "1")) {
            var node = cluster.on(0);
            node.assertFails(2, "anyone could join", "serve", "--bind", "0.0.0.0");
            Files.copy(
                    cluster.home.node(1).counterFile(), node.home().counterFile(), StandardCopyOption.REPLACE_EXISTING);
            node.assertFails(2, "is not the counter of node 0", "serve");
            Files.delete(node.home().counterFile());
            node.assertFails(2, "counter is missing", "serve");
        }
    }

    @Test
    void singleServerSpeaksTlsWhenAsked() throws Exception {
        try (JavaProcess server =
                JavaProcess.tally(home, "serve", "--port", "0", "--tls").awaitOutput("ready")) {
            tally.succeed("put", "alice", "100");
            try (var plain = new RawClient(home)) {
                assertThatThrownBy(plain::open).isInstanceOfAny(IOException.class, MalformedException.class);
            }
        }
    }
}
