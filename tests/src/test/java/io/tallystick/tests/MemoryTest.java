package io.tallystick.tests;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.node.pages.MemoryPlan;
import io.tallystick.owner.cluster.Host;
import io.tallystick.tests.support.Commands.Ran;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.JavaProcess;
import io.tallystick.tests.support.Nodes;
import io.tallystick.tests.support.Prerequisites;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Servers that the real launcher has started stay within {@code --memory}, as the kernel counts it. */
class MemoryTest extends HomeFixture {
    /** Narrows the shapes, as in {@code "3 16 .*"} for three nodes and 16 shards. */
    private static final String ONLY = System.getProperty("tallystick.memoryShapes", ".*");

    private final List<JavaProcess> servers = new ArrayList<>();
    private long peakMegabytes;

    @AfterEach
    void killServers() {
        servers.forEach(JavaProcess::close);
    }

    @Test
    void shapeThatCannotFitIsRefusedBeforeAnythingIsMade() {
        String refusal = "64 shard(s) does not fit in 512m of memory; give it --memory";
        tally.assertFails(2, refusal, "serve", "--memory", "512m", "--shards", "64");
        tally.assertFails(2, "16 shard(s) does not fit in 512m", "cluster", "up", "--memory", "512m", "--shards", "16");
        assertThat(home.clusterFile()).doesNotExist();
    }

    @Test
    void newClusterSaysWhatItsNodesNeed() {
        Ran created = tally.run("cluster", "create", "a.invalid", "b.invalid", "c.invalid");
        assertThat(created.err()).contains("a node with 6 shard(s) needs --memory 768m");
    }

    @Test
    @Tag("long")
    void existingHomeOpensInTooLittleMemoryWithAWarning() throws Exception {
        Nodes.start(home, 40).close();
        try (JavaProcess server = new Installation(directory)
                .start("", home, "serve", "--port", "0", "--memory", "512m")
                .awaitOutput("ready on")) {
            assertThat(server.output()).contains("40 shard(s) does not fit in 512m");
            tally.succeed("put", "alice", "100");
        }
    }

    static Stream<Arguments> shapes() {
        var shapes = new ArrayList<Arguments>();
        for (int nodes : new int[] {1, 3}) {
            for (int shards : new int[] {1, 16, 64}) {
                for (Filling values : Filling.values()) {
                    if ((nodes + " " + shards + " " + values).matches(ONLY)) {
                        shapes.add(Arguments.of(nodes, shards, values));
                    }
                }
            }
        }
        return shapes.stream();
    }

    /** A single node has the memory that the manual promises to be enough, and a cluster's the least that is accepted. */
    @ParameterizedTest
    @MethodSource("shapes")
    @Tag("long")
    @Timeout(value = 30, unit = TimeUnit.MINUTES)
    void filledRestartedEmptiedAndFilledAgain(int nodes, int shards, Filling values) throws Exception {
        Prerequisites.require(Files.exists(Path.of("/proc/self/status")), "needs Linux's /proc");
        long megabytes = nodes > 1 ? MemoryPlan.minMemoryBytes(true, shards, true) >> 20 : shards > 16 ? 1024 : 512;
        var installation = new Installation(directory);
        if (nodes > 1) {
            var create = new ArrayList<>(List.of("cluster", "create", "--shards", "" + shards));
            Host.local(nodes).forEach(host -> create.add(host.client().toString()));
            tally.succeed(create.toArray(String[]::new));
        }
        try {
            start(installation, nodes, shards, megabytes);
            int sent = values.fill(home);
            long kept = Filling.count(home);
            stop();

            start(installation, nodes, shards, megabytes);
            assertThat(Filling.count(home)).isEqualTo(kept);
            Filling.empty(home, sent);
            assertThat(Filling.count(home)).isZero();
            values.fill(home);
            long keptAgain = Filling.count(home);
            stop();

            System.out.println(nodes + " node(s), " + shards + " shard(s), " + values + ": peak " + peakMegabytes
                    + " of " + megabytes + " MiB, with " + kept + " keys and then " + keptAgain);
            assertThat(kept * values.meanBytes()).as("the data that fits").isGreaterThan(16 << 20);
            assertThat(keptAgain).isGreaterThan(kept / 4 * 3);
            assertThat(peakMegabytes).isLessThanOrEqualTo(megabytes);
        } catch (RuntimeException e) {
            for (JavaProcess server : servers) {
                e.addSuppressed(new AssertionError(server.output()));
            }
            throw e;
        }
    }

    private void start(Installation installation, int nodes, int shards, long megabytes) throws Exception {
        String memory = megabytes + "m";
        if (nodes > 1) {
            for (int node = 0; node < nodes; node++) {
                servers.add(installation.start("", home.node(node), "serve", "--memory", memory));
            }
        } else {
            servers.add(
                    installation.start("", home, "serve", "--memory", memory, "--port", "0", "--shards", "" + shards));
        }
        for (JavaProcess server : servers) {
            server.awaitOutput("ready on");
        }
        if (nodes > 1) {
            tally.succeed("cluster", "status", "--wait", "4m");
        }
    }

    /** The peak is read until the process has gone, since its last checkpoints count too. */
    private void stop() throws Exception {
        servers.forEach(server -> peakMegabytes = Math.max(peakMegabytes, server.peakKilobytes() >> 10));
        servers.forEach(server -> ProcessHandle.of(server.pid()).ifPresent(ProcessHandle::destroy));
        for (boolean any = true; any; Thread.sleep(20)) {
            any = false;
            for (JavaProcess server : servers) {
                any |= server.isAlive();
                peakMegabytes = Math.max(peakMegabytes, server.peakKilobytes() >> 10);
            }
        }
        for (JavaProcess server : servers) {
            assertThat(server.awaitExit()).as(server.output()).isZero();
            assertThat(server.output()).doesNotContain("VIOLATION", "does not fit");
        }
        servers.clear();
    }
}
