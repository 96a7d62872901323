package io.tallystick.bench.engine;

import io.tallystick.bench.load.Operations;
import java.io.Closeable;

/** A store in this process. One thread at a time uses it. */
public interface Store extends Closeable {
    /** It may return before the operations have run, but only by a bounded number of batches. Throws if a read misses. */
    void submit(Operations batch);

    /** Waits until everything submitted has run and, if verified, is final. Returns the longest that any reply waited for that. */
    default long settle() {
        return 0;
    }

    default void load(int records) {
        var operations = new Operations(records, 0);
        for (int first = 0; first < records; first += Operations.BATCH) {
            submit(operations.load(first, true));
        }
        settle();
    }
}
