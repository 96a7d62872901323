package io.tallystick.client;

import io.tallystick.protocol.cluster.Address;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * The client's event loop, its clock and its connections. The network's thread is whichever one is running that loop. Tests
 * put a network of their own here.
 */
interface Network {
    /** What the client is waiting for, from the least urgent to the most. */
    enum Demand {
        NONE,
        /** No call is waiting, but results are provisional, a connection is being made or a snapshot is open. */
        NEWS,
        CALLS;

        Demand max(Demand other) {
            return compareTo(other) >= 0 ? this : other;
        }
    }

    interface Link {
        void send(byte[] message);

        /** No more events follow. */
        void close();
    }

    /** Called on the network's thread, and never from within a call to the network. */
    interface Listener {
        void connected();

        void received(byte[] message);

        /** The connection could not be made, or has ended. */
        void closed(String reason);
    }

    /** Where the nodes are. It is asked at each attempt to connect, since a server may come back on another port. */
    List<Address> addresses();

    Link connect(Address address, int shard, Listener listener);

    /** Runs a task on the network's thread. Thread-safe. */
    void execute(Runnable task);

    void schedule(Runnable task, long delayNanos);

    /** Monotonic. Thread-safe. */
    long nanos();

    /** Microseconds since 1970. */
    default long timeOfDay() {
        return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    }

    boolean isOwnThread();

    /** Says how to find the client's demand, on the network's thread. With no demand, the network may stand still. */
    default void serve(Supplier<Demand> demand) {}

    /** Makes a call. If the network has no thread, the caller becomes it until the call ends, or for {@code nanos} at most. */
    default <F extends CompletableFuture<?>> F drive(Supplier<F> call, long nanos) {
        return call.get();
    }

    void close();
}
