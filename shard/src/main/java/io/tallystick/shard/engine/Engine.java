package io.tallystick.shard.engine;

import io.tallystick.protocol.Limits;
import io.tallystick.protocol.LogHead;
import io.tallystick.protocol.Position;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.request.Caller;
import io.tallystick.protocol.request.Interpreter;
import io.tallystick.protocol.request.Op;
import io.tallystick.protocol.request.Request;
import io.tallystick.protocol.request.ShardState;
import io.tallystick.protocol.verifier.RecordHeader;
import io.tallystick.shard.Log;
import io.tallystick.shard.link.InstructionWriter;
import io.tallystick.shard.link.VerifierLink;
import io.tallystick.shard.store.CellStore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Runs requests on the store, has the verifier repeat them, and gathers those that wrote into log records. */
final class Engine {
    /** Ends a reply whose results are small but costly, so that other clients and the epochs get their turn. */
    private static final int REPLY_EXAMINED_BYTES = 2 << 20;

    /** Any write may rewrite a page of this size, and the log's size already stands for that much work. */
    private static final int ORDINARY_EXAMINED_BYTES = 4 << 10;

    private final VerifierLink link;
    private final InstructionWriter instructions;
    private final CellStore store;
    private final ShardState state;
    private final Log log;
    private final MemoryBudget.Share share;
    private final Buffer results = new Buffer();
    private final Interpreter interpreter;
    /** The body of the open log record. */
    private final Buffer body = new Buffer();

    private long loggedBytes;
    private long rewrittenBytes;
    private long served;
    private Position replayed;

    Engine(
            VerifierLink link,
            InstructionWriter instructions,
            CellStore store,
            ShardState state,
            Position base,
            Log log,
            MemoryBudget.Share share) {
        this.share = share;
        this.replayed = base;
        this.link = link;
        this.instructions = instructions;
        this.store = store;
        this.state = state;
        this.log = log;
        this.interpreter = new Interpreter(state, results);
    }

    /** Runs the next requests of an admitted frame, as many as fit in one reply and start before {@code end}, and returns their results. */
    byte[] serve(int channel, Caller caller, Reader requests, int end) {
        boolean full = share.update(store.heapBytes(), store.offHeapBytes());
        // Deferred cells beyond their budget are no reason to refuse a value, since they can be packed now.
        while (share.isShortOfMemory() && store.upkeep().trim()) {
            full = share.update(store.heapBytes(), store.offHeapBytes());
        }
        instructions.serve(channel);
        int warm = 0;
        for (long examined = 0;
                requests.hasMore()
                        && requests.position() < end
                        && results.size() < Limits.FULL_REPLY_BYTES
                        && !isRecordFull()
                        && examined < REPLY_EXAMINED_BYTES;
                examined += interpreter.examinedBytes()) {
            int client = caller.indexIn(state.cluster());
            int start = requests.position();
            served++;
            warm = start < warm ? warm : store.lookAhead(requests, 0);
            if (full && needsRoom(requests, share.hasRoomToDelete())) {
                instructions.decline();
                requests.skip(requests.i32());
                interpreter.decline();
                continue;
            }
            instructions.next();
            run(client, requests);
            if (interpreter.wrote()) {
                body.i32(client).raw(requests.array(), start, requests.position() - start);
            }
        }
        byte[] reply = results.toArray();
        interpreter.clear();
        store.forgetRequests();
        return reply;
    }

    /** Whether the next request would take more memory or disk. The reader is not moved. */
    private static boolean needsRoom(Reader requests, boolean deletesFit) {
        var stores = new AtomicBoolean();
        var in = new Reader().wrap(requests.array(), requests.position(), requests.remaining());
        try {
            int length = in.i32();
            Request.forEach(in.array(), in.skip(length), length, (op, at, size) -> {
                stores.compareAndSet(false, op.writesKey() && !(deletesFit && op == Op.DELETE));
            });
        } catch (MalformedException refusedWhenItRuns) {
            return false;
        }
        return stores.get();
    }

    ClusterFile cluster() {
        return state.cluster();
    }

    /** The size of the records with requests that have been replayed or written since the shard started. */
    long loggedBytes() {
        return loggedBytes;
    }

    /** Like {@link #loggedBytes}, with what small requests did to large values, since a replay has to do that again. */
    long replayBytes() {
        return loggedBytes + rewrittenBytes;
    }

    long served() {
        return served;
    }

    boolean isRecordFull() {
        return body.size() >= RecordHeader.FULL_BODY_BYTES;
    }

    boolean isRecordOpen() {
        return body.size() > 0;
    }

    /** Ends the open log record, and returns its body. */
    byte[] endRecord() {
        byte[] requests = body.toArray();
        body.clear();
        loggedBytes += RecordHeader.BYTES + requests.length;
        return requests;
    }

    void beginGeneration(ClusterFile first) {
        state.beginGeneration(first);
    }

    /** Logs the start of this incarnation. */
    void begin(byte[] seal) {
        state.enter(RecordHeader.position(seal).era(), RecordHeader.semantics(seal));
        append(seal, new byte[0]);
    }

    /** The last record that was given to the verifier to replay, or else the checkpoint's. */
    Position replayed() {
        return replayed;
    }

    void append(byte[] seal, byte[] requests) {
        log.append(RecordHeader.position(seal).lsn(), seal, requests);
    }

    /** Tells {@code accepted} once the verifier has found that the record replays as it was written. */
    void replay(byte[] record, Consumer<LogHead> accepted) {
        instructions.replay(record);
        // Sent at once, so that if the record is a forgery which trips up the code below, the verifier has named it.
        link.flush();
        Reader requests = RecordHeader.body(record);
        replayed = RecordHeader.position(record);
        state.enter(replayed.era(), RecordHeader.semantics(record));
        loggedBytes += requests.hasMore() ? record.length : 0;
        for (int warm = 0; requests.hasMore(); ) {
            warm = requests.position() < warm ? warm : store.lookAhead(requests, Integer.BYTES);
            results.clear();
            // NEXT is written before the body is read, so that the verifier also sees a body that ends early.
            instructions.next();
            run(requests.i32(), requests);
        }
        interpreter.clear();
        store.forgetRequests();
        instructions.commit((done, seal) -> accepted.accept(RecordHeader.logHead(seal)));
    }

    private void run(int client, Reader requests) {
        int length = requests.i32();
        interpreter.begin(client, requests.array(), requests.skip(length), length);
        store.run(interpreter);
        if (interpreter.wrote()) {
            rewrittenBytes += Math.max(0, interpreter.examinedBytes() - length - ORDINARY_EXAMINED_BYTES);
        }
    }
}
