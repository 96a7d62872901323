package io.tallystick.tests.support;

import io.tallystick.client.SimulatedNetwork;
import io.tallystick.enclave.counter.Endorser;
import io.tallystick.enclave.verifier.Verifier;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.recovery.FileLog;
import io.tallystick.recovery.LocalCounter;
import io.tallystick.shard.Connection;
import io.tallystick.shard.Environment;
import io.tallystick.shard.Session;
import io.tallystick.shard.Shard;
import io.tallystick.shard.ShardOptions;
import io.tallystick.shard.ShardUnavailableException;
import io.tallystick.shard.link.AlarmException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** One incarnation of the real shard, verifier and log, driven by a {@link Scheduler}. */
public final class SimulatedShard {
    public final MemoryPages pages = new MemoryPages();
    public final Shard shard;
    /** What stopped the shard, if anything has. */
    public RuntimeException failure;

    private final Scheduler scheduler;
    private final FileLog log;
    private final List<SimulatedNetwork.Wire> clients = new ArrayList<>();
    private long pollDue = Long.MAX_VALUE;
    private boolean crashed;

    public SimulatedShard(TestCluster cluster, int number, Path directory, ShardOptions options, Scheduler scheduler)
            throws IOException {
        this.scheduler = scheduler;
        boolean isNew = !Files.exists(directory);
        if (isNew) {
            FileLog.create(directory, cluster.file);
        }
        log = new FileLog(directory, this::later, this::wake);
        Endorser endorser = cluster.endorsers.get(0);
        var counter = new LocalCounter(endorser::answer, endorser::promisedEra, Runnable::run);
        var verifier = new Verifier(cluster.secret, number, cluster.random);
        shard = new Shard(
                number,
                options,
                new Environment(verifier, Runnable::run, pages, log, counter, scheduler::now, this::wake));
        shard.start(isNew ? cluster::signGenesis : null);
        wake();
        scheduler.runUntil(() -> shard.isServing() || failure != null);
    }

    public SimulatedNetwork.Wire accept(SimulatedNetwork.Wire toClient) {
        clients.add(toClient);
        Session session = shard.connect(new Connection() {
            @Override
            public void send(byte[] head, byte[] body, Runnable gone) {
                toClient.send(new Buffer().raw(head).raw(body).toArray());
                gone.run();
            }

            @Override
            public void consumed(byte[] message) {}

            @Override
            public void close() {
                toClient.close();
            }
        });
        return new SimulatedNetwork.Wire() {
            @Override
            public void send(byte[] message) {
                session.receive(message);
            }

            @Override
            public void close() {
                session.disconnected();
            }
        };
    }

    public void crash() throws IOException {
        crashed = true;
        log.close();
        clients.forEach(SimulatedNetwork.Wire::close);
    }

    private void later(Runnable task) {
        scheduler.schedule(task, 100_000);
    }

    private void wake() {
        pollIn(0);
    }

    private void pollIn(long nanos) {
        long due = scheduler.now() + Math.max(nanos, 1000);
        if (nanos < Long.MAX_VALUE && due < pollDue) {
            pollDue = due;
            scheduler.schedule(() -> poll(due), due - scheduler.now());
        }
    }

    private void poll(long due) {
        if (!crashed && due == pollDue) {
            pollDue = Long.MAX_VALUE;
            try {
                pollIn(shard.poll());
            } catch (AlarmException | ShardUnavailableException e) {
                failure = e;
                wake();
            }
        }
    }
}
