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
import jdk.net.ExtendedSocketOptions;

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

    /** How long a host may be silent in its opening, or in a large message while others may be waiting. */
    private static final int SILENCE_MILLISECONDS = 5000;

    /** A host whose machine has lost power never closes its connections, and their verifiers take memory. */
    private static final int KEEP_ALIVE_SECONDS = 5;

    private final TrustedSide side;
    private final ServerSocket listener = new ServerSocket();
    private final int maxConnections;
    private final Set<Socket> connections = ConcurrentHashMap.newKeySet();

    /** Larger messages take turns, so that many shards need room for only one. */
    private final Semaphore largeTurn = new Semaphore(1, true);

    public EnclaveServer(TrustedSide side, InetSocketAddress address, int maxConnections) throws IOException {
        this.side = side;
        this.maxConnections = maxConnections;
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
            if (connections.size() < maxConnections) {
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
            if (socket.supportedOptions().contains(ExtendedSocketOptions.TCP_KEEPIDLE)) {
                socket.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, KEEP_ALIVE_SECONDS);
                socket.setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, KEEP_ALIVE_SECONDS);
            }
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
        /** Returns the answer, which begins with its kind. */
        Buffer handle(byte[] message, int length);
    }

    private Buffer call(byte[] request, int length) {
        try {
            return done().raw(side.call(Arrays.copyOf(request, length)));
        } catch (MalformedException | IOException e) {
            return refusal(e);
        }
    }

    private static Buffer execute(VerifierPort verifier, byte[] batch, int length) {
        long start = System.nanoTime();
        byte[] output = verifier.execute(batch, length);
        return done().i64(System.nanoTime() - start).raw(output);
    }

    private static Buffer done() {
        return new Buffer().u8(Answer.DONE);
    }

    private static Buffer refusal(Exception reason) {
        return new Buffer()
                .u8(Answer.REFUSED)
                .raw(String.valueOf(reason.getMessage()).getBytes(UTF_8));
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
                socket.setSoTimeout(SILENCE_MILLISECONDS);
                int shard = Opening.parse(in.readNBytes(length(Opening.BYTES)));
                socket.setSoTimeout(0);
                if (shard == Opening.CALLS) {
                    converse(Call.MAX_BYTES, EnclaveServer.this::call);
                } else {
                    VerifierPort verifier = side.newVerifier(shard);
                    converse(VerifierPort.BATCH_BYTES, (batch, length) -> execute(verifier, batch, length));
                }
            } catch (MalformedException e) {
                send(refusal(e));
            }
        }

        private void converse(int maxBytes, Handler handler) throws IOException {
            send(done());
            while (true) {
                int length = length(maxBytes);
                send(length <= SMALL_BYTES ? takeSmall(length, handler) : takeLarge(length, handler));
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

        private Buffer takeSmall(int length, Handler handler) throws IOException {
            small = length <= small.length ? small : new byte[Math.min(SMALL_BYTES, 2 * length)];
            in.readFully(small, 0, length);
            return handler.handle(small, length);
        }

        /** The turn ends before the answer is sent, which a host could put off for ever. */
        private Buffer takeLarge(int length, Handler handler) throws IOException {
            largeTurn.acquireUninterruptibly();
            try {
                byte[] message = new byte[length];
                socket.setSoTimeout(SILENCE_MILLISECONDS);
                in.readFully(message);
                socket.setSoTimeout(0);
                return handler.handle(message, length);
            } finally {
                largeTurn.release();
            }
        }

        private void send(Buffer answer) throws IOException {
            out.writeInt(answer.size());
            out.write(answer.array(), 0, answer.size());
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
