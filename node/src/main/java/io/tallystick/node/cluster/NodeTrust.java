package io.tallystick.node.cluster;

import io.tallystick.enclave.counter.Endorser;
import io.tallystick.enclave.trust.EndorserFile;
import io.tallystick.enclave.verifier.Verifier;
import io.tallystick.node.Home;
import io.tallystick.node.SetupException;
import io.tallystick.node.Threads;
import io.tallystick.node.peer.Site;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.protocol.counter.Succession;
import io.tallystick.protocol.verifier.VerifierPort;
import io.tallystick.recovery.LocalCounter;
import io.tallystick.recovery.counter.Standing;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.security.SecureRandom;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The trusted side of a cluster's node in the {@code embedded} placement: its endorser, and a maker of verifiers. Thread-safe. */
final class NodeTrust implements Closeable {
    private final ClusterSecret secret;
    private final ClusterFile cluster;
    private final EndorserFile file;
    private final SecureRandom random = new SecureRandom();

    /** Only it touches the endorser. */
    private final ExecutorService thread = Threads.single("counter");

    private final Endorser endorser;
    private final LocalCounter queue;
    private @Nullable IOException failure;
    private volatile int endorserSet;

    NodeTrust(Home home, Site site) throws IOException {
        secret = home.readSecret();
        cluster = home.readClusterFileOf(secret);
        try {
            file = new EndorserFile(home.counterFile());
        } catch (NoSuchFileException | MalformedException e) {
            throw new SetupException(
                    home.counterFile() + " is missing or damaged, and an endorser cannot be made again;"
                            + " have the owner run 'tally cluster replace " + site.number() + " HOST'",
                    e);
        }
        endorser = new Endorser(secret, file.state(), this::save);
        queue = new LocalCounter(endorser::answer, endorser::promisedEra, thread);
        endorserSet = endorser.setNumber();
        if (!endorser.publicKey().equals(site.endorser())) {
            close();
            throw new SetupException(
                    home.counterFile() + " is not the counter of " + site + "; put back the one that was replaced");
        }
    }

    /** After a failed sync nobody knows what the disk holds, so nothing is saved, and so answered, again. */
    private void save(byte[] state) throws IOException {
        if (failure == null) {
            try {
                file.save(state);
                return;
            } catch (IOException e) {
                LoggerFactory.getLogger(NodeTrust.class)
                        .error("The endorser has stopped; restart the node once its disk is mended", e);
                failure = e;
            }
        }
        throw failure;
    }

    ClusterFile cluster() {
        return cluster;
    }

    VerifierPort newVerifier(int shard) {
        return new Verifier(secret, shard, random);
    }

    int endorserSet() {
        return endorserSet;
    }

    CompletableFuture<List<byte[]>> endorse(List<byte[]> requests) {
        List<CompletableFuture<List<byte[]>>> answers = queue.askAll(requests);
        return CompletableFuture.allOf(answers.toArray(CompletableFuture<?>[]::new))
                .thenApply(done ->
                        answers.stream().map(answer -> answer.join().get(0)).toList());
    }

    CompletableFuture<Standing> survey(int shard) {
        return onThread(() -> new Standing(
                endorser.setNumber(),
                endorser.promisedEra(shard),
                endorser.mark(shard).position()));
    }

    CompletableFuture<byte[]> bequeath(Succession succession) {
        return onThread(() -> endorser.bequeath(succession));
    }

    CompletableFuture<Boolean> inherit(Succession succession, List<byte[]> testaments) {
        return onThread(() -> {
            boolean joined = endorser.inherit(succession, testaments);
            endorserSet = endorser.setNumber();
            return joined;
        });
    }

    private <T> CompletableFuture<T> onThread(Callable<T> work) {
        return Threads.supply(work, thread);
    }

    @Override
    public void close() throws IOException {
        Threads.finish(thread);
        file.close();
    }
}
