package io.tallystick.node;

import io.tallystick.node.pages.Paging;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.recovery.backup.Progress;
import io.tallystick.recovery.log.VoidedTail;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.util.BitSet;
import java.util.TreeMap;

/**
 * Brings a stopped home's shards up and down again, cutting off a log at the first record that does not replay. A fresh
 * verifier accepts the shorter log only if it still holds all that was final. If it does not, only the owner can go on,
 * with a {@link Salvage}.
 */
public final class Recovery {
    private final Home home;
    private final Progress progress;
    private final LossListener listener;
    private final BitSet whole = new BitSet();
    private final TreeMap<Integer, RefusedHistoryException> refused = new TreeMap<>();

    public Recovery(Home home, Progress progress, LossListener listener) {
        this.home = home;
        this.progress = progress;
        this.listener = listener;
    }

    /** Throws a {@link RefusedHistoryException}, after trying every shard, if final history is missing from any. */
    public void keepingTheGeneration() throws IOException {
        ClusterSecret secret = home.readAnySecret();
        try (Closeable lock = home.lockWithTrust()) {
            recoverInPlace(secret, open(secret));
            finishInPlace();
        }
    }

    /** Begins a new generation if final history, or the counter, is missing and the owner's key is at hand. */
    public void acceptingLoss(Salvage.Leave leave) throws IOException {
        ClusterSecret secret = home.readAnySecret();
        try (Closeable lock = home.lockWithTrust()) {
            ClusterFile cluster = open(secret);
            int count = cluster.topology().shards().size();
            if (leave.discarded().stream().anyMatch(shard -> shard < 0 || shard >= count)) {
                throw new SetupException("the shards of " + home.root() + " are numbered from 0 to " + (count - 1));
            }
            boolean hasCounter = EmbeddedTrust.hasCounter(home);
            if (hasCounter) {
                recoverInPlace(secret, cluster);
            }
            for (int shard : leave.discarded()) {
                if (hasCounter && !refused.containsKey(shard)) {
                    throw new SetupException(
                            "shard " + shard + " has all of its final history; leave out --discard " + shard);
                }
            }
            if (hasCounter
                    && Files.exists(home.secretFile())
                    && (refused.isEmpty() || !Files.exists(home.ownerKeyFile()))) {
                finishInPlace();
            } else {
                new Salvage(home, leave, progress).run(secret, cluster, listener);
            }
        }
    }

    private ClusterFile open(ClusterSecret secret) throws IOException {
        GenerationSwap.finish(home);
        if (Files.exists(home.unfinishedMarker())) {
            throw new SetupException(home.root() + " has never been served; run 'tally serve'");
        }
        return home.readClusterFileOf(secret);
    }

    private void finishInPlace() throws IOException {
        for (int shard : whole.stream().toArray()) {
            listener.complete(shard);
        }
        if (!refused.isEmpty()) {
            throw refused.firstEntry().getValue();
        }
    }

    private void recoverInPlace(ClusterSecret secret, ClusterFile cluster) throws IOException {
        try (var trust = new EmbeddedTrust(secret, cluster, home.counterFile())) {
            for (int shard = 0; shard < cluster.topology().shards().size(); shard++) {
                progress.begin("rebuilding shard " + shard, 0);
                try {
                    recoverInPlace(trust, shard);
                } catch (RefusedHistoryException e) {
                    refused.put(shard, e);
                }
            }
        }
    }

    private void recoverInPlace(EmbeddedTrust trust, int shard) throws IOException {
        ShardRunner runner = trust.offlineRunner(shard, home.shard(shard), Paging.offline(home));
        try {
            runner.rebuild(trust.cluster());
            runner.stopOnceServing();
            whole.set(shard);
        } catch (RefusedHistoryException refusal) {
            var tail = new VoidedTail(home.shard(shard).resolve("evidence-" + System.currentTimeMillis()));
            long records = refusal.recordsBeforeTheRefusedOne().orElseThrow(() -> refusal);
            runner = trust.offlineRunner(shard, home.shard(shard), Paging.offline(home));
            runner.voidAfter(records, tail);
            runner.rebuild(trust.cluster());
            runner.stopOnceServing();
            listener.voided(shard, tail);
        }
    }
}
