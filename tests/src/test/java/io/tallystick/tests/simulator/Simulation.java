package io.tallystick.tests.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Mode;
import io.tallystick.client.SimulatedNetwork;
import io.tallystick.client.Tallystick;
import io.tallystick.client.TallystickException;
import io.tallystick.protocol.crypto.SigningKey;
import io.tallystick.shard.engine.ShardOptions;
import io.tallystick.tests.support.Scheduler;
import io.tallystick.tests.support.TestCluster;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;

/**
 * One run, decided wholly by its seed: three customers and a bank against a machine that crashes anywhere and, on odd
 * seeds, lies. Final results must be linearizable, no final write may be lost, no lasting write may rest on a lie, and an
 * honest host must never cause an alarm.
 */
final class Simulation {
    /** What a run got through, so that a test can tell that the runs are not trivial. */
    record Tally(
            Books.Totals books,
            long requests,
            long finalResults,
            long crashes,
            long checkpoints,
            long alarms,
            long voidedTails) {
        Tally plus(Tally other) {
            return new Tally(
                    books.plus(other.books),
                    requests + other.requests,
                    finalResults + other.finalResults,
                    crashes + other.crashes,
                    checkpoints + other.checkpoints,
                    alarms + other.alarms,
                    voidedTails + other.voidedTails);
        }
    }

    private static final int CUSTOMERS = 3;

    private final Scheduler scheduler = new Scheduler();
    private final History history = new History();
    private final Random random;
    private final boolean lying;
    private final TestCluster cluster;
    private final Machine machine;
    private final Bank bank;
    private final List<User> users = new ArrayList<>();
    private Map<String, byte[]> oldData;

    Simulation(long seed) throws IOException {
        random = new Random(new SplittableRandom(seed).nextLong());
        lying = seed % 2 != 0;
        cluster = new TestCluster(1, 1, seed);
        var options = new ShardOptions(
                Duration.ofMillis(20 + random.nextInt(300)),
                List.of(0L, 3000L, 1L << 30).get(random.nextInt(3)),
                ShardOptions.FEWEST_CACHED_NODES + random.nextInt(3),
                4000 + random.nextInt(40_000),
                random.nextLong());
        machine = new Machine(cluster, scheduler, random, options);
        machine.flaky = true;
        oldData = machine.disk.image(Machine.DATA);
        bank = new Bank(cluster, scheduler, random, false, this::client);
    }

    Tally run() throws Exception {
        long requests = 0;
        for (int i = 0; i < CUSTOMERS; i++) {
            users.add(customer(i, random.nextInt(4) == 0 ? Mode.ONLINE : Mode.DEFERRED));
            int calls = 150 + random.nextInt(400);
            users.get(i).start(calls);
            requests += calls;
        }
        users.addAll(bank.tellers);
        bank.open(30);
        while (users.stream().anyMatch(User::isBusy)) {
            scheduler.advance(Duration.ofNanos(random.nextInt(40_000_000)));
            if (machine.isDown()) {
                restart();
            } else if (users.stream().anyMatch(user -> user.callsLeft > 0) && random.nextInt(12) == 0) {
                misfortune();
            }
        }
        audit();
        if (!lying) {
            assertThat(machine.alarms).as("alarms against an honest host").isEmpty();
            assertThat(users).as("violations seen from an honest host").allMatch(user -> user.violations == 0);
        }
        return new Tally(
                bank.check(),
                requests,
                history.check(),
                machine.crashes,
                machine.disk.checkpointsPublished,
                machine.alarms.size(),
                machine.voidedTails);
    }

    private Customer customer(int number, Mode mode) {
        return new Customer("#" + number, history, scheduler, random, () -> client(cluster.admin, mode));
    }

    private Tallystick client(SigningKey key, Mode mode) {
        return SimulatedNetwork.client(
                cluster.config(key), mode, scheduler, machine, () -> random.nextInt(1_000_000), cluster.random);
    }

    private void misfortune() throws Exception {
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
        assertThat(machine.isDown() && !machine.disk.hasFailed())
                .as("its true data refused, with %s", machine.alarms)
                .isFalse();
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
            assertThat(machine.disk.image(Machine.DATA))
                    .as("the files after a refusal")
                    .isEqualTo(wrong);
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
        for (int attempt = 1; true; attempt++) {
            try {
                scheduler.await(customer(CUSTOMERS, Mode.ONLINE).audit());
                scheduler.await(bank.audit());
                break;
            } catch (TallystickException e) {
                // The network breaks now and then, and may still have a lie to tell.
                assertThat(attempt).as(e.toString()).isLessThan(5);
            }
        }
        scheduler.advance(Duration.ofSeconds(2));
    }
}
