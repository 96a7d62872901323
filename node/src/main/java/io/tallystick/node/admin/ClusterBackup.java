package io.tallystick.node.admin;

import static java.util.Objects.requireNonNull;

import io.tallystick.enclave.counter.Quorum;
import io.tallystick.node.Backup;
import io.tallystick.node.BackupCheck;
import io.tallystick.node.BadBackupException;
import io.tallystick.node.Home;
import io.tallystick.node.Manifest;
import io.tallystick.node.Threads;
import io.tallystick.node.peer.Census;
import io.tallystick.protocol.Mark;
import io.tallystick.protocol.Position;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.protocol.counter.CounterRequest;
import io.tallystick.recovery.backup.BackupWriter;
import io.tallystick.recovery.backup.Progress;
import io.tallystick.recovery.counter.ClusterCounter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.slf4j.LoggerFactory;

/**
 * Copies all that is final in a running cluster to one file. A majority of the endorsers say how far each shard's
 * history goes, so a replica can hand over neither a shorter history nor another one.
 */
public final class ClusterBackup {
    private static final Duration PATIENCE = Duration.ofSeconds(15);

    private final Admin admin;
    private final ClusterSecret secret;
    private final ClusterCounter counter;
    private final Progress progress;

    private final boolean unconfirmed;

    private ClusterBackup(Admin admin, ClusterCounter counter, boolean unconfirmed, Progress progress)
            throws IOException {
        this.admin = admin;
        this.secret = admin.home.readAnySecret();
        this.counter = counter;
        this.unconfirmed = unconfirmed;
        this.progress = progress;
    }

    /** The file gets its name only once it is synced and has passed {@link BackupCheck}.
     *
     * @param unconfirmed whether to take the longest history that any replica shows, for when the counter is lost
     */
    public static Manifest take(Home home, Path file, boolean unconfirmed, Progress progress) throws IOException {
        ScheduledExecutorService timer = Threads.timer("retries");
        try (var admin = new Admin(home)) {
            admin.requireOwner();
            return Backup.publish(
                    file,
                    new ClusterBackup(
                            admin, new ClusterCounter(admin.peers, Threads.later(timer)), unconfirmed, progress)::make);
        } finally {
            timer.shutdownNow();
        }
    }

    /** If the copy is bad, it is made again from the next replica of each shard. */
    private Manifest make(Path draft) throws IOException {
        Census census = admin.census();
        KnownStores.survey(admin, census);
        for (int round = 0; ; round++) {
            write(draft, census, round);
            try {
                return BackupCheck.check(secret, draft, progress);
            } catch (MalformedException e) {
                if (round + 1 == census.layout().replicas()) {
                    throw new BadBackupException(
                            "no backup was made, because what the nodes sent is damaged or old: " + e.getMessage(), e);
                }
                LoggerFactory.getLogger(ClusterBackup.class)
                        .warn("A replica's files are damaged or old, so others are tried: {}", e.getMessage());
                Files.delete(draft);
            }
        }
    }

    private void write(Path draft, Census census, int round) throws IOException {
        Instant now = Instant.now();
        var marks = new ArrayList<>(Collections.nCopies(census.layout().shards().size(), Mark.NONE));
        try (var writer = new BackupWriter(draft, new Manifest(now, admin.cluster, marks).seal(secret), progress)) {
            for (int shard = 0; shard < marks.size(); shard++) {
                progress.begin("copying shard " + shard, 0);
                marks.set(shard, copy(shard, donors(census, shard), round, writer));
            }
            writer.replaceManifest(new Manifest(now, admin.cluster, marks).seal(secret));
            writer.finish();
        }
    }

    /** In the order to try them. Each is held only to its own claim, so one that claims too much blocks no other. */
    private List<Integer> donors(Census census, int shard) {
        List<Integer> donors = census.nodes().keySet().stream()
                .filter(node -> census.part(node, shard).isPresent())
                .toList();
        if (donors.isEmpty()) {
            throw new ClusterUnavailableException("no backup was made, because no node that keeps shard " + shard
                    + " answers; " + census.mismatch().orElse("see 'tally cluster status'"));
        }
        var ordered = new ArrayList<>(donors);
        Collections.rotate(ordered, shard);
        if (unconfirmed) {
            Map<Integer, Position> claims = donors.stream()
                    .collect(Collectors.toMap(
                            node -> node, node -> lastMark(node, shard).position()));
            ordered.sort(Comparator.comparing((Integer node) -> claims.getOrDefault(node, Position.NONE))
                    .reversed());
        }
        return ordered;
    }

    /** A copy also fails if the replica is a little behind, or has just put a newer checkpoint in place. */
    private Mark copy(int shard, List<Integer> donors, int round, BackupWriter writer) throws IOException {
        long size = writer.size();
        long start = System.nanoTime();
        for (int attempt = 0; ; attempt++) {
            int donor = donors.get((round + attempt / 3) % donors.size());
            Mark end = unconfirmed ? lastMark(donor, shard) : certified(shard);
            try {
                admin.peers.copyHistory(donor, shard, end, block -> add(writer, block));
                return end;
            } catch (UncheckedIOException ownDisk) {
                throw requireNonNull(ownDisk.getCause());
            } catch (IOException e) {
                if (attempt >= 3 * donors.size() && System.nanoTime() - start > PATIENCE.toNanos()) {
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

    private Mark lastMark(int node, int shard) {
        return admin.peers
                .lastMark(node, shard)
                .exceptionally(silence -> Mark.NONE)
                .join();
    }

    private Mark certified(int shard) {
        var quorum = new Quorum(secret, admin.cluster.topology(), shard, new SecureRandom());
        Mark mark = quorum.count(counter.ask(quorum.ask(CounterRequest.READ, 0, Mark.NONE))
                .completeOnTimeout(List.of(), PATIENCE.toSeconds(), TimeUnit.SECONDS)
                .join());
        if (mark == null) {
            throw new ClusterUnavailableException(
                    "no backup was made, because a majority of the counter's nodes must say what is final; see 'tally cluster status'");
        }
        return mark;
    }
}
