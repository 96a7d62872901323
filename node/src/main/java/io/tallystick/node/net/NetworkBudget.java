package io.tallystick.node.net;

import io.netty.channel.Channel;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/** What all of a node's connections together may take: their number, and the room for large messages. Thread-safe. */
final class NetworkBudget {
    private static final int CONNECTIONS = 4096;
    private static final int MOST_LARGE_BYTES = 128 << 20;
    private static final int MOST_WAITING_BYTES = 512 << 10;
    private static final int LEAST_WAITING_BYTES = 4 << 10;

    /** Large messages get this part of the heap, and small ones as much again. Each is copied several times on its way. */
    private static final int HEAP_ONE_IN = 16;

    private final Set<Channel> connections = new HashSet<>();

    /** Those of the connections that serve no client, oldest first. */
    private final Set<Channel> expendable = new LinkedHashSet<>();

    private final long roomBytes;
    private final AtomicLong largeBytes = new AtomicLong();
    private volatile int waitingBytes = MOST_WAITING_BYTES;
    private final AtomicLong refusals = new AtomicLong();

    NetworkBudget(long heapBytes) {
        roomBytes = Math.min(MOST_LARGE_BYTES, heapBytes / HEAP_ONE_IN);
    }

    /** What each connection may have waiting for its shard. A larger message waits alone, in the shared room. */
    int waitingBytes() {
        return waitingBytes;
    }

    private void divide() {
        waitingBytes = (int) Math.max(
                LEAST_WAITING_BYTES,
                Math.min(MOST_WAITING_BYTES, roomBytes / Math.max(1, connections.size() - expendable.size())));
    }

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
        divide();
    }

    synchronized void release(Channel channel) {
        connections.remove(channel);
        expendable.remove(channel);
        divide();
    }

    /** The last message may overshoot the room, or smaller ones would keep the largest out for ever. */
    boolean takeLarge(int bytes) {
        boolean taken = largeBytes.getAndUpdate(held -> held < roomBytes ? held + bytes : held) < roomBytes;
        if (!taken) {
            refusals.incrementAndGet();
        }
        return taken;
    }

    void releaseLarge(int bytes) {
        largeBytes.addAndGet(-bytes);
    }

    /** Rises for as long as anyone is waiting for room. */
    long refusals() {
        return refusals.get();
    }
}
