package io.tallystick.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.enclave.counter.Endorser;
import io.tallystick.enclave.trust.EndorserFile;
import io.tallystick.protocol.Mark;
import io.tallystick.protocol.cluster.ClientConfig;
import io.tallystick.protocol.cluster.ClientEntry;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.protocol.cluster.Grant;
import io.tallystick.protocol.cluster.Topology;
import io.tallystick.protocol.crypto.PublicKey;
import io.tallystick.protocol.crypto.SigningKey;
import io.tallystick.recovery.DurableFiles;
import io.tallystick.recovery.FileCheckpoints;
import io.tallystick.recovery.FileLog;
import io.tallystick.shard.LogSource;
import io.tallystick.shard.Origin;
import io.tallystick.shard.checkpoint.CheckpointSource;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * The owner's way past the counter: a new endorser, a cluster file that names it, and for each shard a signature over
 * the exact state to go on from. Closing it without a commit leaves the home's generation as it was.
 */
final class NewGeneration implements Closeable {
    /** Generations that are numbered by the clock count minutes from here. */
    private static final Instant CLOCK_START = Instant.parse("2025-01-01T00:00:00Z");

    private final Home home;
    private final Owner owner;
    private final ClusterSecret secret;
    private final SecureRandom random = new SecureRandom();
    private final int replacedGeneration;
    /** How far that generation was final, if its counter is in this home. */
    private final Optional<List<Mark>> certified;

    private final byte[] counter;
    private final ClientConfig client;
    private final ClusterFile cluster;

    /**
     * Changes nothing yet. The caller holds the home's lock and the owner's.
     *
     * @param known a cluster file to go by, unless the home or the owner has a newer one
     */
    NewGeneration(Home home, Owner owner, ClusterSecret secret, ClusterFile known) throws IOException {
        this.home = home;
        this.owner = owner;
        this.secret = secret;
        ClusterFile last = newest(known);
        Topology topology = last.topology();
        // An attempt that failed at its last step leaves the owner's file a generation ahead of the home's.
        ClusterFile replaced = Files.exists(home.clusterFile()) ? home.readClusterFile() : last;
        replacedGeneration = replaced.topology().generation();
        certified = readCounter(replaced);
        // Without its counter, nothing shows that this generation was the last: the owner's files may be an old copy. A
        // number from the clock is still a new one, so versions do not repeat and clients see it as later.
        int generation = (int) Math.max(
                topology.generation() + 1L,
                certified.isPresent()
                        ? 0
                        : Duration.between(CLOCK_START, Instant.now()).toMinutes());
        counter = Endorser.newState(topology.shards().size(), random);
        PublicKey endorser = new Endorser(secret, counter, state -> {}).publicKey();

        var clients = new ArrayList<>(last.clients());
        ClientConfig own;
        if (Files.exists(home.clientConfig())) {
            own = home.readClientConfig();
            requireOurs(home.clientConfig(), own.cluster());
        } else {
            own = new ClientConfig(SigningKey.generate(random), "127.0.0.1", NodeOptions.DEFAULT_PORT, last);
            String name = IntStream.iterate(2, n -> n + 1)
                    .mapToObj(n -> "admin-" + n)
                    .filter(free ->
                            clients.stream().noneMatch(listed -> listed.name().equals(free)))
                    .findFirst()
                    .orElseThrow();
            clients.add(new ClientEntry(name, own.key().publicKey(), List.of(new Grant(true, new byte[0]))));
        }
        cluster = owner.revise(last, topology.inGeneration(generation, List.of(endorser)), clients);
        client = new ClientConfig(own.key(), own.host(), own.port(), cluster);
    }

    private ClusterFile newest(ClusterFile known) throws IOException {
        ClusterFile newest = known;
        for (Path path : List.of(home.clusterFile(), home.ownerClusterFile())) {
            ClusterFile file = Files.exists(path) ? requireOurs(path, Home.readClusterFile(path)) : newest;
            newest = file.supersedes(newest) ? file : newest;
        }
        return newest;
    }

    private Optional<List<Mark>> readCounter(ClusterFile replaced) throws IOException {
        if (!EmbeddedTrust.hasCounter(home)) {
            return Optional.empty();
        }
        try {
            return Optional.of(EmbeddedTrust.certified(home, secret, replaced));
        } catch (SetupException ofAnotherGeneration) {
            return Optional.empty();
        }
    }

    private ClusterFile requireOurs(Path path, ClusterFile file) {
        if (!secret.recognizes(file)) {
            throw new SetupException(path + " belongs to another cluster than the files in " + home.owner()
                    + "; use a home that holds only the owner's files");
        }
        return file;
    }

    ClusterFile cluster() {
        return cluster;
    }

    int replacedGeneration() {
        return replacedGeneration;
    }

    Optional<Mark> certified(int shard) {
        return certified.map(marks -> marks.get(shard));
    }

    /** Call it before the first {@link #carry}. */
    void prepare() throws IOException {
        GenerationSwap.prepare(home, cluster);
        DurableFiles.replace(GenerationSwap.staged(home.counterFile()), EndorserFile.image(counter), true);
    }

    /**
     * Has a fresh verifier replay a history and seal it into this generation. It may be tried again if it throws.
     *
     * @param approval whether the owner is to sign for a history that ends there; if not, the verifier refuses it
     */
    Mark carry(int shard, CheckpointSource checkpoint, LogSource log, Predicate<Mark> approval) throws IOException {
        Path directory = GenerationSwap.stagedShard(home, shard);
        DurableFiles.deleteTree(directory);
        FileLog.create(directory, cluster);
        var signed = new CompletableFuture<Mark>();
        try (var trust = new EmbeddedTrust(secret, cluster, GenerationSwap.staged(home.counterFile()))) {
            ShardRunner runner = trust.offlineRunner(shard, directory);
            runner.startFrom(new Origin(cluster, checkpoint, log, (request, reached) -> {
                signed.complete(reached);
                return approval.test(reached) ? owner.signGenesis(request, cluster, reached) : new byte[0];
            }));
            runner.stopOnceServing();
        }
        if (!new FileCheckpoints(directory).exists()) {
            throw new IOException("shard " + shard + " could not write its checkpoint in " + directory
                    + "; make room on that disk, and try again");
        }
        return signed.join();
    }

    /** Begins a shard with no keys. */
    Mark carryNothing(int shard) throws IOException {
        Path directory = GenerationSwap.stagedShard(home, shard);
        DurableFiles.deleteTree(directory);
        FileLog.create(directory, cluster);
        try (var trust = new EmbeddedTrust(secret, cluster, GenerationSwap.staged(home.counterFile()))) {
            ShardRunner runner = trust.offlineRunner(shard, directory);
            runner.start(
                    cluster, (request, reached) -> owner.signGenesis(request, cluster, Mark.start(cluster.bytes())));
            runner.stopOnceServing();
        }
        return Mark.NONE;
    }

    /** Puts this generation in place. Every shard must have been carried. */
    void commit(LossListener listener) throws IOException {
        DurableFiles.replace(
                GenerationSwap.staged(home.secretFile()), secret.revealText().getBytes(UTF_8), true);
        DurableFiles.replace(
                GenerationSwap.staged(home.clientConfig()), client.revealText().getBytes(UTF_8), true);
        owner.remember(cluster);
        GenerationSwap.commit(home, cluster);
        listener.begun(
                cluster.topology().generation(),
                Optional.of(GenerationSwap.replacedData(home, cluster)).filter(Files::exists));
    }

    @Override
    public void close() throws IOException {
        if (!GenerationSwap.isCommitted(home)) {
            GenerationSwap.discard(home);
        }
    }
}
