package io.tallystick.tests.support;

import io.tallystick.client.SimulatedNetwork;
import io.tallystick.enclave.counter.Endorser;
import io.tallystick.enclave.verifier.Verifier;
import io.tallystick.protocol.verifier.VerifierPort;
import io.tallystick.recovery.checkpoint.FileCheckpoints;
import io.tallystick.recovery.counter.JointCounter;
import io.tallystick.recovery.counter.LocalCounter;
import io.tallystick.recovery.log.FileLog;
import io.tallystick.shard.Counter;
import io.tallystick.shard.Courier;
import io.tallystick.shard.ShardUnavailableException;
import io.tallystick.shard.engine.Environment;
import io.tallystick.shard.engine.MemoryBudget;
import io.tallystick.shard.engine.Origin;
import io.tallystick.shard.engine.Shard;
import io.tallystick.shard.engine.ShardOptions;
import io.tallystick.shard.link.AlarmException;
import io.tallystick.shard.store.ResidentPages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;

/** One incarnation of the real shard, verifier and log, driven by a {@link Scheduler}. */
public final class SimulatedShard {
    public final MemoryPages pages = new MemoryPages();
    public final MemoryBudget memory = MemoryBudget.unlimited();
    public final Shard shard;
    public final FileLog log;
    /** What stopped the shard, if anything has. */
    public RuntimeException failure;

    /** How it reaches the other shards. */
    public Courier courier = Courier.NONE;

    private final Scheduler scheduler;
    private final LongSupplier diskNanos;
    private final Origin origin;
    private final List<SimulatedNetwork.Wire> clients = new ArrayList<>();
    private final Poller poller;
    private boolean started;
    private boolean crashed;

    public SimulatedShard(TestCluster cluster, int number, Path directory, ShardOptions options, Scheduler scheduler)
            throws IOException {
        this(
                cluster,
                number,
                directory,
                options,
                scheduler,
                cluster.endorsers,
                new Verifier(cluster.secret, number, cluster.random),
                () -> 100_000);
        start();
        scheduler.runUntil(() -> shard.isServing() || failure != null);
    }

    /** Each write to the disk waits for {@code diskNanos} first. The caller must {@link #start} it. */
    public SimulatedShard(
            TestCluster cluster,
            int number,
            Path directory,
            ShardOptions options,
            Scheduler scheduler,
            List<Endorser> endorsers,
            VerifierPort verifier,
            LongSupplier diskNanos)
            throws IOException {
        this.scheduler = scheduler;
        this.poller = new Poller(scheduler, Runnable::run, this::poll);
        this.diskNanos = diskNanos;
        boolean isNew = !Files.exists(directory);
        if (isNew) {
            FileLog.create(directory, cluster.file);
        }
        log = new FileLog(directory, new Worker(), poller::wake);
        var checkpoints = new FileCheckpoints(directory);
        origin = new Origin(
                cluster.file, checkpoints, log, isNew ? (request, reached) -> cluster.signGenesis(request) : null);
        var counterThread = new Worker();
        // A start waits for its promise, so that one round cannot be left to the scheduler.
        Executor thread = task -> {
            if (started) {
                counterThread.execute(task);
            } else {
                task.run();
            }
        };
        var counter = new JointCounter(endorsers.stream()
                .<Counter>map(endorser -> new LocalCounter(endorser::answer, endorser::promisedEra, thread))
                .toList());
        var environment = new Environment(
                verifier,
                Runnable::run,
                new ResidentPages(pages),
                memory,
                log,
                checkpoints,
                new Worker(),
                counter,
                (to, request) -> courier.carry(to, request),
                scheduler::now,
                scheduler::timeOfDay,
                poller::wake);
        shard = new Shard(number, options, environment);
    }

    public void start() {
        shard.start(origin);
        started = true;
        poller.wake();
    }

    public SimulatedNetwork.Wire accept(SimulatedNetwork.Wire toClient) {
        clients.add(toClient);
        return Wires.to(shard.connect(Wires.connection(toClient)));
    }

    public void crash() throws IOException {
        crashed = true;
        log.close();
        clients.forEach(SimulatedNetwork.Wire::close);
    }

    /** A background thread: its tasks run in order, each after a delay, and none after a crash. */
    private final class Worker implements Executor {
        private long last;

        @Override
        public void execute(Runnable task) {
            last = Math.max(last, scheduler.now()) + diskNanos.getAsLong();
            Runnable unlessCrashed = () -> {
                if (!crashed) {
                    task.run();
                }
            };
            scheduler.schedule(unlessCrashed, last - scheduler.now());
        }
    }

    private long poll() {
        try {
            return crashed ? Long.MAX_VALUE : shard.poll();
        } catch (AlarmException | ShardUnavailableException e) {
            failure = e;
            return Long.MAX_VALUE;
        }
    }
}
