package io.tallystick.tests.support;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.shard.store.MemoryPageStore;
import java.util.Arrays;
import java.util.TreeMap;
import java.util.function.IntConsumer;

/** A page store that a test can look into and change. */
public final class MemoryPages implements MemoryPageStore {
    public final TreeMap<Long, byte[]> pages = new TreeMap<>();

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
    public void close() {}
}
