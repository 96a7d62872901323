package io.tallystick.shard.engine;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Holds each reply until the log has synced the record that it names, and counts what clients have not yet read. That
 * covers reads too, since a read may have seen a write that is not durable yet.
 */
final class Outbox {
    /** What a message costs to keep besides its bytes, so that a flood of tiny ones is bounded too. */
    private static final int MESSAGE_OVERHEAD_BYTES = 256;

    /** A session with less than this unsent is not blocked by its own limit, so a finished write need not wake the shard. */
    private static final int FEW_BYTES = 8 << 10;

    /** A reply that waits to share a write is flushed by itself after this long, when the shard is next awake. */
    private static final long WITHHELD_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private record Withheld(Session session, long since) {}

    private record Held(long lsn, Session session, byte[] head, byte[] body, boolean awaited) {}

    private final Environment environment;
    private final Queue<Runnable> inbox;
    private final Consumer<Session> progressed;
    private final ArrayDeque<Held> held = new ArrayDeque<>();
    private final List<Session> unflushed = new ArrayList<>();
    private final ArrayDeque<Withheld> withheld = new ArrayDeque<>();
    private long unsentBytes;
    private boolean closed;

    /** {@code inbox} is thread-safe, and the shard's thread runs its tasks when it is next awake. */
    Outbox(Environment environment, Queue<Runnable> inbox, Consumer<Session> progressed) {
        this.environment = environment;
        this.inbox = inbox;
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
            session.lastProgressNanos = environment.now();
        }
        session.unsentBytes += cost(body);
        count(cost(body));
    }

    /** Forgets a reserved message that will not be sent. */
    void cancel(Session session, byte[] body) {
        session.unsentBytes -= cost(body);
        count(-cost(body));
    }

    private void count(long change) {
        if (!closed) {
            unsentBytes += change;
            environment.memoryBudget().addUnsent(change);
        }
    }

    /** Releases the count of unsent bytes. Held messages will never be sent, and must not count against the node's other shards. */
    void close() {
        count(-unsentBytes);
        closed = true;
    }

    /**
     * Sends a reserved message once {@code lsn} is durable and the session's earlier messages have gone.
     *
     * @param awaited false if the client cannot use this message until a later one arrives, so that both may share a write
     */
    void add(long lsn, Session session, byte[] head, byte[] body, boolean awaited) {
        var message = new Held(lsn, session, head, body, awaited);
        if (session.heldMessages == 0 && lsn <= environment.log().durableLsn()) {
            send(message);
        } else {
            session.heldMessages++;
            held.add(message);
        }
    }

    /** Sends what the log now allows, and returns whether there was anything. */
    boolean release() {
        long durable = environment.log().durableLsn();
        boolean any = false;
        while (!held.isEmpty() && held.getFirst().lsn <= durable) {
            Held message = held.remove();
            message.session.heldMessages--;
            send(message);
            any = true;
        }
        return any;
    }

    /** Has the connections write what they have been sent. */
    void flush() {
        for (Session session : unflushed) {
            session.unflushed = false;
            session.connection.flush();
        }
        unflushed.clear();
        while (!withheld.isEmpty() && environment.now() - withheld.getFirst().since > WITHHELD_NANOS) {
            Withheld oldest = withheld.remove();
            if (oldest.session.withheldSince == oldest.since) {
                oldest.session.connection.flush();
            }
        }
    }

    private void send(Held message) {
        Session session = message.session;
        int cost = cost(message.body);
        boolean wake = session.unsentBytes >= FEW_BYTES
                || unsentBytes >= environment.memoryBudget().backlogBytes() / 2;
        session.connection.send(message.head, message.body, () -> {
            inbox.add(() -> {
                session.unsentBytes -= cost;
                count(-cost);
                session.lastProgressNanos = environment.now();
                progressed.accept(session);
            });
            if (wake) {
                environment.wake().run();
            }
        });
        if (!message.awaited && !wake && !session.closed) {
            session.withheldSince = environment.now();
            withheld.add(new Withheld(session, session.withheldSince));
        } else if (!session.unflushed) {
            session.unflushed = true;
            unflushed.add(session);
        }
    }

    private static int cost(byte[] body) {
        return MESSAGE_OVERHEAD_BYTES + body.length;
    }
}
