package io.tallystick.shard.store;

import io.tallystick.protocol.bytes.Buffer;

/**
 * Receives every operation of a {@link CellStore}, in order, so that the verifier can repeat it. The loaded cells form a
 * list, and an index is a position in that list.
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

    void loadPage(int pageNumber, byte[] bytes, int at, int length);

    /** A hint that the first {@code count} of these pages are about to be loaded. */
    default void prefetch(int[] pageNumbers, int count) {}

    /** A hint that a page is being fetched from an external store, so its page table nodes should be fetched too. */
    default void want(int pageNumber) {}

    /** The first {@code count} cells become {@code page}. */
    void storePage(int pageNumber, int count, Buffer page);

    /** Stores the page that was loaded last, unchanged. */
    void returnPage(int pageNumber, int count);

    /** The current request takes a step on a cell. */
    void apply(int index);

    /** Whether the store should put everything back soon, and call {@link #unloaded}. */
    boolean isFull();

    /** Notes that no cell is loaded, so the batch may end. The cells made since the last call took at most {@code madeBytes}. */
    void unloaded(int madeBytes);
}
