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
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.LoggerFactory;

/**
 * Takes a backup from a running cluster. A majority of the endorsers say how far each shard's
 * history goes, so a replica can hand over neither a shorter history nor another one.
 */
final class ClusterSource implements Backup.Source {
    private static final Duration TIMEOUT = Duration.ofSeconds(15);

    private final Resources resources = new Resources();
    private final Admin admin;
    private final ClusterSecret secret;
    private final ClusterCounter counter;
    private final ClusterView view;
    private final Progress progress;
    private final boolean unconfirmed;

    /** How many copies have been refused. After each refusal, every shard is copied from its next replica. */
    private int refusedCopies;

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
        } catch (IOException | RuntimeException e) {
            resources.closeAfter(e);
            throw e;
        }
    }

    @Override
    public ClusterFile cluster() {
        return admin.cluster;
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

    /** A copy also fails if the replica is a little behind, or has just put a newer checkpoint in place. */
    @Override
    public LogHead copy(int shard, BackupWriter writer) throws IOException {
        progress.begin("copying shard " + shard, 0);
        List<Integer> senders = senders(shard);
        long size = writer.size();
        long start = System.nanoTime();
        for (int attempt = 0; ; attempt++) {
            int sender = senders.get((refusedCopies + attempt / 3) % senders.size());
            LogHead end = unconfirmed ? lastLogHead(sender, shard) : certified(shard);
            try {
                admin.peers.copyHistory(sender, shard, end, block -> add(writer, block));
                return end;
            } catch (UncheckedIOException ownDisk) {
                throw requireNonNull(ownDisk.getCause());
            } catch (IOException e) {
                if (attempt >= 3 * senders.size() && System.nanoTime() - start > TIMEOUT.toNanos()) {
                    throw new ClusterUnavailableException(
                            "no backup was made, because no replica gave shard " + shard + ": " + e.getMessage());
                }
                writer.rewind(size);
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
            }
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
                    "no backup was made, because a majority of the counter's nodes must say what is final; see 'tally cluster status'");
        }
        return logHead;
    }

    @Override
    public void close() throws IOException {
        resources.close();
    }
}
