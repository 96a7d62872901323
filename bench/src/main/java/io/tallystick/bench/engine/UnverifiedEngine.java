package io.tallystick.bench.engine;

import io.tallystick.bench.load.Operations;
import io.tallystick.pagestore.chronicle.ChroniclePageStore;
import io.tallystick.protocol.Limits;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.request.Interpreter;
import io.tallystick.protocol.request.ShardState;
import io.tallystick.shard.store.CellStore;
import io.tallystick.shard.store.InstructionSink;
import io.tallystick.shard.store.MemoryPageStore;
import io.tallystick.shard.store.ResidentPages;
import java.nio.ByteBuffer;
import java.security.SecureRandom;

/**
 * The same store and interpreter with verification off: no verifier, instructions, hashes, MACs, sessions, sweeps or
 * epochs.
 */
public final class UnverifiedEngine implements Store {
    private final Requests requests = new Requests();
    private final Buffer frame = new Buffer();
    private final MemoryPageStore pages = new ChroniclePageStore();
    private final CellStore store = new CellStore(new NoInstructions(), new ResidentPages(pages), 1);
    private final ShardState state =
            new ShardState(0, BenchCluster.create(new SecureRandom()).file());
    private final Buffer results = new Buffer();
    private final Interpreter interpreter = new Interpreter(state, results);

    /** Cells beyond {@code deferredWeight} are kept in pages, as in the verified engine. */
    public UnverifiedEngine(long deferredWeight) {
        store.setBudget(deferredWeight);
        store.restorer().sentinel();
    }

    public long defer(long weight) {
        store.setBudget(weight);
        return weight;
    }

    @Override
    public void submit(Operations batch) {
        results.clear();
        requests.encode(batch, frame.clear());
        int warm = 0;
        for (var in = new Reader().wrap(frame.array(), 0, frame.size()); in.hasMore(); ) {
            warm = in.position() < warm ? warm : store.lookAhead(in, 0, state.past());
            int length = in.i32();
            interpreter.begin(0, in.array(), in.skip(length), length);
            store.run(interpreter);
            if (results.size() >= Limits.FULL_REPLY_BYTES) {
                requests.received(results.size());
                results.clear();
            }
        }
        requests.received(results.size());
        store.upkeep().trim();
    }

    /** Runs one request, and returns its result. */
    public byte[] run(byte[] request) {
        results.clear();
        interpreter.begin(0, request, 0, request.length);
        store.run(interpreter);
        store.upkeep().trim();
        return results.toArray();
    }

    @Override
    public long settle() {
        requests.requireAllFound();
        return 0;
    }

    @Override
    public void close() {
        pages.close();
    }

    private static final class NoInstructions implements InstructionSink {
        @Override
        public void loadCell(int index, long stamp, byte[] bytes, int cell) {}

        @Override
        public void adoptCell(byte[] bytes, int cell) {}

        @Override
        public void adoptPage(int pageNumber, byte[] bytes, int at, int length) {}

        @Override
        public long storeCell(int index) {
            return 1;
        }

        @Override
        public long restamp(long stamp, ByteBuffer slab, int cell, int length) {
            return 1;
        }

        @Override
        public void openPage(int pageNumber, Buffer page) {}

        @Override
        public void storePage(int pageNumber, int count) {}

        @Override
        public void unpackPage(int pageNumber) {}

        @Override
        public void edited(int pageNumber) {}

        @Override
        public void applyInPage(int firstIndex, int steps) {}

        @Override
        public void apply(int index) {}

        @Override
        public boolean isFull() {
            return false;
        }

        @Override
        public void unloaded(int madeBytes) {}
    }
}
