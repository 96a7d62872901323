package io.tallystick.tests.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.node.home.Home;
import io.tallystick.owner.Secrets;
import io.tallystick.protocol.Position;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.channel.ChannelKeys;
import io.tallystick.protocol.channel.Frame;
import io.tallystick.protocol.channel.Goodbye;
import io.tallystick.protocol.channel.Hello;
import io.tallystick.protocol.channel.Message;
import io.tallystick.protocol.channel.Welcome;
import io.tallystick.protocol.cluster.Address;
import io.tallystick.protocol.cluster.ClientConfig;
import io.tallystick.protocol.crypto.KeyExchange;
import io.tallystick.protocol.crypto.Keys;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.security.SecureRandom;
import java.util.List;

/** A client with a valid key on a plain socket, which sends whatever bytes the test gives it. */
public final class RawClient implements Closeable {
    private final Socket socket;
    private final ClientConfig config;
    private ChannelKeys keys;
    private byte[] hello;

    public RawClient(Home home) throws IOException {
        config = Secrets.readClientConfig(home);
        Address address = config.contact().addresses().get(0);
        socket = new Socket(address.host(), address.port());
        socket.setSoTimeout(60_000);
    }

    public RawClient open() throws IOException {
        var random = new SecureRandom();
        var exchange = new KeyExchange(random);
        byte[] instance = Keys.random(random, Hello.INSTANCE_BYTES);
        hello = Hello.sign(config.key(), instance, 1, config.cluster(), 0, Position.NONE, exchange.share());
        send(hello);
        byte[] welcome = receive();
        byte[] share =
                new Welcome(hello, welcome, config.cluster().topology().shards().get(0)).share();
        keys = new ChannelKeys(exchange.agree(share), hello, welcome);
        return this;
    }

    public byte[] hello() {
        return hello;
    }

    public byte[] frame(List<byte[]> requests) {
        Buffer frame = Frame.start(new Buffer(), 0);
        requests.forEach(frame::sized);
        return Frame.authenticate(frame, keys);
    }

    public void send(byte[] message) throws IOException {
        write(new Buffer().sized(message).toArray());
    }

    public void write(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
    }

    public byte[] receive() throws IOException {
        var in = new DataInputStream(socket.getInputStream());
        return in.readNBytes(in.readInt());
    }

    /** Reads to the end of the connection, and returns the reason that the server gave. */
    public String goodbye() throws IOException {
        byte[] message = receive();
        while (Message.kind(message) != Message.GOODBYE) {
            message = receive();
        }
        assertThat(socket.getInputStream().read()).isEqualTo(-1);
        return new Goodbye(message).reason();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
