package io.tallystick.shard.store;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.verifier.TableShape;
import java.util.Arrays;
import java.util.BitSet;

/** The pages, by their slots in the page table. */
public final class PageSlots {
    private final PageStore pages;
    private final BitSet inUse = new BitSet();
    private final long[] wanted = new long[Lookahead.REQUESTS];
    private long[] handles = new long[16];
    /** No slot before this one is free. Taking the lowest keeps the page table dense. */
    private int firstFree;

    public PageSlots(PageStore pages) {
        this.pages = pages;
    }

    /** Appends the page in a slot that is in use. */
    public void read(int slot, Buffer out) {
        pages.read(handles[slot], out);
    }

    void prefetch(int[] slots, int count) {
        for (int i = 0; i < count; i++) {
            wanted[i] = handles[slots[i]];
        }
        pages.prefetch(wanted, count);
    }

    /** A slot that stays free until it is {@link #write written}. */
    int free() {
        firstFree = inUse.nextClearBit(firstFree);
        if (firstFree == TableShape.SLOTS) {
            throw new IllegalStateException("the shard has filled all " + TableShape.SLOTS + " of its pages");
        }
        return firstFree;
    }

    void write(int slot, byte[] bytes, int at, int length) {
        if (slot >= handles.length) {
            handles = Arrays.copyOf(handles, slot + slot / 2);
        }
        if (inUse.get(slot)) {
            handles[slot] = pages.replace(handles[slot], bytes, at, length);
        } else {
            handles[slot] = pages.put(bytes, at, length);
            inUse.set(slot);
        }
    }

    void remove(int slot) {
        pages.remove(handles[slot]);
        inUse.clear(slot);
        firstFree = Math.min(firstFree, slot);
    }

    BitSet copyOfSlotsInUse() {
        return (BitSet) inUse.clone();
    }
}
