package io.tallystick.owner.generation;

import io.tallystick.enclave.counter.Endorser;
import io.tallystick.enclave.verifier.Verifier;
import io.tallystick.node.home.Home;
import io.tallystick.node.pages.PageStoreFactory;
import io.tallystick.node.runner.ShardRunner;
import io.tallystick.owner.Authority;
import io.tallystick.owner.Owner;
import io.tallystick.owner.Secrets;
import io.tallystick.protocol.LogHead;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.recovery.counter.JointCounter;
import io.tallystick.recovery.counter.LocalCounter;
import io.tallystick.shard.Counter;
import io.tallystick.shard.Courier;
import io.tallystick.shard.LogSource;
import io.tallystick.shard.checkpoint.CheckpointSource;
import io.tallystick.shard.engine.Origin;
import io.tallystick.shard.engine.ShardOptions;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/**
 * A generation under construction, for a single server or a cluster: new endorsers, a cluster file that names them, and
 * for each shard the owner's signature over the exact state to go on from. Its files are staged, so closing it before
 * {@link #install} leaves the home as it was.
 */
abstract class NewGeneration implements Closeable {
    /** Starts one shard in the new generation, and leaves it stopped with a checkpoint. */
    interface Start {
        void run(ShardRunner runner) throws IOException;
    }

    final Home home;
    final Owner owner;
    final ClusterSecret secret;

    NewGeneration(Home home, Owner owner, ClusterSecret secret) {
        this.home = home;
        this.owner = owner;
        this.secret = secret;
    }

    /** Makes a shard with a fresh verifier, which asks these endorsers directly and will serve no client. */
    static ShardRunner offlineRunner(
            int shard, Path directory, PageStoreFactory pageStores, ClusterSecret secret, List<Endorser> endorsers)
            throws IOException {
        List<Counter> members = endorsers.stream()
                .<Counter>map(endorser -> new LocalCounter(endorser::answer, endorser::promisedEra, Runnable::run))
                .toList();
        ShardOptions options = ShardOptions.defaults(Duration.ofSeconds(1), 1);
        var verifier = new Verifier(secret, shard, new SecureRandom());
        return new ShardRunner(
                shard, directory, 1, pageStores, options, verifier, new JointCounter(members), Courier.NONE);
    }

    abstract ClusterFile cluster();

    /** How far the shard was final in the replaced generation, if that generation's counter can be read. */
    abstract Optional<LogHead> certified(int shard);

    /** Runs {@code start} on a shard with an empty directory, and puts its files where {@link #install} expects them. */
    abstract void stage(int shard, Start start) throws IOException;

    /** Puts this generation in place, and returns where the files that it replaces have gone. Every shard must be staged. */
    abstract Optional<Path> install() throws IOException;

    /**
     * Has a fresh verifier replay a history and carry it into this generation, and returns where that history ends.
     *
     * @param approval whether the owner is to sign for a history that ends there; if not, the verifier refuses it
     */
    final LogHead carry(int shard, CheckpointSource checkpoint, LogSource log, Predicate<LogHead> approval)
            throws IOException {
        var end = new CompletableFuture<LogHead>();
        Origin.Signer signer = (request, reached) -> {
            end.complete(reached);
            return approval.test(reached) ? owner.signGenesis(request, cluster(), reached) : new byte[0];
        };
        stage(shard, runner -> runner.checkpointFrom(new Origin(cluster(), checkpoint, log, signer)));
        return end.join();
    }

    /** Begins a shard with no keys. */
    final LogHead beginEmpty(int shard) throws IOException {
        stage(shard, runner -> runner.checkpointFrom(runner.origin(cluster(), owner.signerOfEmptyShard(cluster()))));
        return LogHead.NONE;
    }

    /** Like {@link #install}, for a generation that follows others. */
    final void succeed(GenerationFile earlier, LossListener listener) throws IOException {
        earlier.archive(cluster());
        if (earlier.hasNewSecret()) {
            Authority.retire(home);
        }
        Optional<Path> replaced = install();
        if (Files.exists(home.ownerSecrets())) {
            Secrets.write(home.ownerSecretFile(), secret.revealText());
        }
        listener.begun(cluster().topology().generation(), replaced);
        listener.renewed(earlier.last().topology(), cluster().topology());
    }
}
