package io.tallystick.node.verifier;

import static java.util.Objects.requireNonNullElse;

import io.tallystick.node.home.Home;
import io.tallystick.node.home.SetupException;
import io.tallystick.node.lifecycle.Resources;
import io.tallystick.node.lifecycle.Threads;
import io.tallystick.protocol.Limits;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.Placement;
import io.tallystick.protocol.counter.Succession;
import io.tallystick.protocol.enclave.About;
import io.tallystick.protocol.enclave.Call;
import io.tallystick.protocol.verifier.TableShape;
import io.tallystick.protocol.verifier.VerifierPort;
import io.tallystick.recovery.counter.CounterStatus;
import io.tallystick.recovery.counter.LocalCounter;
import io.tallystick.shard.Counter;
import io.tallystick.shard.DurableFiles;
import io.tallystick.shard.ShardUnavailableException;
import io.tallystick.shard.engine.ShardOptions;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The host's only access to its verifiers and its endorser, wherever the cluster file places them. Thread-safe. */
public final class VerifierClient implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(VerifierClient.class);

    /** The heap that the trusted process needs besides its caches, for a large transaction on its way through. */
    private static final long WORKING_BYTES = 56 << 20;

    private static final long HEAP_BYTES_FOR_EACH_SHARD = 64 << 20;

    private final Home home;
    private final ClusterFile cluster;
    private final Placement placement;
    private final Resources resources = new Resources();
    private final TrustedSideLink link;

    /** Calls to the trusted side block this thread, and not the network's threads. */
    private final ExecutorService thread = Threads.single("counter");

    private final LocalCounter counter = newCounter(thread);
    private final LocalCounter blockingCounter = newCounter(Runnable::run);

    private volatile @Nullable About about;
    private volatile long heapBytes;
    private CompletableFuture<?> refresh = CompletableFuture.allOf();
    private String lastWarning = "";

    /** {@code shards} is how many the server is about to run. */
    public VerifierClient(Home home, ClusterFile cluster, VerifierOptions options, int shards) throws IOException {
        this.home = home;
        this.cluster = cluster;
        this.placement = cluster.topology().placement();
        options.requireFit(placement);
        this.link = resources.add(connect(options, shards));
        resources.<Closeable>add(() -> Threads.finish(thread));
    }

    private TrustedSideLink connect(VerifierOptions options, int shards) throws IOException {
        if (placement == Placement.EMBEDDED) {
            return new TrustedSideLink.Embedded(home, cluster);
        }
        for (Path secrets : List.of(home.trust(), home.owner())) {
            if (Files.isReadable(secrets)) {
                LOG.warn(
                        "The server can read {}, so whoever controls the server can defeat the verifier. docs/enclave.md says how to keep them apart",
                        secrets);
            }
        }
        if (options.verifier().isPresent()) {
            return new TrustedSideLink.Remote(options.verifier()::get);
        }
        long heap = options.heapBytes().orElse(HEAP_BYTES_FOR_EACH_SHARD * (1 + shards));
        VerifierProcess child = resources.add(new VerifierProcess(home, heap));
        return new TrustedSideLink.Remote(child::address);
    }

    public ClusterFile cluster() {
        return cluster;
    }

    public VerifierPort newVerifier(int shard) {
        return link.newVerifier(shard);
    }

    /** Keeps the caches of this many verifiers within the heap that they share. */
    public ShardOptions fit(ShardOptions options, int shards) {
        long cacheBytes = Math.max(heapBytes / 8, Math.min(heapBytes / 3, heapBytes - WORKING_BYTES));
        return placement == Placement.EMBEDDED
                ? options
                : options.cachingAtMost(cacheBytes / shards / TableShape.CACHED_NODE_BYTES);
    }

    private LocalCounter newCounter(Executor executor) {
        return new LocalCounter(this::answer, shard -> counterStatus(shard).promisedEra(), executor);
    }

    /** The counter of a single server, whose only endorser is on this trusted side. It answers on its caller's thread. */
    public Counter counter() {
        return blockingCounter;
    }

    /** Refuses a single server's trusted side of another store or generation, which would raise a false alarm. */
    public void requireOwnCounter() throws IOException {
        if (!cluster.topology().endorsers().contains(inquire().endorser)) {
            throw placement == Placement.EMBEDDED
                    ? Home.otherCounter(home.counterFile(), cluster)
                    : new SetupException("the verifier's process does not have the counter of generation "
                            + cluster.topology().generation()
                            + " of this store; start it on this store's trust directory");
        }
    }

    /** Asks the trusted side for its status, and has it unseal its secret if it needs to. Throws unless it is ready. */
    public About inquire() throws IOException {
        try {
            About now = new About(call(new Buffer().u8(Call.ABOUT)));
            heapBytes = now.heapBytes;
            if (!now.placement.equals(placement.label())) {
                throw new IOException("the verifier's process has another placement than " + placement.label()
                        + ", which the cluster file names; correct --verifier");
            }
            if (now.endorser == null) {
                unseal();
                now = new About(call(new Buffer().u8(Call.ABOUT)));
            }
            about = now;
            return now;
        } catch (IOException | RuntimeException e) {
            about = null;
            throw e;
        }
    }

    private void unseal() throws IOException {
        String remedy = "have the owner run 'tally cluster provision'";
        if (!Files.exists(home.sealedFile())) {
            throw new IOException("the enclave has no secret yet; " + remedy);
        }
        try {
            call(new Buffer().u8(Call.UNSEAL).raw(Files.readAllBytes(home.sealedFile())));
        } catch (ShardUnavailableException e) {
            throw new IOException(
                    "the enclave did not open " + home.sealedFile()
                            + ", as is right after an upgrade or on another machine; " + remedy,
                    e);
        }
    }

    /** Begins an {@link #inquire}, unless one is under way. */
    public synchronized void refresh() {
        if (refresh.isDone()) {
            refresh = onThread(this::inquire).whenComplete((now, failure) -> {
                Throwable cause = failure == null ? null : requireNonNullElse(failure.getCause(), failure);
                String reason = cause == null ? "" : String.valueOf(cause.getMessage());
                if (!reason.isEmpty() && !reason.equals(lastWarning)) {
                    LOG.warn("This node waits: {}", reason);
                }
                lastWarning = reason;
            });
        }
    }

    /** What the last inquiry found, if the trusted side was ready. */
    public Optional<About> about() {
        return Optional.ofNullable(about);
    }

    public CompletableFuture<List<byte[]>> endorse(List<byte[]> requests) {
        List<CompletableFuture<List<byte[]>>> answers = counter.askAll(requests);
        return Threads.allOf(answers.stream())
                .thenApply(done ->
                        answers.stream().map(answer -> answer.join().get(0)).toList());
    }

    private List<byte[]> answer(List<byte[]> requests) throws IOException {
        var answers = new ArrayList<byte[]>();
        // The requests go in chunks, since after a restart the endorser is given the counter's whole log again.
        for (int from = 0; from < requests.size(); from += Limits.SHARDS) {
            List<byte[]> chunk = requests.subList(from, Math.min(requests.size(), from + Limits.SHARDS));
            answers.addAll(new Reader(call(new Buffer().u8(Call.ENDORSE).allSized(chunk))).allSized());
        }
        return answers;
    }

    private CounterStatus counterStatus(int shard) {
        try {
            return CounterStatus.read(
                    new Reader(call(new Buffer().u8(Call.SURVEY).i32(shard))));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Passes on a call from another node or from the owner, and gives its answer as it is. */
    public CompletableFuture<byte[]> relay(int code, byte[] operands) {
        return onThread(() -> call(new Buffer().u8(code).raw(operands)));
    }

    /** Passes on the owner's wrapped secret, and keeps its SGX-sealed form for the enclave's next start. */
    public CompletableFuture<?> provision(byte[] wrapped) {
        return onThread(() -> {
            byte[] sealed = call(new Buffer().u8(Call.PROVISION).raw(wrapped));
            DurableFiles.replace(home.sealedFile(), sealed, true);
            return inquire();
        });
    }

    public CompletableFuture<Boolean> initialize(Succession succession, List<byte[]> finalStates) {
        return onThread(() -> {
            Buffer request = new Buffer().u8(Call.INITIALIZE).sized(succession.bytes());
            boolean joined = call(request.allSized(finalStates))[0] == 1;
            inquire();
            return joined;
        });
    }

    private <T> CompletableFuture<T> onThread(Callable<T> work) {
        return Threads.supply(work, thread);
    }

    private byte[] call(Buffer request) throws IOException {
        return link.call(request.toArray());
    }

    @Override
    public void close() throws IOException {
        resources.close();
    }
}
