package io.tallystick.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.enclave.counter.Endorser;
import io.tallystick.enclave.trust.EndorserFile;
import io.tallystick.node.pages.Paging;
import io.tallystick.protocol.Mark;
import io.tallystick.protocol.cluster.ClientConfig;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.recovery.log.FileLog;
import io.tallystick.shard.DurableFiles;
import io.tallystick.shard.LogSource;
import io.tallystick.shard.checkpoint.CheckpointSource;
import io.tallystick.shard.engine.Origin;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/**
 * The owner's way past the counter: a new endorser, a cluster file that names it, and for each shard a signature over
 * the exact state to go on from. Closing it without a commit leaves the home's generation as it was.
 */
final class NewGeneration implements Closeable {

    private final Home home;
    private final Owner owner;
    private final ClusterSecret secret;
    private final Paging paging;
    private final GenerationFile file;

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
    NewGeneration(Home home, Owner owner, ClusterSecret secret, ClusterFile known, Paging paging) throws IOException {
        this.paging = paging;
        this.home = home;
        this.owner = owner;
        this.secret = secret;
        file = new GenerationFile(home, secret, known);
        // An attempt that failed at its last step leaves the owner's file a generation ahead of the home's.
        ClusterFile replaced = Files.exists(home.clusterFile()) ? home.readClusterFile() : file.last();
        replacedGeneration = replaced.topology().generation();
        certified = readCounter(replaced);
        counter = Endorser.newState(file.last().topology().shards().size(), new SecureRandom());
        client = file.sign(
                owner, List.of(new Endorser(secret, counter, state -> {}).publicKey()), certified.isPresent());
        cluster = client.cluster();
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
            ShardRunner runner = trust.offlineRunner(shard, directory, paging);
            runner.seal(new Origin(cluster, checkpoint, log, (request, reached) -> {
                signed.complete(reached);
                return approval.test(reached) ? owner.signGenesis(request, cluster, reached) : new byte[0];
            }));
        }

        return signed.join();
    }

    /** Begins a shard with no keys. */
    Mark carryNothing(int shard) throws IOException {
        Path directory = GenerationSwap.stagedShard(home, shard);
        DurableFiles.deleteTree(directory);
        FileLog.create(directory, cluster);
        try (var trust = new EmbeddedTrust(secret, cluster, GenerationSwap.staged(home.counterFile()))) {
            ShardRunner runner = trust.offlineRunner(shard, directory, paging);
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
        // Any store can start from any checkpoint, so this need not be part of the swap.
        paging.file().write(home);
        file.archive(cluster);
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
