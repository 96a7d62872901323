package io.tallystick.tests.simulator;

import io.tallystick.client.SimulatedNetwork;
import io.tallystick.enclave.counter.Endorser;
import io.tallystick.enclave.trust.EndorserFile;
import io.tallystick.enclave.verifier.Verifier;
import io.tallystick.recovery.log.VoidedTail;
import io.tallystick.shard.DurableFiles;
import io.tallystick.shard.ShardUnavailableException;
import io.tallystick.shard.engine.ShardOptions;
import io.tallystick.shard.link.AlarmException;
import io.tallystick.tests.support.Scheduler;
import io.tallystick.tests.support.SimulatedDisk;
import io.tallystick.tests.support.SimulatedShard;
import io.tallystick.tests.support.TestCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** The server: a real shard, verifier, log and endorser on a simulated disk, with their faults and lies. */
final class Machine implements SimulatedNetwork.Server {
    static final String DATA = "/data";
    static final String TRUST = "/trust";

    final SimulatedDisk disk = new SimulatedDisk();
    final List<AlarmException> alarms = new ArrayList<>();
    int crashes;
    int voidedTails;
    /** Whether connections break now and then. */
    boolean flaky;

    private final TestCluster cluster;
    private final Scheduler scheduler;
    private final Random random;
    private final ShardOptions options;
    private final Path counterPath = disk.path(TRUST + "/counter");
    private SimulatedShard running;
    private boolean garbleNextBatch;
    private boolean garbleNextMessage;

    Machine(TestCluster cluster, Scheduler scheduler, Random random, ShardOptions options) throws IOException {
        this.cluster = cluster;
        this.scheduler = scheduler;
        this.random = random;
        this.options = options;
        DurableFiles.createDirectory(counterPath.getParent());
        DurableFiles.replace(counterPath, EndorserFile.image(cluster.endorserStates.get(0)), true);
        start();
        scheduler.runUntil(this::isServing);
    }

    boolean isServing() {
        return running != null && running.shard.isServing();
    }

    /** Whether the machine needs a restart, because its shard has stopped or its disk has failed. */
    boolean isDown() {
        return running == null || running.failure != null || disk.hasFailed();
    }

    /** Starts as {@code tally recover} would. If the history is refused or the disk fails, it stays down. */
    void start() throws IOException {
        long accepted = tryStart(-1);
        if (accepted >= 0 && tryStart(accepted) < 0 && running != null) {
            voidedTails++;
        }
    }

    /** Returns how many records were accepted before an alarm, or -1 if there was none. */
    private long tryStart(long voidAfter) throws IOException {
        SimulatedShard starting = null;
        try {
            var file = new EndorserFile(counterPath);
            var verifier = new Verifier(cluster.secret, 0, cluster.random);
            starting = new SimulatedShard(
                    cluster,
                    0,
                    disk.path(DATA),
                    options,
                    scheduler,
                    List.of(new Endorser(cluster.secret, file.state(), file)),
                    (batch, length) -> verifier.execute(garbleNextBatch ? garble(batch, length) : batch, length),
                    () -> random.nextInt(2_000_000));
            if (voidAfter >= 0) {
                starting.log.voidAfter(voidAfter, new VoidedTail(disk.path(DATA + "/evidence")));
            }
            starting.start();
            running = starting;
        } catch (AlarmException e) {
            alarms.add(e);
            return starting.shard.acceptedRecords();
        } catch (IOException | ShardUnavailableException e) {
            if (!disk.hasFailed()) {
                throw e;
            }
        }
        return -1;
    }

    /** Kills the process. A power cut also loses what was not synced. */
    void crash(boolean powerCut) throws IOException {
        if (running != null) {
            if (running.failure instanceof AlarmException alarm) {
                alarms.add(alarm);
            }
            running.crash();
            running = null;
            crashes++;
        }
        garbleNextBatch = false;
        disk.mend();
        if (powerCut) {
            disk.cutPower(random);
        }
    }

    /** Why the shard stopped by itself, or null. */
    RuntimeException failure() {
        return running == null ? null : running.failure;
    }

    @Override
    public SimulatedNetwork.Wire accept(int shard, SimulatedNetwork.Wire toClient) {
        return isServing() ? unreliable(running.accept(unreliable(toClient))) : null;
    }

    private SimulatedNetwork.Wire unreliable(SimulatedNetwork.Wire wire) {
        return new SimulatedNetwork.Wire() {
            private boolean broken;

            @Override
            public void send(byte[] message) {
                if (flaky && !broken && random.nextInt(1500) == 0) {
                    broken = true;
                    wire.close();
                }
                // Once the disk has failed under a crash, the process is dead and says no more.
                if (broken || disk.hasFailed()) {
                    return;
                }
                int lie = garbleNextMessage ? random.nextInt(3) : -1;
                garbleNextMessage = false;
                switch (lie) {
                    case 0 -> {} // The message is dropped.
                    case 1 -> List.of(message, message).forEach(wire::send);
                    case 2 -> wire.send(garble(message, message.length));
                    default -> wire.send(message);
                }
            }

            @Override
            public void close() {
                wire.close();
            }
        };
    }

    // Lies.

    void garbleABatch() {
        garbleNextBatch = true;
    }

    void garbleAMessage() {
        garbleNextMessage = true;
    }

    void damageMemory() {
        if (running != null) {
            Damage.toMemory(running.pages, random);
        }
    }

    byte[] garble(byte[] bytes, int length) {
        garbleNextBatch = false;
        return Damage.garble(bytes, length, random);
    }
}
