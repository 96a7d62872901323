package io.tallystick.shard.store;

import io.tallystick.protocol.bytes.Buffer;

/**
 * Is told of every move that the store makes, in order. The loaded cells form a list, and an index is a place in it.
 *
 * @see io.tallystick.protocol.verifier.Instruction
 */
public interface InstructionSink {
    void loadCell(int index, long stamp, byte[] bytes, int cell);

    /** Loads a cell of the checkpoint that the shard is starting from, before any others that are loaded. */
    void adopt(byte[] bytes, int cell);

    /** Returns the cell's new stamp. Stamps are positive, and rise. */
    long storeCell(int index);

    /** Loads a cell and stores it again. Returns its new stamp. */
    long restamp(long stamp, byte[] bytes, int cell);

    void loadPage(int slot, byte[] bytes, int at, int length);

    /** A hint that the pages in the first {@code count} of these slots are about to be loaded. */
    default void prefetch(int[] slots, int count) {}

    /** A hint that a page is being read from outside memory, and whatever else loading it takes should be read with it. */
    default void want(int slot) {}

    /** The first {@code count} cells become {@code page}. */
    void storePage(int slot, int count, Buffer page);

    /** The page loaded last goes back as it came. */
    void returnPage(int slot, int count);

    /** The current request takes a step on a cell. */
    void apply(int index);

    /** Whether the store should put everything back soon, and call {@link #unloaded}. */
    boolean isFull();

    /** No cell is loaded. The cells made since the last call took at most {@code madeBytes}. */
    void unloaded(int madeBytes);
}
