package io.tallystick.tests.enclave;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.cluster.Address;
import io.tallystick.protocol.enclave.Opening;
import io.tallystick.protocol.verifier.Answer;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.util.Arrays;

/** A host on a plain socket to a trusted process. */
final class Caller implements Closeable {
    private final Socket socket;

    Caller(Address address) throws IOException {
        socket = new Socket(address.host(), address.port());
        socket.setSoTimeout(60_000);
    }

    Caller open(int shard) throws IOException {
        ask(Opening.of(shard));
        return this;
    }

    /** Throws a {@link MalformedException} with the reason, if it is refused. */
    byte[] ask(byte[] message) throws IOException {
        return askRaw(new Buffer().sized(message).toArray());
    }

    byte[] call(int code, byte[] operands) throws IOException {
        return ask(new Buffer().u8(code).raw(operands).toArray());
    }

    byte[] askRaw(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
        var in = new DataInputStream(socket.getInputStream());
        byte[] answer = in.readNBytes(in.readInt());
        if (answer[0] != Answer.DONE) {
            throw new MalformedException(new String(answer, 1, answer.length - 1, UTF_8));
        }
        return Arrays.copyOfRange(answer, 1, answer.length);
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
