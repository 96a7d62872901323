package io.tallystick.owner.backup;

import static java.util.Objects.requireNonNull;

import io.tallystick.enclave.counter.Quorum;
import io.tallystick.node.home.Home;
import io.tallystick.node.lifecycle.Resources;
import io.tallystick.node.lifecycle.Threads;
import io.tallystick.node.peer.ClusterView;
import io.tallystick.owner.Secrets;
import io.tallystick.owner.cluster.Admin;
import io.tallystick.owner.cluster.ClusterUnavailableException;
import io.tallystick.owner.cluster.KnownStores;
import io.tallystick.protocol.LogHead;
import io.tallystick.protocol.Position;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.protocol.counter.CounterRequest;
import io.tallystick.recovery.backup.BackupWriter;
import io.tallystick.recovery.backup.Progress;
import io.tallystick.recovery.counter.ClusterCounter;
import io.tallystick.recovery.replica.Replica;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.slf4j.LoggerFactory;

/**
 * Takes a backup from a running cluster. A majority of the endorsers say how far each shard's
 * history goes, so a replica can hand over neither a shorter history nor another one.
 */
final class ClusterSource implements Backup.Source {
    private static final Duration TIMEOUT = Duration.ofSeconds(15);

    private static final long PIN_PERIOD_NANOS = Replica.PIN_NANOS / 5;

    private final Resources resources = new Resources();
    private final Admin admin;
    private final ClusterSecret secret;
    private final ClusterCounter counter;
    private final ClusterView view;
    private final Progress progress;
    private final boolean unconfirmed;

    /** How many copies have been refused. After each refusal, every shard is copied from its next replica. */
    private int refusedCopies;

    /** Where each shard's history is to end. Empty if each may end where it is when it is copied. */
    private List<LogHead> cut = List.of();

    ClusterSource(Home home, boolean unconfirmed, Progress progress) throws IOException {
        this.unconfirmed = unconfirmed;
        this.progress = progress;
        try {
            admin = resources.add(new Admin(home));
            admin.requireOwner();
            secret = Secrets.readSecret(home);
            ScheduledExecutorService timer = Threads.timer("retries");
            resources.<Closeable>add(timer::shutdownNow);
            counter = new ClusterCounter(admin.peers, Threads.later(timer));
            view = admin.view();
            KnownStores.survey(admin, view);
            if (needsCut()) {
                var unused = timer.scheduleWithFixedDelay(
                        () -> {
                            var unusedToo = pinCheckpoints();
                        },
                        PIN_PERIOD_NANOS,
                        PIN_PERIOD_NANOS,
                        TimeUnit.NANOSECONDS);
            }
        } catch (IOException | RuntimeException e) {
            resources.closeAfter(e);
            throw e;
        }
    }

    @Override
    public ClusterFile cluster() {
        return admin.cluster;
    }

    private boolean needsCut() {
        return !unconfirmed && cluster().topology().shards().size() > 1;
    }

    private CompletableFuture<?> pinCheckpoints() {
        return Threads.allOf(view.nodes().keySet().stream().map(admin.peers::pinCheckpoints))
                .exceptionally(failure -> null);
    }

    /** The checkpoints are pinned first, so that none of them lies beyond the cut by the time that it is copied. */
    @Override
    public void begin() throws IOException {
        if (needsCut()) {
            pinCheckpoints().join();
            List<LogHead> first = allCertified();
            List<LogHead> second = allCertified();
            var stretches = new ArrayList<Cut.Stretch>();
            for (int shard = 0; shard < first.size(); shard++) {
                stretches.add(stretch(shard, first.get(shard), first.get(shard).max(second.get(shard))));
            }
            cut = Cut.within(stretches);
        }
    }

    private List<LogHead> allCertified() {
        return IntStream.range(0, cluster().topology().shards().size())
                .mapToObj(this::certified)
                .toList();
    }

    private Cut.Stretch stretch(int shard, LogHead first, LogHead second) throws IOException {
        return fromAnyReplica(shard, sender -> {
            var stretch = new Cut.Stretch(secret, shard, first);
            try {
                if (!first.equals(second)) {
                    admin.peers.copyRecords(sender, shard, first, second, stretch::add);
                }
            } catch (MalformedException e) {
                throw new IOException(e.getMessage(), e);
            }
            // Stops a node from leaving out records, on which another shard's part of the first reading may rest.
            if (!stretch.end().equals(second)) {
                throw new IOException("its log does not lead to record " + second.position());
            }
            return stretch;
        });
    }

    @Override
    public void refused(MalformedException damage) {
        if (++refusedCopies == view.layout().replicas()) {
            throw new BadBackupException(
                    "no backup was made, because what the nodes sent is damaged or old: " + damage.getMessage(),
                    damage);
        }
        LoggerFactory.getLogger(ClusterSource.class)
                .warn("A replica's files are damaged or old, so others are tried: {}", damage.getMessage());
    }

    /** The nodes to try, in order. Each is held only to its own claim, so a node that claims too much blocks no other. */
    private List<Integer> senders(int shard) {
        List<Integer> senders = view.nodes().keySet().stream()
                .filter(node -> view.part(node, shard).isPresent())
                .toList();
        if (senders.isEmpty()) {
            throw new ClusterUnavailableException("no backup was made, because no node that keeps shard " + shard
                    + " answers; " + view.mismatch().orElse("see 'tally cluster status'"));
        }
        var ordered = new ArrayList<>(senders);
        Collections.rotate(ordered, shard);
        if (unconfirmed) {
            var claims = new HashMap<Integer, Position>();
            senders.forEach(node -> claims.put(node, lastLogHead(node, shard).position()));
            ordered.sort(
                    Comparator.comparing(node -> claims.getOrDefault(node, Position.NONE), Comparator.reverseOrder()));
        }
        return ordered;
    }

    @Override
    public LogHead copy(int shard, BackupWriter writer) throws IOException {
        progress.begin("copying shard " + shard, 0);
        long size = writer.size();
        return fromAnyReplica(shard, sender -> {
            LogHead end = unconfirmed ? lastLogHead(sender, shard) : cut.isEmpty() ? certified(shard) : cut.get(shard);
            rewind(writer, size);
            admin.peers.copyHistory(sender, shard, end, block -> add(writer, block));
            return end;
        });
    }

    private interface Copy<T> {
        T from(int sender) throws IOException;
    }

    /** A copy also fails if the replica is a little behind, or has just put a newer checkpoint in place. */
    private <T> T fromAnyReplica(int shard, Copy<T> copy) throws IOException {
        List<Integer> senders = senders(shard);
        long start = System.nanoTime();
        for (int attempt = 0; ; attempt++) {
            try {
                return copy.from(senders.get((refusedCopies + attempt / 3) % senders.size()));
            } catch (UncheckedIOException ownDisk) {
                throw requireNonNull(ownDisk.getCause());
            } catch (IOException e) {
                if (attempt >= 3 * senders.size() && System.nanoTime() - start > TIMEOUT.toNanos()) {
                    throw new ClusterUnavailableException(
                            "no backup was made, because no replica gave shard " + shard + ": " + e.getMessage());
                }
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
            }
        }
    }

    private static void rewind(BackupWriter writer, long size) {
        try {
            writer.rewind(size);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void add(BackupWriter writer, byte[] block) {
        try {
            writer.add(block);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private LogHead lastLogHead(int node, int shard) {
        var answer = admin.peers.lastLogHead(node, shard);
        return answer.exceptionally(failure -> LogHead.NONE).join();
    }

    private LogHead certified(int shard) {
        var quorum = new Quorum(secret, admin.cluster.topology(), shard, new SecureRandom());
        LogHead logHead = quorum.count(counter.ask(quorum.ask(CounterRequest.READ, 0, LogHead.NONE))
                .completeOnTimeout(List.of(), TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                .join());
        if (logHead == null) {
            throw new ClusterUnavailableException(
                    "no backup was made, because a majority of the counter's nodes must say what is final; "
                            + view.mismatch().orElse("see 'tally cluster status'"));
        }
        return logHead;
    }

    @Override
    public void close() throws IOException {
        resources.close();
    }
}
