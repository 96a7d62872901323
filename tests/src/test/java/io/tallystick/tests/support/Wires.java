package io.tallystick.tests.support;

import io.tallystick.client.SimulatedNetwork;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.shard.Connection;
import io.tallystick.shard.engine.Session;
import java.util.function.Consumer;

/** Joins a shard's sessions to a {@link SimulatedNetwork}. */
public final class Wires {
    private Wires() {}

    public static Connection connection(SimulatedNetwork.Wire toClient) {
        return new Connection() {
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
        };
    }

    public static SimulatedNetwork.Wire to(Session session) {
        return of(session::receive, session::disconnected);
    }

    public static SimulatedNetwork.Wire of(Consumer<byte[]> send, Runnable close) {
        return new SimulatedNetwork.Wire() {
            @Override
            public void send(byte[] message) {
                send.accept(message);
            }

            @Override
            public void close() {
                close.run();
            }
        };
    }
}
