package io.tallystick.node.verifier;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.protocol.cluster.Address;
import io.tallystick.protocol.enclave.Opening;
import io.tallystick.protocol.verifier.Answer;
import io.tallystick.protocol.verifier.VerifierPort;
import io.tallystick.shard.ShardUnavailableException;
import io.tallystick.shard.link.VerifierPipeline;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;

/**
 * One connection to the trusted process, as {@link Opening} describes it. One thread may send while another receives.
 * Like a {@link VerifierPipeline}, it reports an unreachable process as an outage.
 */
final class Wire {
    /** Far longer than the largest batch takes. A process that is silent for so long is frozen or cut off. */
    private static final int TIMEOUT_MILLISECONDS = 10_000;

    /** Large enough that a typical batch and its length go out in one write. */
    private static final int SEND_BYTES = 192 << 10;

    private static final int LARGEST_ANSWER = 2 * VerifierPort.BATCH_BYTES;

    private final Address address;
    private final Socket socket = new Socket(java.net.Proxy.NO_PROXY);
    private final DataInputStream in;
    private final DataOutputStream out;

    Wire(Address address, int shard) {
        this.address = address;
        try {
            socket.connect(new InetSocketAddress(address.host(), address.port()), TIMEOUT_MILLISECONDS);
            socket.setTcpNoDelay(true);
            socket.setSoTimeout(TIMEOUT_MILLISECONDS);
            in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
            out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream(), SEND_BYTES));
        } catch (IOException e) {
            throw closeAsOutage();
        }
        try {
            send(Opening.of(shard), Opening.BYTES);
            receive();
        } catch (ShardUnavailableException e) {
            close();
            throw e;
        }
    }

    void send(byte[] message, int length) {
        try {
            out.writeInt(length);
            out.write(message, 0, length);
            out.flush();
        } catch (IOException e) {
            throw closeAsOutage();
        }
    }

    byte[] receive() {
        try {
            int length = in.readInt();
            if (length < 1 || length > LARGEST_ANSWER) {
                close();
                throw ShardUnavailableException.outage(address + " is no verifier's process; correct --verifier");
            }
            int kind = in.readUnsignedByte();
            byte[] answer = new byte[length - 1];
            in.readFully(answer);
            if (kind != Answer.DONE) {
                throw ShardUnavailableException.outage(
                        "the verifier's process refuses: " + new String(answer, UTF_8).replaceAll("[^ -~]", "?"));
            }
            return answer;
        } catch (IOException e) {
            throw closeAsOutage();
        }
    }

    private ShardUnavailableException closeAsOutage() {
        close();
        return ShardUnavailableException.outage("the verifier's process at " + address + " does not answer");
    }

    boolean isClosed() {
        return socket.isClosed();
    }

    void close() {
        try {
            socket.close();
        } catch (IOException e) {
            // The socket is not used again, whether or not it closed cleanly.
        }
    }
}
