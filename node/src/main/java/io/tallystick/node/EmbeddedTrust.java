package io.tallystick.node;

import io.tallystick.enclave.counter.Endorser;
import io.tallystick.enclave.trust.EndorserFile;
import io.tallystick.enclave.verifier.Verifier;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.protocol.cluster.Topology;
import io.tallystick.recovery.LocalCounter;
import io.tallystick.shard.Counter;
import io.tallystick.shard.ShardOptions;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.security.SecureRandom;
import java.util.concurrent.ExecutorService;

/** The trusted side of the {@code embedded} placement: verifiers and an endorser in this JVM, from the trust directory. */
final class EmbeddedTrust implements Closeable {
    private final Home home;
    private final ClusterSecret secret;
    private final Topology topology;
    private final EndorserFile counterFile;
    private final ExecutorService counterThread = Threads.single("counter");
    private final Counter counter;
    private final SecureRandom random = new SecureRandom();

    EmbeddedTrust(Home home) throws IOException {
        this.home = home;
        secret = home.readSecret();
        ClusterFile cluster = home.readClusterFile();
        if (!secret.recognizes(cluster)) {
            throw new SetupException(home.clusterFile() + " and " + home.trust()
                    + " belong to different clusters; put back the one that was replaced");
        }
        topology = cluster.topology();
        try {
            counterFile = new EndorserFile(home.counterFile());
        } catch (NoSuchFileException | MalformedException e) {
            throw Home.unusable(home.counterFile(), e);
        }
        var endorser = new Endorser(secret, counterFile.state(), counterFile);
        counter = new LocalCounter(endorser::answer, endorser::promisedEra, counterThread);
    }

    Topology topology() {
        return topology;
    }

    /** A shard with a fresh verifier, not yet started. */
    ShardRunner runner(int shard, ShardOptions options) throws IOException {
        return new ShardRunner(shard, home.shard(shard), options, new Verifier(secret, shard, random), counter);
    }

    @Override
    public void close() throws IOException {
        Threads.finish(counterThread);
        counterFile.close();
    }
}
