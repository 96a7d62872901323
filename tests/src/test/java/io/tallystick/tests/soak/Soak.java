package io.tallystick.tests.soak;

import static io.tallystick.tests.support.Programs.words;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.node.home.Home;
import io.tallystick.owner.cluster.Host;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.JavaProcess;
import io.tallystick.tests.support.Prerequisites;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Three nodes under YCSB, transfers with history, both front ends, SQL and receipts. A node is killed every three minutes, and two shards
 * grow to four across the second kill. Run it with {@code -Psoak}. Node 0 and the front ends are never killed, since a restart would hide a leak.
 */
@Tag("alone")
class Soak extends HomeFixture {
    /** Each third must span several checkpoints of a log of the default size, or its medians would depend on chance. */
    private static final Duration LENGTH = Duration.ofMinutes(Integer.getInteger("tallystick.soakMinutes", 60));

    private static final Duration TICK = Duration.ofSeconds(5);
    private static final int TICKS_BETWEEN_KILLS = 36;
    private static final int TICKS_DOWN = 4;

    /** Just before the second kill. That is early, so that the stores which are compared have the same shards. */
    private static final int TICK_OF_GROWTH = TICKS_BETWEEN_KILLS * 3 / 2 - 1;

    private final List<JavaProcess> started = new ArrayList<>();
    private final JavaProcess[] nodes = new JavaProcess[3];
    private final Footprints footprints = new Footprints();
    private JavaProcess gateway;
    private JavaProcess http;

    @AfterEach
    void stopAll() throws IOException {
        for (JavaProcess process : started) {
            process.close();
            System.out.println("-- " + process.pid() + "\n" + process.output());
        }
    }

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    void nothingIsLostAndNothingGrows() throws Exception {
        Stream<String> hosts = Host.local(3).stream().map(host -> host.client().toString());
        tally.succeed(words("cluster create --shards 2", hosts.toArray(String[]::new)));
        for (int node = 0; node < nodes.length; node++) {
            start(node);
        }
        tally.succeed("cluster", "status", "--wait", "3m");
        tally.succeed("keep", "add", LedgerTraffic.KEPT);
        assertThat(ycsb("load").awaitExit()).isZero();
        gateway = launch(home, "gateway", "--port", "0").awaitOutput("ready on");
        http = launch(home, "http", "--port", "0").awaitOutput("ready on");
        String limits = "-p operationcount=" + Integer.MAX_VALUE + " -p maxexecutiontime=" + LENGTH.toSeconds();
        // Whole records are written, so that the logs fill and checkpoints are taken.
        JavaProcess ycsb = ycsb("run", words("-target 400 -p writeallfields=true " + limits));

        try (var workers = new Workers()) {
            var ledger = new LedgerTraffic(workers, home);
            var sql = new SqlTraffic(workers, home);
            var receipts = new ReceiptTraffic(workers, home);
            FrontEndTraffic.throughGateway(workers, portOf(gateway));
            String token = Files.readAllLines(home.root().resolve("http.token")).get(0);
            FrontEndTraffic.throughHttp(workers, portOf(http), token);

            runToTheEnd(workers, ycsb);
            System.out.println(footprints);
            tally.succeed("cluster", "status", "--wait", "3m");
            workers.finish();
            System.out.println(workers);
            ledger.audit();
            sql.audit();
            receipts.audit();
        }
        assertThat(ycsb.awaitExit()).as("a kill leaves some outcomes unknown").isIn(0, 4);
        assertThat(ycsb.output()).contains("[VERIFY], Return=OK").doesNotContain("UNEXPECTED_STATE", "NOT_FOUND");
        tally.succeed("verify", "--full");
        for (JavaProcess process : started) {
            assertThat(process.output()).doesNotContainIgnoringCase("integrity violation");
        }
        footprints.assertFlat();
    }

    private void runToTheEnd(Workers workers, JavaProcess ycsb) throws Exception {
        var growth = new FutureTask<>(() -> System.out.println(tally.succeed("shard", "grow", "--to", "4")), true);
        boolean down = false;
        long end = System.nanoTime() + LENGTH.toNanos();
        for (int tick = 1; System.nanoTime() < end || down; tick++) {
            Thread.sleep(TICK.toMillis());
            int victim = 1 + (tick + TICKS_BETWEEN_KILLS / 2) / TICKS_BETWEEN_KILLS % 2;
            if (tick % TICKS_BETWEEN_KILLS == TICKS_BETWEEN_KILLS / 2) {
                assertThat(nodes[victim].isAlive()).isTrue();
                nodes[victim].close();
                down = true;
                System.out.println("killed node " + victim + "; " + workers + "; " + footprints.latest());
            } else if (tick % TICKS_BETWEEN_KILLS == TICKS_BETWEEN_KILLS / 2 + TICKS_DOWN) {
                start(victim);
                down = false;
            }
            if (tick == TICK_OF_GROWTH) {
                new Thread(growth).start();
            } else if (growth.isDone()) {
                growth.get();
            }
            sampleFootprints();
            workers.assertSound();
            boolean runsToTheEnd = ycsb.isAlive() || end - System.nanoTime() < TICK.toNanos() * 12;
            assertThat(runsToTheEnd).as(ycsb.output()).isTrue();
        }
        assertThat(growth).as("the shards have grown").isDone();
    }

    private void sampleFootprints() throws IOException {
        footprints.sample("node 0", nodes[0].pid());
        footprints.sample("gateway", gateway.pid());
        footprints.sample("HTTP", http.pid());
        for (int node = 0; node < nodes.length; node++) {
            footprints.sampleDisk("node " + node, home.node(node).root());
        }
    }

    private static int portOf(JavaProcess frontEnd) throws IOException {
        return Integer.parseInt(frontEnd.output().replaceFirst("(?s).*ready on \\S+:(\\d+).*", "$1"));
    }

    private void start(int node) throws IOException {
        nodes[node] = launch(home.node(node), "serve", "--http-port", "0");
    }

    private JavaProcess ycsb(String phase, String... more) throws IOException {
        Path workload = Prerequisites.ROOT.resolve("client/ycsb/workloads/workloada");
        var arguments = new ArrayList<>(List.of("ycsb", phase, "-P", workload.toString()));
        arguments.addAll(List.of(words("-threads 16 -p recordcount=10000 -p dataintegrity=true", more)));
        return launch(home, arguments.toArray(String[]::new));
    }

    /** With the real launcher and its defaults. */
    private JavaProcess launch(Home on, String... arguments) throws IOException {
        Path launcher = Prerequisites.ROOT.resolve("bin/tally");
        var command = new ArrayList<>(List.of("env", "TALLY_HOME=" + on.root(), launcher.toString()));
        command.addAll(List.of(arguments));
        started.add(JavaProcess.of(directory, command));
        return started.get(started.size() - 1);
    }
}
