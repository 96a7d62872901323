package io.tallystick.node;

import io.netty.channel.Channel;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;

/** What all of a node's connections together may take: their number, and the room for large messages. Thread-safe. */
final class NetworkBudget {
    private static final int CONNECTIONS = 4096;
    private static final int LARGE_MESSAGE_BYTES = 128 << 20;

    private final Set<Channel> connections = new HashSet<>();

    /** Those of the connections that serve no client, oldest first. */
    private final Set<Channel> expendable = new LinkedHashSet<>();

    private final Semaphore largeBytes = new Semaphore(LARGE_MESSAGE_BYTES);
    private final AtomicLong refusals = new AtomicLong();

    /**
     * Returns whether there is room for a new connection, which is expendable until it has said hello. A client says that
     * at once, so the oldest expendable one is closed to make room, and silent connections cannot lock clients out.
     */
    synchronized boolean admit(Channel channel) {
        if (connections.size() == CONNECTIONS) {
            if (expendable.isEmpty()) {
                return false;
            }
            Channel oldest = expendable.iterator().next();
            release(oldest);
            var unused = oldest.close();
        }
        connections.add(channel);
        expendable.add(channel);
        return true;
    }

    synchronized void setExpendable(Channel channel, boolean is) {
        if (is && connections.contains(channel)) {
            expendable.add(channel);
        } else {
            expendable.remove(channel);
        }
    }

    synchronized void release(Channel channel) {
        connections.remove(channel);
        expendable.remove(channel);
    }

    boolean takeLarge(int bytes) {
        boolean taken = largeBytes.tryAcquire(bytes);
        if (!taken) {
            refusals.incrementAndGet();
        }
        return taken;
    }

    void releaseLarge(int bytes) {
        largeBytes.release(bytes);
    }

    /** Rises for as long as anyone is waiting for room. */
    long refusals() {
        return refusals.get();
    }
}
