package io.tallystick.tests.support;

import io.tallystick.shard.store.PageStore;
import java.util.TreeMap;

/** A page store that a test can look into and change. */
public final class MemoryPages implements PageStore {
    public final TreeMap<Long, byte[]> pages = new TreeMap<>();
    private long next;

    @Override
    public long put(byte[] page) {
        pages.put(next, page);
        return next++;
    }

    @Override
    public byte[] get(long handle) {
        return pages.getOrDefault(handle, new byte[0]);
    }

    @Override
    public void remove(long handle, int length) {
        pages.remove(handle);
    }

    @Override
    public void close() {}
}
