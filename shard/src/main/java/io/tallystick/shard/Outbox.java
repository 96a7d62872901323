package io.tallystick.shard;

import java.util.ArrayDeque;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * Holds each reply until the log has synced the record that it names, and counts what clients have not yet read. That
 * covers reads too, since a read may have seen a write that is not durable yet.
 */
final class Outbox {
    /** What a message costs to keep besides its bytes, so that a flood of tiny ones is bounded too. */
    private static final int MESSAGE_OVERHEAD_BYTES = 256;

    private record Held(long lsn, Session session, byte[] head, byte[] body) {}

    private final Environment environment;
    private final Executor shardThread;
    private final Consumer<Session> progressed;
    private final ArrayDeque<Held> held = new ArrayDeque<>();
    private long unsentBytes;

    Outbox(Environment environment, Executor shardThread, Consumer<Session> progressed) {
        this.environment = environment;
        this.shardThread = shardThread;
        this.progressed = progressed;
    }

    long unsentBytes() {
        return unsentBytes;
    }

    boolean isEmpty() {
        return held.isEmpty();
    }

    /** Counts a message from the moment that its body exists, which is before the verifier has made its head. */
    void reserve(Session session, byte[] body) {
        if (session.unsentBytes == 0) {
            session.lastProgressNanos = environment.clock().getAsLong();
        }
        session.unsentBytes += cost(body);
        unsentBytes += cost(body);
    }

    /** Sends a reserved message once {@code lsn} is durable and the session's earlier messages have gone. */
    void add(long lsn, Session session, byte[] head, byte[] body) {
        if (session.heldMessages == 0 && lsn <= environment.log().durableLsn()) {
            send(session, head, body);
        } else {
            session.heldMessages++;
            held.add(new Held(lsn, session, head, body));
        }
    }

    /** Sends what the log now allows, and returns whether there was anything. */
    boolean release() {
        long durable = environment.log().durableLsn();
        boolean any = false;
        while (!held.isEmpty() && held.getFirst().lsn <= durable) {
            Held message = held.remove();
            message.session.heldMessages--;
            send(message.session, message.head, message.body);
            any = true;
        }
        return any;
    }

    private void send(Session session, byte[] head, byte[] body) {
        int cost = cost(body);
        session.connection.send(
                head,
                body,
                () -> shardThread.execute(() -> {
                    session.unsentBytes -= cost;
                    unsentBytes -= cost;
                    session.lastProgressNanos = environment.clock().getAsLong();
                    progressed.accept(session);
                }));
    }

    private static int cost(byte[] body) {
        return MESSAGE_OVERHEAD_BYTES + body.length;
    }
}
