package io.tallystick.client;

import io.tallystick.protocol.cluster.Address;
import java.util.List;

/** The client's one thread, its clock and its connections. Tests put a network of their own here. */
interface Network {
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

    boolean isOwnThread();

    void close();
}
