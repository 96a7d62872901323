package io.tallystick.tests.lying;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.SimulatedNetwork;
import io.tallystick.client.SimulatedNetwork.Wire;
import io.tallystick.protocol.IntegrityException;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cell.Cell;
import io.tallystick.protocol.channel.Frame;
import io.tallystick.protocol.channel.Hello;
import io.tallystick.protocol.request.Op;
import io.tallystick.protocol.request.Request;
import io.tallystick.protocol.verifier.Instruction;
import io.tallystick.tests.lying.ScriptedHost.Answered;
import io.tallystick.tests.lying.ScriptedHost.Caught;
import io.tallystick.tests.lying.ScriptedHost.Stored;
import io.tallystick.tests.support.Scheduler;
import io.tallystick.tests.support.TestCluster;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/**
 * A {@link ScriptedHost} that writes its own script, for the simulator. Each incarnation is honest for a while, and then
 * shows forged cells and keeps the true ones. It serves on, so that clients act on what they saw, and crashes rather than
 * end the epoch that would expose it. The next incarnation replays as much of the log as the verifier accepts.
 */
public final class ForgingHost implements SimulatedNetwork.Server {
    public long forgeries;
    public long crashes;
    public long alarms;
    /** How many records it has dropped from the end of the log. */
    public long droppedRecords;

    private final TestCluster cluster;
    private final Scheduler scheduler;
    private final Random random;
    private final Forger forger;

    private Incarnation running;
    private int certifiedRecords;
    private boolean reformed;

    public ForgingHost(TestCluster cluster, Scheduler scheduler, Random random) {
        this.cluster = cluster;
        this.scheduler = scheduler;
        this.random = random;
        this.forger = new Forger(random);
        this.running = new Incarnation(new ScriptedHost(cluster, 0).create());
    }

    @Override
    public Wire accept(int shard, Wire toClient) {
        return running.new Session(toClient);
    }

    /** Crashes once more, and is honest from then on. */
    public void reform() {
        reformed = true;
        crash();
    }

    private void crash() {
        crashes++;
        Incarnation last = running;
        last.channels.values().forEach(Wire::close);
        List<byte[]> log = last.host.log;
        int kept = random.nextInt(6) == 0 ? random.nextInt(certifiedRecords, log.size() + 1) : log.size();
        var next = new ScriptedHost(cluster, 0);
        try {
            next.recover(log.subList(0, kept));
        } catch (Caught refused) {
            assertThat(last.liedToAWrite)
                    .as("an honest log was refused: " + refused.getMessage())
                    .isTrue();
            kept = next.log.size();
            assertThat(kept).as("records that replay, of those certified").isGreaterThanOrEqualTo(certifiedRecords);
            next = new ScriptedHost(cluster, 0).recover(log.subList(0, kept));
        }
        droppedRecords += log.size() - kept;
        next.certify();
        running = new Incarnation(next);
    }

    private long upTo(int millis) {
        return random.nextLong(TimeUnit.MILLISECONDS.toNanos(millis));
    }

    /** The host from one start to the next crash, and the tactics that it has picked for that time. */
    private final class Incarnation {
        private final ScriptedHost host;
        private final Map<Integer, Wire> channels = new TreeMap<>();
        /** The last lie about each wanted key, so that a compare can be shown what a read was. */
        private final Map<String, byte[]> told = new HashMap<>();

        private final long honestUntil = reformed ? Long.MAX_VALUE : scheduler.now() + upTo(120);
        private final int forgesOneIn = 2 << random.nextInt(5);
        /** If writes run only on true cells, the whole log is sure to replay. */
        private final boolean sparesWrites = random.nextInt(3) > 0;
        /** Whether it ends epochs whatever it has done, in the hope that the verifier misses something. */
        private final boolean gambles = random.nextInt(5) == 0;

        private boolean lied;
        private boolean liedToAWrite;
        private int opened;
        private boolean epochAwaited;
        private boolean endingEpoch;

        Incarnation(ScriptedHost host) {
            this.host = host;
            certifiedRecords = host.log.size();
        }

        /** Does nothing once this incarnation has crashed. */
        private void act(Runnable action) {
            try {
                if (equals(running)) {
                    action.run();
                }
            } catch (Caught caught) {
                assertThat(lied).as("a false alarm: " + caught.getMessage()).isTrue();
                alarms++;
                if (random.nextInt(4) == 0) {
                    channels.values().forEach(client -> client.send(caught.alarm.message()));
                }
                crash();
            }
        }

        private void within(int millis, Runnable action) {
            scheduler.schedule(() -> act(action), upTo(millis));
        }

        private final class Session implements Wire {
            private final int channel = opened++;
            private final Wire toClient;
            private Hello hello;

            Session(Wire toClient) {
                this.toClient = toClient;
            }

            @Override
            public void send(byte[] message) {
                if (!Incarnation.this.equals(running)) {
                    toClient.close();
                }
                act(hello == null ? () -> open(message) : () -> answer(message));
            }

            private void open(byte[] message) {
                hello = new Hello(message);
                Answered answer = host.open(channel, message);
                toClient.send(answer.bytes());
                if (answer.done()) {
                    channels.put(channel, toClient);
                }
            }

            private void answer(byte[] frame) {
                host.serveFrame(channel, frame);
                for (Reader requests = Frame.requests(frame); requests.hasMore(); ) {
                    host.begin(hello.client());
                    run(mayWrite(requests.sized()));
                }
                byte[] reply = host.reply();
                host.commit();
                toClient.send(reply);
                awaitEpoch();
            }

            @Override
            public void close() {
                if (channels.remove(channel) != null) {
                    host.tell(Instruction.CLOSE).u16(channel);
                }
            }
        }

        private static boolean mayWrite(byte[] request) {
            var operations = new ArrayList<Op>();
            Request.forEach(request, 0, request.length, (op, at, length) -> operations.add(op));
            return operations.stream().anyMatch(Op::writesKey);
        }

        private void run(boolean mayWrite) {
            boolean mayLie = scheduler.now() > honestUntil && !(mayWrite && sparesWrites);
            while (!host.interpreter.isDone()) {
                String wanted = host.wanted();
                Stored truth = host.cells.get(host.provingKey());
                forger.see(truth.cell());
                byte[] lie = mayLie ? lie(truth.cell(), wanted) : null;
                try {
                    if (lie == null) {
                        host.step();
                    } else {
                        liedToAWrite |= mayWrite;
                        show(new Stored(lie, stampInPlaceOf(truth)));
                    }
                } catch (IntegrityException refusedHere) {
                    // The verifier runs the same code, and raises the alarm.
                    host.flush();
                    throw refusedHere;
                }
                host.flush();
            }
        }

        /** A forged cell, or null to show the true one. A cell that is sure to be refused is seldom picked. */
        private byte[] lie(byte[] truth, String wanted) {
            boolean repeats = told.containsKey(wanted) && random.nextBoolean();
            if (!repeats && random.nextInt(forgesOneIn) > 0) {
                return null;
            }
            byte[] lie = repeats ? told.get(wanted) : forger.forge(truth, wanted);
            if (!host.interpreter.isProvedBy(lie, 0) && random.nextInt(20) > 0) {
                return null;
            }
            told.put(wanted, lie);
            return lie;
        }

        /** The newest stamp leaves an older epoch in balance. A gambler also tries the one that the cell is about to get. */
        private long stampInPlaceOf(Stored truth) {
            return gambles ? List.of(truth.stamp(), host.clock, host.clock + 1).get(random.nextInt(3)) : host.clock;
        }

        /** Forgets the forgery afterwards, unless the step wrote over it. Then it has to build on the outcome. */
        private void show(Stored forged) {
            lied = true;
            forgeries++;
            String key = Forger.text(Cell.key(forged.cell(), 0));
            Stored displaced = host.cells.remove(key);
            host.apply(host.load(forged));
            boolean kept = host.loaded.contains(forged.cell());
            host.storeAll();
            if (kept) {
                host.cells.compute(key, (same, stored) -> displaced);
            }
        }

        private void awaitEpoch() {
            epochAwaited = true;
            if (!endingEpoch) {
                endingEpoch = true;
                within(20, this::startEpoch);
            }
        }

        private void startEpoch() {
            if (lied && !gambles) {
                within(40, ForgingHost.this::crash);
                return;
            }
            epochAwaited = false;
            int records = host.log.size();
            host.tell(Instruction.START_EPOCH);
            within(10, () -> certify(records));
        }

        /** Certifies the older epoch, whatever lies the newer one holds by now. */
        private void certify(int records) {
            host.sweepAndClose();
            host.certifyClosed();
            certifiedRecords = records;
            channels.forEach((channel, client) -> client.send(host.notice(channel)));
            endingEpoch = false;
            if (epochAwaited) {
                awaitEpoch();
            }
        }
    }
}
