package io.tallystick.tests.release;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.node.home.Home;
import io.tallystick.owner.cluster.Host;
import io.tallystick.tests.support.Commands;
import io.tallystick.tests.support.Directories;
import io.tallystick.tests.support.JavaProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A cluster that the release made opens whole, and nodes of the two releases never take anything from each other. */
@Tag("long")
class ClusterUpgradeTest extends UpgradeCase {
    /** So that the logs are cut behind checkpoints, and the counter has a snapshot. */
    private static final List<String> SHORT_LOGS =
            List.of("-Dtallystick.checkpointLogBytes=20000", "-Dtallystick.counterSnapshotEntries=20");

    private static final String EARLIER = "runs an earlier release";

    private final Map<Integer, JavaProcess> nodes = new TreeMap<>();

    @Test
    void stoppedClusterUpgradesAndARollingUpgradeIsTurnedBack() throws Exception {
        create("--tls");
        start(released, SHORT_LOGS, 0, 1, 2);
        awaitSettled(released);
        customer.trade();
        released.run(0, home, "backup", file("backup"));

        stopReleased(0);
        upgraded.assertRefuses(2, "nodes [1, 2] run an earlier release", home.node(0), "serve");
        Commands.Ran status = tally.run("cluster", "status");
        assertThat(status.code()).isEqualTo(4);
        assertThat(status.out()).containsPattern("(?s)down.*older.*older");
        assertThat(status.err()).contains(EARLIER);
        tally.assertFails(4, EARLIER, "backup", file("refused"));
        var owners = new Home(Files.createDirectory(directory.resolve("owners")));
        Directories.copy(home.owner(), owners.owner());
        new Commands(owners).assertFails(2, "nodes [1, 2] are still running", "restore", file("backup"));
        start(released, List.of(), 0);
        awaitSettled(released);

        stopReleased(0, 1, 2);
        start(upgraded, SHORT_LOGS, 0, 1, 2);
        awaitSettled(upgraded);
        customer.assertWhole(home);
        customer.trade();
        customer.tradeWithUpgradedClient();
        assertThat(released.run(4, home, "cluster", "status")).contains("does not answer");
        nodes.get(0).awaitOutput("the node or command that made it " + EARLIER);
        kill(0, 1, 2);
        released.assertRefuses(2, NEWER, home.node(0), "serve");

        start(upgraded, List.of(), 0, 1, 2);
        awaitSettled(upgraded);
        customer.assertWhole(home);
        tally.succeed("verify", "--full");
    }

    @Test
    void killedClusterLosesNothingWhileItsNodesRunDifferentReleases() throws Exception {
        create("--no-tls");
        start(released, List.of(), 0, 1, 2);
        awaitSettled(released);
        customer.trade();
        kill(0, 1, 2);

        start(upgraded, List.of(), 0);
        start(released, List.of(), 1, 2);
        customer.trade();
        nodes.get(0).awaitOutput("This node cannot work with another: node 1");
        assertThat(holdersOfTheLastTrade()).containsExactly(1, 2);
        kill(1, 2);

        start(upgraded, List.of(), 1);
        start(released, List.of(), 2);
        customer.assertWhole(home);
        customer.trade();
        nodes.get(1).awaitOutput("This node cannot work with another: node 2");
        assertThat(holdersOfTheLastTrade()).containsExactly(0, 1);
        kill(2);

        start(upgraded, List.of(), 2);
        awaitSettled(upgraded);
        stop(1);
        customer.assertWhole(home);
        customer.trade();
        assertThat(holdersOfTheLastTrade()).containsExactly(0, 2);
    }

    /** Its counter ends with its processes, so it cannot simply stop and start. */
    @Test
    void disklessClusterUpgradesThroughItsBackup() throws Exception {
        JavaProcess cluster = released.tally(
                        List.of(), home, "cluster", "up", "--shards=1", "--placement=process", "--diskless")
                .awaitOutput("ready with");
        customer.trade();
        released.run(0, home, "backup", file("backup"));
        assertThat(cluster.terminate()).isZero();

        tally.succeed("restore", file("backup"));
        upgraded.tally(List.of(), home, "cluster", "up").awaitOutput("ready with");
        customer.assertWhole(home);
        customer.trade();
    }

    private void create(String tls) throws Exception {
        released.run(
                0,
                home,
                Stream.concat(
                                Stream.of("cluster", "create", "--shards=2", tls),
                                Host.local(3).stream().map(host -> host.client().toString()))
                        .toArray(String[]::new));
    }

    private void start(Release release, List<String> properties, int... numbers) throws Exception {
        for (int node : numbers) {
            nodes.put(node, release.tally(properties, home.node(node), "serve"));
        }
        for (int node : numbers) {
            nodes.get(node).awaitOutput("ready on");
        }
    }

    private void awaitSettled(Release release) throws Exception {
        release.run(0, home, "cluster", "status", "--wait=100s");
    }

    private void stop(int... numbers) throws InterruptedException {
        for (int node : numbers) {
            assertThat(nodes.get(node).terminate()).isZero();
        }
    }

    /** Ratis can deadlock as it closes, and the release waits for it without end. Such a node is killed, as the manual says. */
    private void stopReleased(int... numbers) throws Exception {
        for (int node : numbers) {
            ProcessHandle process = ProcessHandle.of(nodes.get(node).pid()).orElseThrow();
            process.destroy();
            try {
                process.onExit().get(1, TimeUnit.MINUTES);
                assertThat(nodes.get(node).awaitExit()).isZero();
            } catch (TimeoutException e) {
                kill(node);
            }
        }
    }

    private void kill(int... numbers) {
        for (int node : numbers) {
            nodes.get(node).close();
        }
    }

    /** The nodes that have any of its keys in a Raft log. */
    private Set<Integer> holdersOfTheLastTrade() throws IOException {
        var holders = new TreeSet<Integer>();
        for (int node : nodes.keySet()) {
            try (Stream<Path> files = Files.walk(home.node(node).raft())) {
                for (Path log : files.filter(
                                file -> file.getFileName().toString().startsWith("log_"))
                        .toList()) {
                    if (Files.readString(log, ISO_8859_1).contains(customer.lastTrade())) {
                        holders.add(node);
                    }
                }
            }
        }
        return holders;
    }
}
