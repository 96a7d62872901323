package io.tallystick.node;

import io.tallystick.enclave.counter.Endorser;
import io.tallystick.enclave.trust.EndorserFile;
import io.tallystick.enclave.verifier.Verifier;
import io.tallystick.node.pages.Paging;
import io.tallystick.protocol.Mark;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.bytes.NewerFormatException;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.recovery.counter.LocalCounter;
import io.tallystick.shard.Counter;
import io.tallystick.shard.engine.ShardOptions;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.stream.IntStream;

/** The trusted side of the {@code embedded} placement: verifiers and an endorser in this JVM, from the trust directory. */
final class EmbeddedTrust implements Closeable {
    /** A read that spans two of the endorser's writes finds both copies torn. */
    private static final int PEEKS = 5;

    private final ClusterSecret secret;
    private final ClusterFile cluster;
    private final EndorserFile counterFile;
    private final ExecutorService counterThread = Threads.single("counter");
    private final Counter counter;
    private final SecureRandom random = new SecureRandom();

    EmbeddedTrust(ClusterSecret secret, ClusterFile cluster, Path counterPath) throws IOException {
        this.secret = secret;
        this.cluster = cluster;
        try {
            counterFile = new EndorserFile(counterPath);
        } catch (NoSuchFileException | MalformedException e) {
            throw Home.unusable(counterPath, e);
        }
        var endorser = new Endorser(secret, counterFile.state(), counterFile);
        counter = new LocalCounter(endorser::answer, endorser::promisedEra, counterThread);
        try {
            requireListed(endorser, cluster, counterPath);
        } catch (SetupException e) {
            close();
            throw e;
        }
    }

    static EmbeddedTrust open(Home home) throws IOException {
        ClusterSecret secret = home.readSecret();
        return new EmbeddedTrust(secret, home.readClusterFileOf(secret), home.counterFile());
    }

    /** False if the counter's file is missing or damaged. */
    static boolean hasCounter(Home home) throws IOException {
        try {
            return EndorserFile.peek(home.counterFile()).length > 0;
        } catch (NewerFormatException e) {
            throw Home.unusable(home.counterFile(), e);
        } catch (NoSuchFileException | MalformedException e) {
            return false;
        }
    }

    /** How far each shard's history is final. The server may be running. */
    static List<Mark> certified(Home home, ClusterSecret secret, ClusterFile cluster) throws IOException {
        for (int peek = 1; ; peek++) {
            try {
                var endorser = new Endorser(secret, EndorserFile.peek(home.counterFile()), state -> {});
                requireListed(endorser, cluster, home.counterFile());
                return IntStream.range(0, cluster.topology().shards().size())
                        .mapToObj(endorser::mark)
                        .toList();
            } catch (NoSuchFileException | MalformedException e) {
                if (peek == PEEKS) {
                    throw Home.unusable(home.counterFile(), e);
                }
            }
        }
    }

    private static void requireListed(Endorser endorser, ClusterFile cluster, Path counterPath) {
        if (!cluster.topology().endorsers().contains(endorser.publicKey())) {
            throw new SetupException(counterPath + " is not the counter of generation "
                    + cluster.topology().generation()
                    + ", which cluster.conf names; put back the one that was replaced");
        }
    }

    ClusterFile cluster() {
        return cluster;
    }

    /** A shard with a fresh verifier, not yet started. */
    ShardRunner runner(int shard, Path directory, int shards, Paging paging, ShardOptions options) throws IOException {
        return new ShardRunner(shard, directory, shards, paging, options, new Verifier(secret, shard, random), counter);
    }

    /** Like {@link #runner}, for a shard that will serve no client. */
    ShardRunner offlineRunner(int shard, Path directory, Paging paging) throws IOException {
        return runner(shard, directory, 1, paging, ShardOptions.defaults(Duration.ofSeconds(1), 1));
    }

    @Override
    public void close() throws IOException {
        Threads.finish(counterThread);
        counterFile.close();
    }
}
