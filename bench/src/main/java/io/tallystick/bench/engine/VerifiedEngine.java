package io.tallystick.bench.engine;

import static io.tallystick.protocol.crypto.Purpose.GENESIS;

import io.tallystick.bench.load.Operations;
import io.tallystick.enclave.verifier.Verifier;
import io.tallystick.pagestore.chronicle.ChroniclePageStore;
import io.tallystick.protocol.Position;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.channel.ChannelKeys;
import io.tallystick.protocol.channel.Frame;
import io.tallystick.protocol.channel.Hello;
import io.tallystick.protocol.channel.Message;
import io.tallystick.protocol.channel.Welcome;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.crypto.KeyExchange;
import io.tallystick.protocol.crypto.SigningKey;
import io.tallystick.protocol.verifier.Genesis;
import io.tallystick.recovery.counter.LocalCounter;
import io.tallystick.shard.Connection;
import io.tallystick.shard.Courier;
import io.tallystick.shard.Log;
import io.tallystick.shard.LogSource;
import io.tallystick.shard.checkpoint.CheckpointStore;
import io.tallystick.shard.engine.Environment;
import io.tallystick.shard.engine.MemoryBudget;
import io.tallystick.shard.engine.Origin;
import io.tallystick.shard.engine.Session;
import io.tallystick.shard.engine.Shard;
import io.tallystick.shard.engine.ShardOptions;
import io.tallystick.shard.store.MemoryPageStore;
import io.tallystick.shard.store.ResidentPages;
import java.io.IOException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.openjdk.jol.info.GraphLayout;

/**
 * A real shard and verifier, as a server runs them: the caller's thread is the shard's, and the verifier has a second.
 * The caller's thread also MACs each frame, which is a client's work.
 */
public final class VerifiedEngine implements Store {
    private static final int WINDOW_FRAMES = 256;
    /** Keeps the deferred cells few while loading, which is not measured and goes faster so. */
    private static final Duration LOADING_DELAY = Duration.ofMillis(20);

    private final ExecutorService verifierThread = Executors.newSingleThreadExecutor();
    private final MemoryPageStore pages = new ChroniclePageStore();
    private final Requests requests = new Requests();
    private final Buffer frame = new Buffer();
    /** For each epoch that is not yet certified, when its first reply was sent. */
    private final TreeMap<Long, Long> firstReplyNanos = new TreeMap<>();

    private final Duration verifyWithin;
    private final Verifier verifier;
    private final Shard shard;
    private final Session session;
    private final ChannelKeys keys;
    private volatile @Nullable Thread thread;
    private byte[] lastHead = new byte[0];
    private int unfinishedFrames;
    private long worstDelayNanos;

    /** With {@code oneThread} the verifier runs on the caller's thread too. */
    public VerifiedEngine(ShardOptions options, boolean oneThread) {
        var random = new SecureRandom();
        BenchCluster cluster = BenchCluster.create(random);
        ClusterFile file = cluster.file();
        var log = new DiscardingLog(file);
        var counter = new LocalCounter(cluster.endorser()::answer, cluster.endorser()::promisedEra, Runnable::run);
        verifyWithin = options.verifyWithin();
        verifier = new Verifier(cluster.secret(), 0, random);
        var environment = new Environment(
                verifier,
                oneThread ? Runnable::run : verifierThread,
                new ResidentPages(pages),
                MemoryBudget.unlimited(),
                log,
                log,
                Runnable::run,
                counter,
                Courier.NONE,
                System::nanoTime,
                () -> TimeUnit.MILLISECONDS.toMicros(System.currentTimeMillis()),
                () -> LockSupport.unpark(thread));
        shard = new Shard(0, options.checkpointingAfter(Long.MAX_VALUE), environment);
        SigningKey owner = cluster.owner();
        shard.start(new Origin(
                file, log, log, (request, head) -> owner.sign(GENESIS, Genesis.statement(request, file, head))));
        pollUntil(shard::isServing);

        var exchange = new KeyExchange(random);
        byte[] instance = new byte[Hello.INSTANCE_BYTES];
        byte[] hello = Hello.sign(cluster.client(), instance, 1, file, 0, Position.NONE, exchange.share());
        session = shard.connect(new Client());
        session.receive(hello);
        pollUntil(() -> lastHead.length > 0);
        var welcome = new Welcome(hello, lastHead, file.topology().shards().get(0));
        keys = new ChannelKeys(exchange.agree(welcome.share()), hello, lastHead);
    }

    @Override
    public void load(int records) {
        verifyWithin(LOADING_DELAY);
        Store.super.load(records);
        verifyWithin(verifyWithin);
    }

    public Duration verifyWithin(Duration delay) {
        shard.setVerifyWithin(delay);
        return delay;
    }

    public long deferredCells() {
        return shard.metrics().gauges().deferredCells();
    }

    /** All that the verifier can reach, by JOL. */
    public long verifierBytes() {
        return GraphLayout.parseInstance(verifier).totalSize();
    }

    @Override
    public void submit(Operations batch) {
        send(requests.encode(batch, Frame.start(frame.clear(), 0)));
        if (unfinishedFrames == WINDOW_FRAMES) {
            pollUntil(() -> unfinishedFrames < WINDOW_FRAMES);
        }
    }

    private void send(Buffer unsealed) {
        unfinishedFrames++;
        session.receive(Frame.authenticate(unsealed, keys));
    }

    @Override
    public long settle() {
        send(Frame.start(frame.clear(), Frame.VERIFY));
        pollUntil(() -> unfinishedFrames == 0 && shard.isSettled());
        requests.requireAllFound();
        long worst = worstDelayNanos;
        worstDelayNanos = 0;
        return worst;
    }

    private void pollUntil(BooleanSupplier done) {
        thread = Thread.currentThread();
        while (!done.getAsBoolean()) {
            long idle = shard.poll();
            if (idle > 0 && !done.getAsBoolean()) {
                LockSupport.parkNanos(Math.min(idle, 1_000_000));
            }
        }
    }

    @Override
    public void close() {
        verifierThread.shutdown();
        pages.close();
    }

    private final class Client implements Connection {
        @Override
        public void send(byte[] head, byte[] body, Runnable gone) {
            lastHead = head;
            if (Message.kind(head) == Message.REPLY) {
                var in = new Reader(head);
                in.u8();
                boolean notice = in.u8() == 1;
                long epoch = in.i64();
                long now = System.nanoTime();
                if (!notice) {
                    requests.received(body.length);
                    firstReplyNanos.putIfAbsent(epoch, now);
                }
                Map<Long, Long> certified = firstReplyNanos.headMap(in.i64(), true);
                certified.values().forEach(since -> worstDelayNanos = Math.max(worstDelayNanos, now - since));
                certified.clear();
            }
            gone.run();
        }

        @Override
        public void consumed(byte[] message) {
            unfinishedFrames -= Message.kind(message) == Message.FRAME ? 1 : 0;
        }

        @Override
        public void close() {
            throw new IllegalStateException("the shard ended the session");
        }
    }

    /** A log that is switched off. The verifier still seals every record; only the disk is left out. */
    private static final class DiscardingLog implements Log, LogSource, CheckpointStore {
        private final ClusterFile cluster;
        private long lastLsn;

        DiscardingLog(ClusterFile cluster) {
            this.cluster = cluster;
        }

        @Override
        public byte[] firstClusterFile() {
            return cluster.bytes();
        }

        @Override
        public byte @Nullable [] read() {
            return null;
        }

        @Override
        public void skipThrough(long lsn) {}

        @Override
        public void beginAppending() {}

        @Override
        public void startSegment() {}

        @Override
        public boolean exists() {
            return false;
        }

        @Override
        public void read(Consumer<byte[]> reader) {}

        @Override
        public Draft create() throws IOException {
            throw new IOException("with the log off there are no checkpoints");
        }

        @Override
        public void append(long lsn, byte[] seal, byte[] body) {
            lastLsn = lsn;
        }

        @Override
        public long durableLsn() {
            return lastLsn;
        }

        @Override
        public long pendingBytes() {
            return 0;
        }
    }
}
