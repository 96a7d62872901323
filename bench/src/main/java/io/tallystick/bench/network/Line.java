package io.tallystick.bench.network;

import io.tallystick.bench.load.Operations;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;

/** One thread's connection to a server. */
public interface Line extends Closeable {
    interface Dialler extends Serializable {
        Line open() throws IOException;
    }

    /** Sends the whole batch, and then waits for all its replies. Throws if a read misses. */
    void run(Operations batch);

    /** Waits until every result is final. Returns the longest that any reply waited for that. */
    default long settle() {
        return 0;
    }
}
