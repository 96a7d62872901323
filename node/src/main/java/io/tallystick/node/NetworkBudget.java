package io.tallystick.node;

import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;

/** What all of a node's connections together may take: their number, and the room for large messages. Thread-safe. */
final class NetworkBudget {
    private static final int CONNECTIONS = 4096;
    private static final int LARGE_MESSAGE_BYTES = 128 << 20;

    private final Semaphore connections = new Semaphore(CONNECTIONS);
    private final Semaphore largeBytes = new Semaphore(LARGE_MESSAGE_BYTES);
    private final AtomicLong refusals = new AtomicLong();

    boolean takeConnection() {
        return connections.tryAcquire();
    }

    void releaseConnection() {
        connections.release();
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
