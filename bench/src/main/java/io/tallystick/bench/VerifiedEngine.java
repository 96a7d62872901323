package io.tallystick.bench;

import io.tallystick.protocol.verifier.Genesis;
import io.tallystick.shard.Origin;

import io.tallystick.enclave.verifier.Verifier;
import io.tallystick.protocol.Position;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.channel.ChannelKeys;
import io.tallystick.protocol.channel.Frame;
import io.tallystick.protocol.channel.Hello;
import io.tallystick.protocol.channel.Message;
import io.tallystick.protocol.channel.Welcome;
import io.tallystick.protocol.crypto.KeyExchange;
import io.tallystick.protocol.crypto.Purpose;
import io.tallystick.protocol.request.Op;
import io.tallystick.protocol.request.Status;
import io.tallystick.recovery.LocalCounter;
import io.tallystick.shard.Connection;
import io.tallystick.shard.Environment;
import io.tallystick.shard.Session;
import io.tallystick.shard.Shard;
import io.tallystick.shard.ShardOptions;
import io.tallystick.shard.store.ChroniclePageStore;
import io.tallystick.shard.store.PageStore;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * A real shard and verifier, as a server runs them: the caller's thread is the shard's, and the verifier has a second.
 * The caller's thread also MACs each frame, which is a client's work.
 */
final class VerifiedEngine implements BenchEngine, Connection {
    private static final int WINDOW_FRAMES = 256;

    private final Thread thread = Thread.currentThread();
    private final ExecutorService verifierThread = Executors.newSingleThreadExecutor();
    private final PageStore pages = new ChroniclePageStore();
    private final Buffer frame = new Buffer();
    /** For each epoch that is not yet certified, when its first reply was sent. */
    private final TreeMap<Long, Long> firstReplyNanos = new TreeMap<>();

    private final Shard shard;
    private final Session session;
    private final ChannelKeys keys;

    private byte[] lastHead = new byte[0];
    private byte[] lastResults = new byte[0];
    private int unanswered;
    private long worstDelayNanos;

    VerifiedEngine(Duration verifyWithin) {
        var random = new SecureRandom();
        BenchCluster cluster = BenchCluster.create(random);
        var log = new DiscardingLog(cluster.file());
        shard = new Shard(
                0,
                ShardOptions.defaults(verifyWithin, 1).checkpointingAfter(Long.MAX_VALUE),
                new Environment(
                        new Verifier(cluster.secret(), 0, random),
                        verifierThread,
                        pages,
                        log,
                        log,
                        Runnable::run,
                        new LocalCounter(cluster.endorser()::answer, cluster.endorser()::promisedEra, Runnable::run),
                        System::nanoTime,
                        () -> LockSupport.unpark(thread)));
        shard.start(new Origin(cluster.file(), log, log, (request, reached) -> cluster.owner().sign(Purpose.GENESIS, Genesis.statement(request, cluster.file(), reached))));
        pollUntil(shard::isServing);

        var exchange = new KeyExchange(random);
        byte[] hello = Hello.sign(
                cluster.client(),
                new byte[Hello.INSTANCE_BYTES],
                1,
                cluster.file(),
                0,
                Position.NONE,
                exchange.share());
        session = shard.connect(this);
        session.receive(hello);
        pollUntil(() -> lastHead.length > 0);
        var welcome =
                new Welcome(hello, lastHead, cluster.file().topology().shards().get(0));
        keys = new ChannelKeys(exchange.agree(welcome.share()), hello, lastHead);
    }

    @Override
    public void submit(byte[] requests) {
        submit(0, requests);
        pollUntil(() -> unanswered < WINDOW_FRAMES);
    }

    private void submit(int flags, byte[] requests) {
        unanswered++;
        session.receive(Frame.seal(Frame.start(frame.clear(), flags).raw(requests), keys));
    }

    @Override
    public long settle() {
        submit(Frame.VERIFY, new Buffer().sized(Op.STATUS.request()).toArray());
        pollUntil(() -> unanswered == 0 && firstReplyNanos.isEmpty());
        return Bytes.i64(lastResults, Status.HEADER_BYTES);
    }

    @Override
    public long takeWorstDelayNanos() {
        long worst = worstDelayNanos;
        worstDelayNanos = 0;
        return worst;
    }

    @Override
    public int deferredCells() {
        return shard.deferredCells();
    }

    private void pollUntil(BooleanSupplier done) {
        while (!done.getAsBoolean()) {
            long idle = shard.poll();
            if (idle > 0 && !done.getAsBoolean()) {
                LockSupport.parkNanos(Math.min(idle, 1_000_000));
            }
        }
    }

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
                unanswered--;
                lastResults = body;
                firstReplyNanos.putIfAbsent(epoch, now);
            }
            Map<Long, Long> certified = firstReplyNanos.headMap(in.i64(), true);
            certified.values().forEach(since -> worstDelayNanos = Math.max(worstDelayNanos, now - since));
            certified.clear();
        }
        gone.run();
    }

    @Override
    public void consumed(byte[] message) {}

    @Override
    public void close() {
        throw new IllegalStateException("the shard ended the session");
    }

    @Override
    public void release() {
        verifierThread.shutdown();
        pages.close();
    }
}
