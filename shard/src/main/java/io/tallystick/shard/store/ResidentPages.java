package io.tallystick.shard.store;

import io.tallystick.protocol.bytes.Buffer;
import java.util.Arrays;

/** Pages that are all in memory. */
public final class ResidentPages extends PageSlots {
    private final PageStore pages;
    private final long[] wanted = new long[Lookahead.REQUESTS];
    private long[] handles = new long[16];

    public ResidentPages(PageStore pages) {
        this.pages = pages;
    }

    @Override
    public void read(int slot, Buffer out) {
        pages.read(handles[slot], out);
    }

    void prefetch(int[] slots, int count) {
        for (int i = 0; i < count; i++) {
            wanted[i] = handles[slots[i]];
        }
        pages.prefetch(wanted, count);
    }

    @Override
    long residentBytes() {
        return pages.usedBytes();
    }

    @Override
    void keep(int slot, boolean replacing, byte[] bytes, int at, int length) {
        if (slot >= handles.length) {
            handles = Arrays.copyOf(handles, slot + slot / 2);
        }
        handles[slot] = replacing ? pages.replace(handles[slot], bytes, at, length) : pages.put(bytes, at, length);
    }

    @Override
    void drop(int slot) {
        pages.remove(handles[slot]);
    }

    @Override
    public void close() {
        pages.close();
    }
}
