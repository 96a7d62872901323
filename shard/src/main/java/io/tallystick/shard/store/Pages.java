package io.tallystick.shard.store;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.verifier.TableShape;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** The pages, by their slots in the page table. One thread uses it. */
public abstract class Pages implements AutoCloseable {
    private final BitSet inUse = new BitSet();

    /** No slot before this one is free. Taking the lowest keeps the page table dense. */
    private int firstFree;

    Pages() {}

    /** Appends the page in a slot that is in use, or nothing if it has been lost. */
    public abstract void read(int slot, Buffer out);

    /** The memory that grows with the pages. */
    abstract long residentBytes();

    abstract void keep(int slot, boolean replacing, byte[] bytes, int at, int length);

    abstract void drop(int slot);

    /** Does a little towards giving back the memory between the pages, and returns whether there was anything to do. */
    public boolean compact(boolean shortOfMemory) {
        return false;
    }

    /** This, if the pages are not all in memory. */
    public @Nullable ExternalPages outside() {
        return null;
    }

    @Override
    public abstract void close();

    /** A slot that stays free until it is {@link #write written}. */
    final int free() {
        firstFree = inUse.nextClearBit(firstFree);
        if (firstFree == TableShape.SLOTS) {
            throw new IllegalStateException("the shard has filled all " + TableShape.SLOTS + " of its pages");
        }
        return firstFree;
    }

    final void write(int slot, byte[] bytes, int at, int length) {
        keep(slot, inUse.get(slot), bytes, at, length);
        inUse.set(slot);
    }

    /** Notes a slot whose page the store has already. */
    final void adopt(int slot) {
        inUse.set(slot);
    }

    final void remove(int slot) {
        drop(slot);
        inUse.clear(slot);
        firstFree = Math.min(firstFree, slot);
    }

    /** The first slot in use from this one on, or -1. */
    final int nextInUse(int from) {
        return inUse.nextSetBit(from);
    }

    final BitSet copyOfSlotsInUse() {
        return (BitSet) inUse.clone();
    }
}
