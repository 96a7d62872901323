package io.tallystick.tests.lying;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import io.tallystick.client.Tallystick;
import io.tallystick.client.secrecy.DataKeys;
import io.tallystick.node.lifecycle.Threads;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.cell.Cell;
import io.tallystick.protocol.channel.Frame;
import io.tallystick.protocol.channel.Hello;
import io.tallystick.protocol.cluster.ClientConfig;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.Contact;
import io.tallystick.protocol.cluster.DataKeyName;
import io.tallystick.protocol.cluster.EnclavePolicy;
import io.tallystick.protocol.cluster.Keep;
import io.tallystick.protocol.verifier.Instruction;
import io.tallystick.tests.lying.ScriptedHost.Stored;
import io.tallystick.tests.support.Front;
import io.tallystick.tests.support.TestCluster;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** A {@link ScriptedHost} on a loopback port. It is honest, except that it can tell one lie. */
final class SocketHost implements Closeable {
    final Path config;

    /** What is shown in place of a cell. */
    enum Lie {
        /** Its remembered value, under the true version. */
        OLD_VALUE,
        /** The remembered cell, whose next key passes over any that came since. */
        OLD_CELL,
        /** The remembered cell that proved the same step, under its present stamp, so that only the sums give it away. */
        OLD_PROOF,
        /** The cell before it. */
        PREVIOUS_CELL,
        /** The cell after it. */
        NEXT_CELL
    }

    private record Disguise(String prefix, String real, String key, String value) {}

    private record Interlude(String text, Runnable action) {}

    private Lie lie;

    private final TestCluster cluster = new TestCluster(1, 1, 1);
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final Map<Integer, Socket> channels = new HashMap<>();
    private final AtomicReference<Interlude> interlude = new AtomicReference<>();
    private ScriptedHost host = new ScriptedHost(cluster, 0).create();
    private Map<String, Stored> remembered = Map.of();
    private List<byte[]> rememberedLog;
    private byte[] rememberedCounter;
    private Predicate<String> liesAbout = key -> false;
    private boolean certifying = true;
    private boolean crashing;
    private String hidden;
    private String misled;
    private String ledTo;
    private String altered;
    private UnaryOperator<String> alteration;
    private Disguise disguise;
    private int opened;

    SocketHost(Path directory, Front.Secrecy secrecy) throws IOException {
        var plain = new ClientConfig(cluster.admin, Contact.plain("127.0.0.1", listener.getLocalPort()), cluster.file);
        DataKeys keys = DataKeys.generate(false, cluster.random);
        Files.writeString(directory.resolve("data.key"), keys.revealText());
        ClientConfig client = secrecy == Front.Secrecy.PLAIN ? plain : plain.with(new DataKeyName("data.key", ""));
        config = Files.writeString(directory.resolve("client.conf"), client.revealText());
        Threads.daemon("host", this::accept).start();
    }

    synchronized void remember() {
        remembered = Map.copyOf(host.cells);
        rememberedLog = List.copyOf(host.log);
        rememberedCounter = cluster.endorserStates.get(0);
    }

    /** Starts again from what it remembers, with the counter rolled back too. */
    synchronized void rollBack() throws IOException {
        cluster.endorserStates.set(0, rememberedCounter);
        cluster.endorsers.set(0, cluster.restartEndorser(0));
        host.log.clear();
        host.log.addAll(rememberedLog);
        crash();
    }

    /** Has the owner keep the history of the keys with this prefix. */
    void keep(String prefix) throws IOException {
        List<Keep> keeps = List.of(new Keep(TestCluster.bytes(prefix), false));
        ClusterFile file = ClusterFile.sign(
                cluster.owner, 2, cluster.file.topology(), EnclavePolicy.NONE, keeps, cluster.file.clients());
        try (Tallystick client = Tallystick.open(config)) {
            client.updateClusterFile(file.bytes());
        }
    }

    synchronized int logLength() {
        return host.log.size();
    }

    /** Holds back the next frame that has this text until the action has run, as a slow network might. */
    <T> Future<T> before(String text, Callable<T> action) {
        var task = new FutureTask<>(action);
        interlude.set(new Interlude(text, task));
        return task;
    }

    /** The next step on the cell of such a key is shown something else. */
    synchronized void tell(Lie what, Predicate<String> key) {
        lie = what;
        liesAbout = key;
    }

    /** Stalls, and replaces this text, wherever a value has it, with text of the same length for the next step on that cell. */
    void alter(String text, String shown) {
        alter(text, value -> value.replace(text, shown));
    }

    /** Stalls, and changes the next value that has this text, for one step. The change must keep the value's length. */
    synchronized void alter(String text, UnaryOperator<String> change) {
        altered = text;
        alteration = change;
        stall();
    }

    /** From the first step that wants such a key until the crash, the host stalls and shows none of those keys. */
    synchronized void hide(String prefix) {
        hidden = prefix;
    }

    /** Stalls, and shows the next walk over keys with this prefix a false row whose next key is {@code next}. */
    synchronized void mislead(String prefix, String next) {
        misled = prefix;
        ledTo = next;
    }

    /** Stalls, and shows the next walk over keys with this prefix just one false row, under the version of {@code real}. */
    synchronized void disguise(String prefix, String real, String key, String value) {
        disguise = new Disguise(prefix, real, key, value);
    }

    private void showDisguised(String wanted) {
        Stored real = host.cells.get(disguise.real);
        stall();
        if (wanted.equals(disguise.key)) {
            host.stepAndForget(real.forged(disguise.key, "", disguise.value));
            disguise = null;
        } else {
            host.stepAndForget(real.forged(disguise.prefix, disguise.key, ""));
        }
        host.flush();
    }

    private void unlinkHidden() {
        String before = host.cells.lowerKey(hidden);
        host.cells.keySet().removeIf(key -> key.startsWith(hidden));
        Stored real = host.cells.get(before);
        byte[] cell = real.cell();
        byte[] next = requireNonNullElse(host.cells.higherKey(before), "").getBytes(ISO_8859_1);
        var forged = new Buffer();
        Cell.appendHeader(forged, Cell.flags(cell, 0), before.length(), next.length, Cell.valueLength(cell, 0))
                .raw(cell, Cell.VERSION_OFFSET, Cell.VERSION_BYTES + before.length())
                .raw(next)
                .raw(cell, Cell.valueAt(cell, 0), Cell.valueLength(cell, 0));
        host.cells.put(before, new Stored(forged.toArray(), real.stamp()));
        hidden = null;
        stall();
    }

    /** Closes no epoch until it has crashed. */
    synchronized void stall() {
        certifying = false;
    }

    synchronized void crashWhenAskedToVerify() {
        crashing = true;
    }

    synchronized void crash() throws IOException {
        for (Socket socket : channels.values()) {
            socket.close();
        }
        channels.clear();
        host = new ScriptedHost(cluster, 0).recover(List.copyOf(host.log));
        host.certify();
        certifying = true;
    }

    private void accept() {
        try {
            while (true) {
                Socket socket = listener.accept();
                Threads.daemon("host", () -> serve(socket)).start();
            }
        } catch (IOException closed) {
            // The test is over.
        }
    }

    private void serve(Socket socket) {
        try (socket) {
            socket.setTcpNoDelay(true);
            var in = new DataInputStream(socket.getInputStream());
            byte[] hello = in.readNBytes(in.readInt());
            int channel = open(socket, hello);
            while (true) {
                byte[] frame = in.readNBytes(in.readInt());
                Interlude due = interlude.get();
                if (due != null && Forger.text(frame).contains(due.text) && interlude.compareAndSet(due, null)) {
                    due.action.run();
                }
                answer(channel, hello, frame);
            }
        } catch (IOException closed) {
            // The client has gone.
        }
    }

    private synchronized int open(Socket socket, byte[] hello) throws IOException {
        channels.put(opened, socket);
        host.tell(Instruction.OPEN).u16(opened).sized(hello);
        send(opened, host.done());
        return opened++;
    }

    private synchronized void answer(int channel, byte[] hello, byte[] frame) throws IOException {
        if (!channels.containsKey(channel)) {
            throw new IOException("from before the crash");
        }
        try {
            host.serveFrame(channel, frame);
            while (host.hasRequest()) {
                host.begin(new Hello(hello).client());
                while (!host.interpreter.isDone()) {
                    step();
                }
            }
            byte[] reply = host.reply();
            host.commit();
            send(channel, reply);
            if (crashing && (Frame.flags(frame) & Frame.VERIFY) != 0) {
                crashing = false;
                crash();
            } else if (certifying && Frame.flags(frame) != 0) {
                host.certify();
                send(channel, host.notice(channel));
            }
        } catch (ScriptedHost.Caught caught) {
            send(channel, caught.alarm.message());
        }
    }

    private void step() {
        boolean inRange = host.interpreter.isInRange();
        String wanted = host.wanted();
        if (hidden != null && wanted.startsWith(hidden)) {
            unlinkHidden();
        }
        String key = host.provingKey();
        if (misled != null && inRange && wanted.startsWith(misled)) {
            misled = null;
            stall();
            host.stepAndForget(host.cells.get(key).forged(wanted, ledTo, ""));
            host.flush();
            return;
        }
        if (disguise != null && inRange && wanted.startsWith(disguise.prefix)) {
            showDisguised(wanted);
            return;
        }
        if (altered != null && !inRange && valueOf(key).contains(altered)) {
            host.stepAndForget(host.cells.get(key).withValue(alteration.apply(valueOf(key))));
            host.flush();
            altered = null;
            return;
        }
        // A range of Redis keys is the sweeper's, which must not use up the lie.
        if ((inRange && key.startsWith("redis:")) || !liesAbout.test(key)) {
            host.step();
            return;
        }
        liesAbout = other -> false;
        switch (lie) {
            case OLD_VALUE -> showOldValue(key);
            case OLD_CELL -> show(remembered.get(key));
            case OLD_PROOF -> showOldProof(key);
            case PREVIOUS_CELL -> show(host.cells.lowerEntry(key).getValue());
            case NEXT_CELL -> show(host.cells.higherEntry(key).getValue());
        }
    }

    private String valueOf(String key) {
        return Forger.text(Forger.valueOf(host.cells.get(key).cell()));
    }

    private void show(Stored cell) {
        host.step(cell);
        host.flush();
    }

    private void showOldProof(String key) {
        Map.Entry<String, Stored> old = new TreeMap<>(remembered).floorEntry(key);
        show(new Stored(old.getValue().cell(), host.cells.get(old.getKey()).stamp()));
    }

    private void showOldValue(String key) {
        Stored real = host.cells.get(key);
        byte[] old = Forger.valueOf(remembered.get(key).cell());
        host.step(real.withValue(Forger.text(old)));
        if (!certifying) {
            host.cells.put(key, real);
        }
    }

    private void send(int channel, byte[] message) throws IOException {
        byte[] framed = new Buffer().sized(message).toArray();
        channels.get(channel).getOutputStream().write(framed);
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
