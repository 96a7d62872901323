package io.tallystick.tests.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Mode;
import io.tallystick.client.SimulatedNetwork;
import io.tallystick.client.Tallystick;
import io.tallystick.client.secrecy.DataKeys;
import io.tallystick.protocol.cluster.ClientConfig;
import io.tallystick.protocol.cluster.DataKeyName;
import io.tallystick.tests.lying.ForgingHost;
import io.tallystick.tests.simulator.Coverage.Count;
import io.tallystick.tests.support.Scheduler;
import io.tallystick.tests.support.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs {@code -Dtallystick.forgerySeeds} {@link Seeds}, each with a bank and a customer against a host that forges cells,
 * and crashes before it is caught. No lie may leave a trace in a lasting write or a final result.
 */
class ForgerySimulatorTest {
    private static final int SEEDS = Seeds.count("tallystick.forgerySeeds", 100);

    private DataKeyName dataKey;

    @BeforeEach
    void writeDataKey(@TempDir Path directory) throws IOException {
        String text = DataKeys.generate(false, TestCluster.seeded(0)).revealText();
        Path file = Files.writeString(directory.resolve("data.key"), text);
        dataKey = new DataKeyName(file.toString(), "");
    }

    @Test
    @Timeout(value = 3, unit = TimeUnit.HOURS)
    @Tag("seeds")
    void noForgeryOutlastsTheCrashThatHidesIt() {
        Coverage total = Seeds.sum(SEEDS, this::run);
        total.assertAtLeast(Seeds.least(SEEDS, 10L * SEEDS), Count.LASTING_ORDERS, Count.FINAL_READS);
        total.assertAtLeast(Seeds.least(SEEDS, 10L * SEEDS), Count.FINAL_RESULTS, Count.FORGERIES);
        total.assertAtLeast(Seeds.least(SEEDS, SEEDS), Count.MISLED_ORDERS, Count.ALARMS, Count.DROPPED_RECORDS);
        assertThat(total.get(Count.CRASHES) - total.get(Count.ALARMS))
                .as("crashes before the host was caught")
                .isGreaterThanOrEqualTo(Seeds.least(SEEDS, 2L * SEEDS));
    }

    @Test
    void seedDecidesTheRun() {
        assertThat(run(7)).isEqualTo(run(7)).isNotEqualTo(run(9));
    }

    /** On one seed in four, the bank encrypts its values. */
    private Coverage run(long seed) {
        var scheduler = new Scheduler();
        Random random = Seeds.random(seed);
        var cluster = new TestCluster(1, 1, seed);
        var host = new ForgingHost(cluster, scheduler, random);
        BiFunction<ClientConfig, Mode, Tallystick> client = (config, mode) ->
                SimulatedNetwork.client(config, mode, scheduler, host, () -> random.nextInt(1_000_000), cluster.random);
        Workload.Connector plain = (key, mode) -> client.apply(cluster.config(key), mode);
        Workload.Connector encrypting =
                (key, mode) -> client.apply(cluster.config(key).with(dataKey), mode);
        var workload = new Workload(
                cluster, scheduler, random, plain, seed % 4 == 3 ? Optional.of(encrypting) : Optional.empty());

        workload.start(workload.customer(0, Mode.DEFERRED), 60);
        workload.startTellers(50);
        scheduler.runUntil(() -> !workload.isBusy());
        host.reform();
        workload.auditBank();
        workload.auditCustomers();
        scheduler.advance(Duration.ofSeconds(1));
        return workload.check()
                .add(Count.FORGERIES, host.forgeries)
                .add(Count.CRASHES, host.crashes)
                .add(Count.ALARMS, host.alarms)
                .add(Count.DROPPED_RECORDS, host.droppedRecords);
    }
}
