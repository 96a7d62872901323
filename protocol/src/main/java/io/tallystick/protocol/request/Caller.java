package io.tallystick.protocol.request;

import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.crypto.PublicKey;

/** The key behind a channel, and its place in whichever cluster file is current. */
public final class Caller {
    /** In place of a client's index, for a request of the host's own. */
    public static final int HOST = -2;

    private final PublicKey key;
    private int knownVersion = -1;
    private int index;

    public Caller(PublicKey key) {
        this.key = key;
    }

    /** The caller's index among the file's clients, or -1 once it is revoked. */
    public int indexIn(ClusterFile cluster) {
        // Stops a revoked client from going on over a channel that it opened earlier.
        if (cluster.version() != knownVersion) {
            knownVersion = cluster.version();
            index = cluster.indexOf(key);
        }
        return index;
    }
}
