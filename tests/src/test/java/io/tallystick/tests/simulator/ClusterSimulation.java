package io.tallystick.tests.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Mode;
import io.tallystick.client.TallystickException;
import io.tallystick.recovery.replica.Replica;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * One run of a cluster, decided wholly by its seed: three customers and a bank, while nodes crash, pause and are cut
 * off. On odd seeds one node also lies, mostly while it leads. Final results must be linearizable, no final write may be
 * lost, no lasting write may rest on a lie, every replica must come back by itself, and honest nodes must never cause an
 * alarm.
 */
final class ClusterSimulation {
    /** What a run got through, so that a test can tell that the runs are not trivial. */
    record Tally(
            Books.Totals books,
            long requests,
            long finalResults,
            long elections,
            long rebases,
            long rebuilds,
            long alarms) {
        Tally plus(Tally other) {
            return new Tally(
                    books.plus(other.books),
                    requests + other.requests,
                    finalResults + other.finalResults,
                    elections + other.elections,
                    rebases + other.rebases,
                    rebuilds + other.rebuilds,
                    alarms + other.alarms);
        }
    }

    private static final int CUSTOMERS = 3;

    private final World world;
    private final Random random;
    private final boolean lying;
    private final SimulatedNode liar;
    private final History history = new History();
    private final Bank bank;
    private final List<User> users = new ArrayList<>();

    ClusterSimulation(long seed) throws IOException {
        world = new World(seed);
        random = world.random;
        lying = seed % 2 != 0;
        liar = world.nodes.get(random.nextInt(World.NODES));
        bank = new Bank(world.cluster, world.scheduler, random, false, world::client);
    }

    Tally run() throws IOException {
        long requests = 0;
        world.scheduler.runUntil(world::isHealthy);
        for (int i = 0; i < CUSTOMERS; i++) {
            users.add(customer(i, random.nextInt(4) == 0 ? Mode.ONLINE : Mode.DEFERRED));
            int calls = 80 + random.nextInt(200);
            users.get(i).start(calls);
            requests += calls;
        }
        users.addAll(bank.tellers);
        bank.open(20);
        while (users.stream().anyMatch(user -> user.callsLeft > 0)) {
            advance(60);
            if (random.nextInt(5) == 0) {
                misfortune();
            }
            if (random.nextInt(12) == 0) {
                mend();
            }
        }
        audit();
        if (!lying) {
            assertThat(world.alarms).as("alarms against honest hosts").isEmpty();
            assertThat(users).as("violations seen from honest hosts").allMatch(user -> user.violations == 0);
            assertThat(history.writesReportedLost())
                    .as("acknowledged writes that honest hosts lost")
                    .isZero();
        }
        return new Tally(
                bank.check(),
                requests,
                history.check(),
                world.groups.stream().mapToLong(raft -> raft.elections).sum(),
                world.groups.stream().mapToLong(raft -> raft.rebases).sum(),
                world.nodes.stream().mapToLong(node -> node.rebuilds).sum(),
                world.alarms.size());
    }

    private Customer customer(int number, Mode mode) {
        return new Customer(
                "#" + number, history, world.scheduler, random, () -> world.client(world.cluster.admin, mode));
    }

    private void advance(int maxMillis) {
        world.scheduler.advance(Duration.ofNanos(world.millis(0, maxMillis)));
    }

    private void misfortune() throws IOException {
        int shard = random.nextInt(World.SHARDS);
        SimulatedNode any = world.nodes.get(random.nextInt(World.NODES));
        SimulatedNode victim = random.nextBoolean() ? world.leaderOf(shard).orElse(any) : any;
        switch (random.nextInt(lying ? 11 : 6)) {
            case 0 -> victim.crash(random.nextBoolean());
            case 1 -> victim.pause();
            case 2 -> world.isolate(victim.number);
            case 3 -> world.cut(victim.number, any.number);
            case 4 -> victim.transferLeadership(shard);
            case 5 ->
                world.nodes.stream().filter(node -> random.nextInt(3) == 0).forEach(node -> node.crash(true));
            default ->
                lie(IntStream.range(0, World.SHARDS)
                        .filter(led -> liar.role(led) == Replica.Role.LEADING)
                        .findFirst()
                        .orElse(shard));
        }
    }

    private void lie(int shard) throws IOException {
        ModelledRaft raft = world.groups.get(shard);
        ModelledRaft.Member member = raft.members.get(liar.number);
        boolean leads = liar.role(shard) == Replica.Role.LEADING;
        switch (random.nextInt(6)) {
            case 0 -> liar.garbleABatch();
            case 1 -> {
                liar.crash(false);
                liar.damageCheckpoint(shard);
            }
            case 2 -> member.garbleNextEntryThen = () -> liar.crash(false);
            case 3 -> {
                // It takes over as if the last records had never been committed.
                member.blindFrom = leads ? Long.MAX_VALUE : member.committed() + 1;
                advance(30);
                raft.favourite = member;
                raft.leader().ifPresent(ModelledRaft.Member::abdicate);
            }
            default -> {
                liar.damageMemory(shard);
                // A crash before the epoch closes leaves the followers with what the damage led to.
                advance(30);
                if (random.nextBoolean()) {
                    liar.crash(false);
                }
                raft.favourite = member;
            }
        }
    }

    private void mend() {
        world.mendNetwork();
        for (SimulatedNode node : world.nodes) {
            if (node.isAlive()) {
                node.resume();
            } else {
                node.start();
            }
        }
    }

    /** Whatever has happened, all the replicas must come back, and two of them must be able to show every final write. */
    private void audit() {
        liar.crash(false);
        mend();
        world.scheduler.runUntil(() -> users.stream().allMatch(user -> user.unfinished == 0));
        world.scheduler.runUntil(world::isHealthy);
        if (!lying) {
            world.leaderOf(0).orElseThrow().crash(true);
        }
        for (int attempt = 1; true; attempt++) {
            try {
                world.scheduler.await(customer(CUSTOMERS, Mode.ONLINE).audit());
                world.scheduler.await(bank.audit());
                break;
            } catch (TallystickException e) {
                // A lie may still come to light.
                assertThat(attempt).as(e + ", after " + world.alarms).isLessThan(5);
            }
        }
        world.scheduler.advance(Duration.ofSeconds(1));
    }
}
