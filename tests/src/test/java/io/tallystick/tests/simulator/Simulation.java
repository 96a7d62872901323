package io.tallystick.tests.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Mode;
import io.tallystick.client.SimulatedNetwork;
import io.tallystick.client.Tallystick;
import io.tallystick.protocol.crypto.SigningKey;
import io.tallystick.tests.simulator.Coverage.Count;
import io.tallystick.tests.support.Scheduler;
import io.tallystick.tests.support.TestCluster;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/**
 * One run, decided wholly by its seed: three customers and a bank against a machine that crashes anywhere and, on odd
 * seeds, lies. Final results must be linearizable, no final write may be lost, no lasting write may rest on a lie, and an
 * honest host must never cause an alarm.
 */
final class Simulation {
    private final Scheduler scheduler = new Scheduler();
    private final Random random;
    private final boolean lying;
    private final TestCluster cluster;
    private final Machine machine;
    private final Workload workload;
    private Map<String, byte[]> oldData;

    Simulation(long seed) throws IOException {
        random = Seeds.random(seed);
        lying = seed % 2 != 0;
        cluster = new TestCluster(1, 1, seed);
        machine = new Machine(cluster, scheduler, random, Seeds.shardOptions(random, 4000));
        machine.flaky = true;
        oldData = machine.disk.image(Machine.DATA);
        workload = new Workload(cluster, scheduler, random, this::client);
    }

    Coverage run() throws IOException {
        workload.startCustomers(150, 550);
        workload.startTellers(30);
        while (workload.isBusy()) {
            scheduler.advance(Duration.ofNanos(random.nextInt(40_000_000)));
            if (machine.isDown()) {
                restart();
            } else if (workload.hasCallsLeft() && random.nextInt(12) == 0) {
                misfortune();
            }
        }
        audit();
        if (!lying) {
            workload.assertNoAlarmOrViolation(machine.alarms);
        }
        return workload.check()
                .add(Count.CRASHES, machine.crashes)
                .add(Count.CHECKPOINTS, machine.disk.checkpointsPublished)
                .add(Count.ALARMS, machine.alarms.size())
                .add(Count.VOIDED_TAILS, machine.voidedTails);
    }

    private Tallystick client(SigningKey key, Mode mode) {
        return SimulatedNetwork.client(
                cluster.config(key), mode, scheduler, machine, () -> random.nextInt(1_000_000), cluster.random);
    }

    private void misfortune() throws IOException {
        switch (random.nextInt(lying ? 7 : 2)) {
            case 0 -> restart();
            case 1 -> machine.disk.failAfter(random.nextInt(30));
            case 2 -> machine.garbleABatch();
            case 3 -> machine.garbleAMessage();
            case 4 -> startOnWrongData();
            default -> {
                machine.damageMemory();
                // A crash before the epoch closes is the host's chance to keep what the damage led to.
                scheduler.advance(Duration.ofMillis(random.nextInt(30)));
                if (random.nextBoolean()) {
                    restart();
                }
            }
        }
    }

    private void restart() throws IOException {
        if (!lying && !machine.disk.hasFailed()) {
            assertThat(machine.failure()).as("why an honest shard stopped").isNull();
        }
        machine.crash(random.nextBoolean());
        scheduler.advance(Duration.ofMillis(random.nextInt(50)));
        if (random.nextInt(4) == 0) {
            machine.disk.failAfter(random.nextInt(12));
        }
        machine.start();
        boolean refused = machine.isDown() && !machine.disk.hasFailed();
        assertThat(refused).as("its true data refused, with %s", machine.alarms).isFalse();
    }

    /** Starts on an old or damaged directory. If that is refused, the true one is put back. */
    private void startOnWrongData() throws IOException {
        machine.crash(false);
        Map<String, byte[]> truth = machine.disk.image(Machine.DATA);
        var wrong = new TreeMap<>(random.nextBoolean() ? oldData : truth);
        String victim = List.copyOf(wrong.keySet()).get(random.nextInt(wrong.size()));
        byte[] bytes = wrong.get(victim);
        switch (random.nextInt(4)) {
            case 0 -> wrong.put(victim, machine.garble(bytes, bytes.length));
            case 1 -> wrong.put(victim, Arrays.copyOf(bytes, random.nextInt(bytes.length + 1)));
            case 2 -> wrong.remove(victim);
            default -> {}
        }
        oldData = truth;
        machine.disk.restore(Machine.DATA, wrong);
        machine.start();
        if (machine.isDown()) {
            Map<String, byte[]> left = machine.disk.image(Machine.DATA);
            assertThat(left).as("the files after a refusal").isEqualTo(wrong);
            machine.disk.restore(Machine.DATA, truth);
            machine.start();
        }
    }

    /** Whatever has happened, the store must come up from its true data, and show every final write. */
    private void audit() throws IOException {
        machine.crash(true);
        machine.start();
        assertThat(machine.isDown())
                .as("down for good, after %s", machine.alarms)
                .isFalse();
        scheduler.runUntil(machine::isServing);
        workload.audit(machine.alarms);
        scheduler.advance(Duration.ofSeconds(2));
    }
}
