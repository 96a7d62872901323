package io.tallystick.tests.simulator;

import io.tallystick.tests.simulator.Coverage.Count;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.Random;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

/**
 * One run of a cluster, decided wholly by its seed: three customers, a bank and three traders, while nodes crash, pause and are cut
 * off. On odd seeds one node also lies, mostly while it leads. Final results must be linearizable, no final write may be
 * lost, no lasting write may rest on a lie, every replica must come back by itself, and honest nodes must never cause an
 * alarm.
 * On half the seeds the ledger's users run beside them, and their final answers must agree with the {@link Journal}.
 */
final class ClusterSimulation {
    private final World world;
    private final Random random;
    private final boolean lying;
    private final SimulatedNode liar;
    private final Workload workload;
    private final Optional<LedgerWorkload> ledger;

    ClusterSimulation(long seed) throws IOException {
        world = new World(seed);
        random = world.random;
        lying = seed % 2 != 0;
        liar = world.nodes.get(random.nextInt(World.NODES));
        workload = new Workload(world.cluster, world.scheduler, random, world::client);
        LongSupplier elections =
                () -> world.groups.stream().mapToLong(raft -> raft.elections).sum();
        ledger = LedgerWorkload.runsOn(seed)
                ? Optional.of(new LedgerWorkload(
                        world.cluster, new LedgerRun(world.scheduler, random, elections), world::skewedClient))
                : Optional.empty();
    }

    Coverage run() throws IOException {
        world.scheduler.runUntil(world::isHealthy);
        ledger.ifPresent(LedgerWorkload::beginKeeping);
        workload.startCustomers(80, 280);
        workload.startTellers(20);
        workload.startTraders(15);
        ledger.ifPresent(users -> workload.include(users.start(40)));
        world.thief.atWork = lying;
        while (workload.hasCallsLeft()) {
            advance(60);
            if (random.nextInt(5) == 0) {
                misfortune();
            }
            if (random.nextInt(12) == 0) {
                mend();
                world.scheduler.skip(Duration.ofSeconds(random.nextInt(200)));
            }
            if (lying && random.nextInt(3) == 0) {
                world.thief.meddle((shard, request) -> world.runOnLeader(liar.number, shard, request));
            }
        }
        audit();
        if (!lying) {
            workload.assertNoAlarmOrViolation(world.alarms);
            workload.history.assertNoAcknowledgedWriteWasLost();
        }
        Coverage coverage = workload.check()
                .plus(ledger.map(LedgerWorkload::check).orElseGet(Coverage::new))
                .plus(world.thief.coverage)
                .add(Count.ALARMS, world.alarms.size());
        world.groups.forEach(
                raft -> coverage.add(Count.ELECTIONS, raft.elections).add(Count.REBASES, raft.rebases));
        world.nodes.forEach(node -> coverage.add(Count.REBUILDS, node.rebuilds));
        return coverage;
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
                        .filter(liar::leads)
                        .findFirst()
                        .orElse(shard));
        }
    }

    private void lie(int shard) throws IOException {
        ModelledRaft raft = world.groups.get(shard);
        ModelledRaft.Member member = liar.member(shard);
        switch (random.nextInt(6)) {
            case 0 -> liar.garbleABatch();
            case 1 -> {
                liar.crash(false);
                liar.damageCheckpoint(shard);
            }
            case 2 -> member.garbleNextEntryThen = () -> liar.crash(false);
            case 3 -> {
                // The liar takes over as if the last records had never been committed.
                member.blindFrom = liar.leads(shard) ? Long.MAX_VALUE : member.committed() + 1;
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
        world.thief.atWork = false;
        mend();
        world.scheduler.runUntil(() -> !workload.isBusy());
        world.scheduler.runUntil(world::isHealthy);
        if (!lying) {
            world.leaderOf(0).orElseThrow().crash(true);
        }
        workload.awaitTidiness(world::leadersMetrics);
        workload.audit(world.alarms);
        ledger.ifPresent(users -> users.audit(world::leadersMetrics));
        world.scheduler.advance(Duration.ofSeconds(1));
    }
}
