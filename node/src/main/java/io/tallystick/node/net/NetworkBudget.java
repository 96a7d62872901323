package io.tallystick.node.net;

import io.netty.channel.Channel;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/** Limits the number of a node's connections, and the memory of their waiting messages. Thread-safe. */
final class NetworkBudget {
    private static final int MAX_CONNECTIONS = 4096;
    private static final int MAX_LARGE_BYTES = 128 << 20;
    private static final int MAX_WAITING_BYTES = 512 << 10;
    private static final int MIN_WAITING_BYTES = 4 << 10;

    /** Large and small messages each get only the heap divided by this, since a message is copied several times. */
    private static final int HEAP_DIVISOR = 16;

    private final Set<Channel> connections = new HashSet<>();

    /** The connections that serve no client, oldest first. */
    private final Set<Channel> expendable = new LinkedHashSet<>();

    private final long budgetBytes;
    private final AtomicLong largeBytes = new AtomicLong();
    private volatile int waitingBytes = MAX_WAITING_BYTES;
    private final AtomicLong refusals = new AtomicLong();

    NetworkBudget(long heapBytes) {
        budgetBytes = Math.min(MAX_LARGE_BYTES, heapBytes / HEAP_DIVISOR);
    }

    /** How many bytes each connection may queue for its shard. A larger message waits alone, in shared memory. */
    int waitingBytes() {
        return waitingBytes;
    }

    private void updateWaitingBytes() {
        long share = budgetBytes / Math.max(1, connections.size() - expendable.size());
        waitingBytes = (int) Math.max(MIN_WAITING_BYTES, Math.min(MAX_WAITING_BYTES, share));
    }

    /**
     * Returns whether there is room for a new connection, which is expendable until it has said hello. A real client
     * says hello at once, so at the limit the oldest expendable connection is closed, and silent connections cannot
     * lock clients out.
     */
    synchronized boolean admit(Channel channel) {
        if (connections.size() == MAX_CONNECTIONS) {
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

    synchronized void setExpendable(Channel channel, boolean isExpendable) {
        if (isExpendable && connections.contains(channel)) {
            expendable.add(channel);
        } else {
            expendable.remove(channel);
        }
        updateWaitingBytes();
    }

    synchronized void release(Channel channel) {
        connections.remove(channel);
        expendable.remove(channel);
        updateWaitingBytes();
    }

    /** Reserves shared memory. The last message may overshoot, or smaller ones could starve the largest. */
    boolean takeLarge(int bytes) {
        boolean taken = largeBytes.getAndUpdate(held -> held < budgetBytes ? held + bytes : held) < budgetBytes;
        if (!taken) {
            refusals.incrementAndGet();
        }
        return taken;
    }

    void releaseLarge(int bytes) {
        largeBytes.addAndGet(-bytes);
    }

    /** Counts failed reservations, and so rises while any connection waits for shared memory. */
    long refusals() {
        return refusals.get();
    }
}
