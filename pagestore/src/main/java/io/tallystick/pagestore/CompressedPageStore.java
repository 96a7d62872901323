package io.tallystick.pagestore;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cell.Cell;
import io.tallystick.shard.store.MemoryPageStore;

/**
 * Compresses pages into another store. A cell omits what it shares with the cell before it: its lengths, most of its
 * version, and its key, which is that cell's next key. That halves a page of small records. The verifier sees only whole pages.
 *
 * <pre>
 * cell := repeats:u8 | lengths:8? | start of version:12? | rest of version:4 | key? | next key | value
 * </pre>
 */
public final class CompressedPageStore implements MemoryPageStore {
    private static final int SAME_LENGTHS = 1;
    private static final int SAME_VERSION_START = 2;
    private static final int KEY_IS_LAST_NEXT = 4;
    private static final int SEQUENCE_OFFSET = Cell.VERSION_OFFSET + Long.BYTES;
    private static final int VERSION_END_OFFSET = SEQUENCE_OFFSET + Integer.BYTES;

    private final MemoryPageStore store;
    private final Buffer compressed = new Buffer();

    public CompressedPageStore(MemoryPageStore store) {
        this.store = store;
    }

    @Override
    public long put(byte[] bytes, int at, int length) {
        compress(bytes, at, length);
        long handle = store.put(compressed.array(), 0, compressed.size());
        compressed.clear();
        return handle;
    }

    @Override
    public long replace(long handle, byte[] bytes, int at, int length) {
        compress(bytes, at, length);
        long newHandle = store.replace(handle, compressed.array(), 0, compressed.size());
        compressed.clear();
        return newHandle;
    }

    @Override
    public void read(long handle, Buffer out) {
        store.read(handle, compressed);
        int start = out.size();
        try {
            decompress(new Reader().wrap(compressed.array(), 0, compressed.size()), out);
        } catch (MalformedException damaged) {
            // The page counts as lost, and the verifier will report that.
            out.truncate(start);
        }
        compressed.clear();
    }

    @Override
    public void remove(long handle) {
        store.remove(handle);
    }

    @Override
    public long usedBytes() {
        return store.usedBytes();
    }

    @Override
    public boolean beginCompaction() {
        return store.beginCompaction();
    }

    @Override
    public long compact(long handle) {
        return store.compact(handle);
    }

    @Override
    public void prefetch(long[] handles, int count) {
        store.prefetch(handles, count);
    }

    @Override
    public void close() {
        store.close();
    }

    private void compress(byte[] page, int from, int length) {
        compressed.reserve(length + length / Cell.HEADER_BYTES);
        byte[] out = compressed.array();
        int size = 0;
        long lastLengths = 0;
        long lastEra = 0;
        int lastSequenceStart = 0;
        int lastNextAt = from;
        int lastNextLength = 0;
        for (int cell = from; cell < from + length; ) {
            int end = cell + Cell.length(page, cell);
            int nextAt = Cell.nextAt(page, cell);
            long lengths = Bytes.i64(page, cell);
            long era = Bytes.i64(page, cell + Cell.VERSION_OFFSET);
            int sequenceStart = Bytes.i32(page, cell + SEQUENCE_OFFSET);
            int repeatsAt = size++;
            int repeats = 0;
            if (lengths == lastLengths) {
                repeats |= SAME_LENGTHS;
            } else {
                Bytes.putI64(out, size, lengths);
                size += Long.BYTES;
            }
            if (era == lastEra && sequenceStart == lastSequenceStart) {
                repeats |= SAME_VERSION_START;
            } else {
                Bytes.putI64(out, size, era);
                Bytes.putI32(out, size + Long.BYTES, sequenceStart);
                size += Long.BYTES + Integer.BYTES;
            }
            Bytes.putI32(out, size, Bytes.i32(page, cell + VERSION_END_OFFSET));
            size += Integer.BYTES;
            int rest = Cell.keyAt(cell);
            if (Cell.compareKey(page, cell, page, lastNextAt, lastNextLength) == 0) {
                repeats |= KEY_IS_LAST_NEXT;
                rest = nextAt;
            }
            Bytes.copy(page, rest, out, size, end - rest);
            size += end - rest;
            out[repeatsAt] = (byte) repeats;

            lastLengths = lengths;
            lastEra = era;
            lastSequenceStart = sequenceStart;
            lastNextAt = nextAt;
            lastNextLength = Cell.nextLength(page, cell);
            cell = end;
        }
        compressed.truncate(size);
    }

    private static void decompress(Reader in, Buffer out) {
        long lengths = 0;
        long era = 0;
        int sequenceStart = 0;
        int lastNextAt = 0;
        int lastNextLength = 0;
        while (in.hasMore()) {
            int repeats = in.u8();
            if ((repeats & SAME_LENGTHS) == 0) {
                lengths = in.i64();
            }
            if ((repeats & SAME_VERSION_START) == 0) {
                era = in.i64();
                sequenceStart = in.i32();
            }
            int sequenceEnd = in.i32();
            int keyLength = Cell.keyLength(lengths);
            int repeated = (repeats & KEY_IS_LAST_NEXT) == 0 ? 0 : keyLength;
            if (repeated > lastNextLength) {
                throw new MalformedException("a key is longer than the one that it repeats");
            }
            int restLength = Cell.length(lengths) - Cell.HEADER_BYTES - repeated;
            int rest = in.skip(restLength);

            int cell = out.reserve(Cell.length(lengths));
            byte[] page = out.array();
            Bytes.putI64(page, cell, lengths);
            Bytes.putI64(page, cell + Cell.VERSION_OFFSET, era);
            Bytes.putI32(page, cell + SEQUENCE_OFFSET, sequenceStart);
            Bytes.putI32(page, cell + VERSION_END_OFFSET, sequenceEnd);
            Bytes.copy(page, lastNextAt, page, Cell.keyAt(cell), repeated);
            Bytes.copy(in.array(), rest, page, Cell.keyAt(cell) + repeated, restLength);
            lastNextAt = Cell.keyAt(cell) + keyLength;
            lastNextLength = Cell.nextLength(lengths);
        }
    }
}
