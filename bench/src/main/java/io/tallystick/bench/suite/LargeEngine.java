package io.tallystick.bench.suite;

import io.tallystick.bench.engine.Stores;
import io.tallystick.bench.engine.VerifiedEngine;
import io.tallystick.bench.load.Worker;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The verified engine with ten times the records. It takes minutes to load, so the suites that need it share one. */
public final class LargeEngine implements Closeable {
    private @Nullable Worker<Stores<VerifiedEngine>> worker;

    Worker<Stores<VerifiedEngine>> get(Plan plan) throws IOException {
        if (worker == null) {
            worker = Engines.verified(10 * plan.records(), 1, false);
        }
        return worker;
    }

    @Override
    public void close() throws IOException {
        if (worker != null) {
            worker.close();
            worker = null;
        }
    }
}
