package io.tallystick.node;

import io.tallystick.protocol.Mark;
import io.tallystick.protocol.Position;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.recovery.FileCheckpoints;
import io.tallystick.recovery.FileLog;
import io.tallystick.recovery.Progress;
import io.tallystick.recovery.VoidedTail;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Brings a stopped home's shards up and down again, cutting off a log at the first record that does not replay. A fresh
 * verifier accepts the shorter log only if it still holds all that was final. If it does not, only the owner can go on,
 * by beginning a new generation from what is left.
 */
public final class Recovery {
    /**
     * How it came out.
     *
     * @param tails for each shard, what was cut off its log within its generation
     * @param rebirth present if a new generation was begun
     */
    public record Report(List<Optional<VoidedTail>> tails, Optional<Rebirth> rebirth) {}

    private final Home home;
    private final Progress progress;
    private final List<Optional<VoidedTail>> tails = new ArrayList<>();

    public Recovery(Home home, Progress progress) {
        this.home = home;
        this.progress = progress;
    }

    /** Throws a {@link RefusedHistoryException}, after trying every shard, if final history is missing from any. */
    public Report keepingTheGeneration() throws IOException {
        home.readAnySecret();
        try (Closeable lock = home.lock()) {
            GenerationSwap.finish(home);
            recoverInPlace();
            return new Report(tails, Optional.empty());
        }
    }

    /**
     * Begins a new generation if final history, or the counter, is missing.
     *
     * @param discarded the shards that are to begin it empty, whatever they hold
     */
    public Report acceptingLoss(Set<Integer> discarded) throws IOException {
        ClusterSecret secret = home.readAnySecret();
        try (Closeable lock = home.lock()) {
            GenerationSwap.finish(home);
            ClusterFile cluster = EmbeddedTrust.readOwnClusterFile(home, secret);
            int count = cluster.topology().shards().size();
            if (discarded.stream().anyMatch(shard -> shard < 0 || shard >= count)) {
                throw new SetupException("the shards of " + home.root() + " are numbered from 0 to " + (count - 1));
            }
            if (discarded.isEmpty()
                    && Files.exists(home.secretFile())
                    && Rebirth.certifiedIn(home, secret).isPresent()) {
                try {
                    recoverInPlace();
                    return new Report(tails, Optional.empty());
                } catch (RefusedHistoryException e) {
                    if (!Files.exists(home.ownerKeyFile())) {
                        throw e;
                    }
                }
            }
            return new Report(tails, Optional.of(beginGeneration(secret, cluster, discarded)));
        }
    }

    private void recoverInPlace() throws IOException {
        RefusedHistoryException refusal = null;
        try (EmbeddedTrust trust = EmbeddedTrust.open(home)) {
            for (int shard = 0; shard < trust.cluster().topology().shards().size(); shard++) {
                progress.begin("rebuilding shard " + shard, 0);
                try {
                    tails.add(recoverInPlace(trust, shard));
                } catch (RefusedHistoryException e) {
                    tails.add(Optional.empty());
                    refusal = Objects.requireNonNullElse(refusal, e);
                }
            }
        }
        if (refusal != null) {
            throw refusal;
        }
    }

    private Optional<VoidedTail> recoverInPlace(EmbeddedTrust trust, int shard) throws IOException {
        ShardRunner runner = trust.offlineRunner(shard, home.shard(shard));
        try {
            runner.start(trust.cluster(), null);
            runner.stopOnceServing();
            return Optional.empty();
        } catch (RefusedHistoryException refused) {
            var tail = new VoidedTail(home.shard(shard).resolve("evidence-" + System.currentTimeMillis()));
            long records = refused.recordsBeforeTheRefusedOne().orElseThrow(() -> refused);
            runner = trust.offlineRunner(shard, home.shard(shard));
            runner.voidAfter(records, tail);
            runner.start(trust.cluster(), null);
            runner.stopOnceServing();
            return Optional.of(tail);
        }
    }

    private Rebirth beginGeneration(ClusterSecret secret, ClusterFile cluster, Set<Integer> discarded)
            throws IOException {
        Owner owner = Owner.read(home);
        Optional<List<Mark>> certified = Rebirth.certifiedIn(home, secret);
        try (Closeable lock = owner.lock();
                var next = new NewGeneration(home, owner, secret, cluster)) {
            next.prepare();
            var shards = new ArrayList<Rebirth.Shard>();
            for (int shard = 0; shard < cluster.topology().shards().size(); shard++) {
                int number = shard;
                progress.begin(
                        "carrying shard " + shard + " into generation "
                                + next.cluster().topology().generation(),
                        0);
                var tail = new VoidedTail(GenerationSwap.replacedShard(home, next.cluster(), shard));
                Position kept = Position.NONE;
                if (discarded.contains(shard)) {
                    next.carryNothing(shard);
                } else {
                    kept = salvage(next, shard, tail);
                }
                shards.add(new Rebirth.Shard(
                        kept, certified.map(marks -> marks.get(number).position()), Optional.of(tail)));
            }
            next.commit();
            return Rebirth.of(home, next.cluster(), shards);
        }
    }

    /** Carries as much of the shard's history as replays, and lists the rest in {@code tail}. */
    private Position salvage(NewGeneration next, int shard, VoidedTail tail) throws IOException {
        try {
            try {
                return salvage(next, shard, Long.MAX_VALUE, tail);
            } catch (RefusedHistoryException refused) {
                return salvage(next, shard, refused.recordsBeforeTheRefusedOne().orElseThrow(() -> refused), tail);
            }
        } catch (RefusedHistoryException refused) {
            throw RefusedHistoryException.beyondRecovery(
                    shard, home.shard(shard), refused.isUnsigned() ? "none of its history is left" : refused.reason());
        }
    }

    private Position salvage(NewGeneration next, int shard, long records, VoidedTail tail) throws IOException {
        try (var log = new FileLog(home.shard(shard), Runnable::run, () -> {})) {
            log.voidAfter(records, tail);
            // Emptying a shard must be asked for by name.
            Mark kept = next.carry(
                    shard,
                    new FileCheckpoints(home.shard(shard)),
                    log,
                    reached -> reached.position().lsn() > 0);
            log.listUnread(tail);
            return kept.position();
        }
    }
}
