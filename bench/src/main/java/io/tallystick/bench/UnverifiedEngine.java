package io.tallystick.bench;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.request.Interpreter;
import io.tallystick.protocol.request.ShardState;
import io.tallystick.shard.store.CellStore;
import io.tallystick.shard.store.ChroniclePageStore;
import io.tallystick.shard.store.PageStore;
import io.tallystick.shard.store.Witness;
import java.security.SecureRandom;

/**
 * The same store and interpreter with verification off: no verifier, instructions, hashes, MACs, sessions, sweeps or
 * epochs.
 */
final class UnverifiedEngine implements BenchEngine {
    private final PageStore pages = new ChroniclePageStore();
    private final CellStore store = new CellStore(new NoWitness(), pages, 1);
    private final ShardState state =
            new ShardState(0, BenchCluster.create(new SecureRandom()).file());
    private final Buffer results = new Buffer();
    private final Interpreter interpreter = new Interpreter(state, results);

    /** Cells beyond {@code deferredWeight} are kept in pages, as in the verified engine. */
    UnverifiedEngine(long deferredWeight) {
        store.setBudget(deferredWeight);
        store.storeSentinel();
    }

    @Override
    public void submit(byte[] requests) {
        results.clear();
        for (var in = new Reader(requests); in.hasMore(); ) {
            int length = in.i32();
            interpreter.begin(0, requests, in.skip(length), length);
            store.run(interpreter);
        }
        store.trim();
    }

    @Override
    public long settle() {
        return state.keys();
    }

    @Override
    public long takeWorstDelayNanos() {
        return 0;
    }

    @Override
    public int deferredCells() {
        return store.deferredCells();
    }

    @Override
    public void release() {
        pages.close();
    }

    private static final class NoWitness implements Witness {
        @Override
        public void loadCell(int index, long stamp, byte[] bytes, int cell) {}

        @Override
        public void adopt(byte[] bytes, int cell) {}

        @Override
        public long storeCell(int index) {
            return 1;
        }

        @Override
        public long restamp(long stamp, byte[] bytes, int cell) {
            return 1;
        }

        @Override
        public void loadPage(int slot, byte[] page) {}

        @Override
        public void storePage(int slot, int count, byte[] page) {}

        @Override
        public void returnPage(int slot, int count) {}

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
