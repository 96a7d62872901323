package io.tallystick.node;

import io.tallystick.recovery.VoidedTail;
import io.tallystick.shard.ShardOptions;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;

/**
 * Brings a stopped home's shards up and down again, cutting off a log at the first record that does not replay. A fresh
 * verifier accepts the shorter log only if it still holds all that was final, so this can lose nothing that was.
 */
public final class Recovery {
    /** Hears how each shard came out. */
    public interface Report {
        /** The tail is empty if the whole log replayed. */
        void recovered(int shard, Optional<VoidedTail> tail) throws IOException;
    }

    private Recovery() {}

    /** Throws a {@link RefusedHistoryException}, after trying every shard, if final history is missing from any. */
    public static void run(Home home, Report report) throws IOException {
        home.readClusterFile();
        RefusedHistoryException refusal = null;
        try (Closeable lock = home.lock();
                var trust = new EmbeddedTrust(home)) {
            for (int shard = 0; shard < trust.topology().shards().size(); shard++) {
                try {
                    report.recovered(shard, recover(home, trust, shard));
                } catch (RefusedHistoryException e) {
                    refusal = Objects.requireNonNullElse(refusal, e);
                }
            }
        }
        if (refusal != null) {
            throw refusal;
        }
    }

    private static Optional<VoidedTail> recover(Home home, EmbeddedTrust trust, int shard) throws IOException {
        ShardOptions options = ShardOptions.defaults(Duration.ofSeconds(1), 1);
        try {
            startAndStop(trust.runner(shard, options));
            return Optional.empty();
        } catch (RefusedHistoryException refused) {
            var tail = new VoidedTail(home.shard(shard).resolve("evidence-" + System.currentTimeMillis()));
            long records = refused.recordsBeforeTheRefusedOne().orElseThrow(() -> refused);
            ShardRunner runner = trust.runner(shard, options);
            runner.voidAfter(records, tail);
            startAndStop(runner);
            return Optional.of(tail);
        }
    }

    private static void startAndStop(ShardRunner runner) {
        runner.start(null);
        try {
            runner.awaitServing();
        } finally {
            runner.stop();
            runner.awaitStopped();
        }
    }
}
