package io.tallystick.tests.support;

import io.tallystick.node.lifecycle.Threads;
import io.tallystick.protocol.cluster.Address;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** A loopback port that passes connections on to another, and can be told to misbehave. */
public final class Proxy implements Closeable {
    private final ServerSocket listener;
    private final Address target;
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final Set<Socket> stranded = ConcurrentHashMap.newKeySet();
    private volatile boolean cut;
    private volatile boolean droppingReplies;
    private volatile Consumer<byte[]> forger = first -> {};
    private volatile Consumer<byte[]> recorder = passed -> {};

    public Proxy(Address target) throws IOException {
        this.target = target;
        this.listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        spawn(this::accept);
    }

    public Address address() {
        return new Address("127.0.0.1", listener.getLocalPort());
    }

    /** Like a pulled cable: nothing gets through and nothing is refused, and what was sent arrives once it is mended. */
    public void cut(boolean now) {
        cut = now;
    }

    /** The connections that are open now pass nothing more, as if TCP waited for ever to try again. New ones work. */
    public void strand() {
        stranded.addAll(sockets);
    }

    /** Ends every connection, and loses what was held up on it. */
    public void reset() throws IOException {
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    /** While it holds, the next bytes to come back on a connection end it instead. */
    public void dropReplies(boolean now) {
        droppingReplies = now;
    }

    /** Lets {@code change} alter the first bytes of each new connection. */
    public void forgeOpenings(Consumer<byte[]> change) {
        forger = change;
    }

    /** Tells {@code listener} all that passes, in either direction. */
    public void record(Consumer<byte[]> listener) {
        recorder = listener;
    }

    private void accept() throws IOException {
        while (true) {
            Socket caller = listener.accept();
            sockets.add(caller);
            spawn(() -> serve(caller));
        }
    }

    private void serve(Socket caller) throws IOException, InterruptedException {
        try (caller;
                var server = new Socket(target.host(), target.port())) {
            sockets.add(server);
            caller.setTcpNoDelay(true);
            server.setTcpNoDelay(true);
            spawn(() -> pump(server, caller, true));
            pump(caller, server, false);
        } finally {
            sockets.removeIf(Socket::isClosed);
        }
    }

    private void pump(Socket from, Socket to, boolean replies) throws IOException, InterruptedException {
        try (from;
                to) {
            byte[] bytes = new byte[1 << 16];
            boolean first = !replies;
            for (int count;
                    (count = from.getInputStream().read(bytes)) > 0 && !(replies && droppingReplies);
                    first = false) {
                while ((cut || stranded.contains(from)) && !listener.isClosed()) {
                    Thread.sleep(20);
                }
                if (first) {
                    forger.accept(bytes);
                }
                recorder.accept(Arrays.copyOf(bytes, count));
                to.getOutputStream().write(bytes, 0, count);
            }
            while (stranded.contains(from) && !listener.isClosed()) {
                Thread.sleep(20);
            }
        }
    }

    private interface Work {
        void run() throws IOException, InterruptedException;
    }

    private static void spawn(Work work) {
        Runnable untilClosed = () -> {
            try {
                work.run();
            } catch (IOException | InterruptedException closed) {
                // One of the ends has gone.
            }
        };
        Threads.daemon("proxy", untilClosed).start();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        reset();
    }
}
