package io.tallystick.enclave.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.enclave.side.TrustedSide;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.enclave.Call;
import io.tallystick.protocol.enclave.Opening;
import io.tallystick.protocol.verifier.Answer;
import io.tallystick.protocol.verifier.VerifierPort;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;

/**
 * Serves a {@link TrustedSide} over TCP, with a thread for each connection. Whoever connects is the host, and is
 * believed in nothing. A verifier lasts as long as its connection.
 *
 * <p>Connections and messages are bounded here, and each verifier bounds what it keeps. A host can still ask for more
 * of those than the heap holds. The connection that runs out is then dropped with its verifier, and the rest go on.
 */
public final class EnclaveServer implements Closeable {
    /** A message up to this size stays in its connection's own buffer. */
    private static final int SMALL_BYTES = 256 << 10;

    private static final int STREAM_BYTES = 16 << 10;
    private static final int OPENING_MILLISECONDS = 10_000;

    private final TrustedSide side;
    private final ServerSocket listener = new ServerSocket();
    private final int mostConnections;
    private final Set<Socket> connections = ConcurrentHashMap.newKeySet();

    /** Larger messages take turns, so that many shards need room for only one. */
    private final Semaphore largeTurn = new Semaphore(1, true);

    public EnclaveServer(TrustedSide side, InetSocketAddress address, int mostConnections) throws IOException {
        this.side = side;
        this.mostConnections = mostConnections;
        listener.setReuseAddress(true);
        listener.bind(address);
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** Returns when it is closed. */
    public void run() {
        while (!listener.isClosed()) {
            try {
                admit(listener.accept());
            } catch (IOException | OutOfMemoryError e) {
                // That connection is lost, and its host will make another.
            }
        }
    }

    private void admit(Socket socket) throws IOException {
        boolean started = false;
        try {
            if (connections.size() < mostConnections) {
                connections.add(socket);
                var thread = new Thread(() -> serve(socket), "tallystick-connection");
                thread.setDaemon(true);
                thread.start();
                started = true;
            }
        } finally {
            if (!started) {
                connections.remove(socket);
                socket.close();
            }
        }
    }

    private void serve(Socket socket) {
        try (socket) {
            socket.setTcpNoDelay(true);
            socket.setKeepAlive(true);
            new Conversation(socket).run();
        } catch (IOException gone) {
            // The host has died, or has no more use for it.
        } catch (OutOfMemoryError e) {
            System.err.println(
                    "tally: the verifier's process ran out of memory and dropped a connection; give it a larger heap");
        } finally {
            connections.remove(socket);
        }
    }

    private interface Handler {
        void handle(byte[] message, int length) throws IOException;
    }

    private final class Conversation {
        private final Socket socket;
        private final DataInputStream in;
        private final DataOutputStream out;
        private byte[] small = new byte[0];

        Conversation(Socket socket) throws IOException {
            this.socket = socket;
            this.in = new DataInputStream(new BufferedInputStream(socket.getInputStream(), STREAM_BYTES));
            this.out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream(), STREAM_BYTES));
        }

        void run() throws IOException {
            try {
                socket.setSoTimeout(OPENING_MILLISECONDS);
                int shard = Opening.parse(in.readNBytes(length(Opening.BYTES)));
                socket.setSoTimeout(0);
                if (shard == Opening.CALLS) {
                    converse(Call.MAX_BYTES, (message, length) -> call(Arrays.copyOf(message, length)));
                } else {
                    VerifierPort verifier = side.newVerifier(shard);
                    converse(VerifierPort.BATCH_BYTES, (message, length) -> execute(verifier, message, length));
                }
            } catch (MalformedException e) {
                refuse(e);
            }
        }

        private void converse(int mostBytes, Handler handler) throws IOException {
            send(Answer.DONE, new byte[0], new byte[0]);
            while (true) {
                int length = length(mostBytes);
                if (length <= SMALL_BYTES) {
                    small = length <= small.length ? small : new byte[Math.min(SMALL_BYTES, 2 * length)];
                    take(small, length, handler);
                } else {
                    largeTurn.acquireUninterruptibly();
                    try {
                        take(new byte[length], length, handler);
                    } finally {
                        largeTurn.release();
                    }
                }
            }
        }

        private int length(int most) throws IOException {
            int length = in.readInt();
            // Stops the host from having room set aside for whatever it likes.
            if (length < 0 || length > most) {
                throw new MalformedException("a message there may take at most " + most + " bytes");
            }
            return length;
        }

        private void take(byte[] room, int length, Handler handler) throws IOException {
            in.readFully(room, 0, length);
            handler.handle(room, length);
        }

        private void call(byte[] request) throws IOException {
            byte[] answer;
            try {
                answer = side.call(request);
            } catch (MalformedException | IOException e) {
                refuse(e);
                return;
            }
            send(Answer.DONE, new byte[0], answer);
        }

        private void execute(VerifierPort verifier, byte[] batch, int length) throws IOException {
            long start = System.nanoTime();
            byte[] output = verifier.execute(batch, length);
            send(
                    Answer.DONE,
                    new Buffer(Long.BYTES).i64(System.nanoTime() - start).toArray(),
                    output);
        }

        private void refuse(Exception reason) throws IOException {
            send(
                    Answer.REFUSED,
                    new byte[0],
                    String.valueOf(reason.getMessage()).getBytes(UTF_8));
        }

        private void send(int kind, byte[] head, byte[] body) throws IOException {
            out.writeInt(1 + head.length + body.length);
            out.write(kind);
            out.write(head);
            out.write(body);
            out.flush();
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : connections) {
            socket.close();
        }
    }
}
