package io.tallystick.tests.support;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.shard.store.MemoryPageStore;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.function.IntConsumer;

/** A page store that a test can look into and change. */
public final class MemoryPages implements MemoryPageStore {
    public final TreeMap<Long, byte[]> pages = new TreeMap<>();

    /** The memory that is lent for deferred cells, in the order of lending. */
    public final List<byte[]> slabs = new ArrayList<>();

    /** Is told the size of each page that is read. */
    public IntConsumer onRead = bytes -> {};

    private long next;

    @Override
    public long put(byte[] bytes, int at, int length) {
        pages.put(next, Arrays.copyOfRange(bytes, at, at + length));
        return next++;
    }

    @Override
    public void read(long handle, Buffer out) {
        byte[] page = pages.getOrDefault(handle, new byte[0]);
        onRead.accept(page.length);
        out.raw(page);
    }

    @Override
    public void remove(long handle) {
        pages.remove(handle);
    }

    @Override
    public ByteBuffer allocateSlab(int bytes) {
        slabs.add(new byte[bytes]);
        return ByteBuffer.wrap(slabs.get(slabs.size() - 1));
    }

    @Override
    @SuppressWarnings("ByteBufferBackingArray") // Each wraps a whole array.
    public void freeSlab(ByteBuffer slab) {
        slabs.remove(slab.array());
    }

    @Override
    public void close() {}
}
