package io.tallystick.shard.store;

import io.tallystick.protocol.bytes.Buffer;
import java.nio.ByteBuffer;

/**
 * Receives every operation of a {@link CellStore}, in order, so that the verifier can repeat it. The loaded cells form a
 * list, and an index is a position in that list, or in the open page.
 *
 * @see io.tallystick.protocol.verifier.Instruction
 */
public interface InstructionSink {
    /** Shows a page of the checkpoint that the shard is starting from. */
    void adoptPage(int pageNumber, byte[] bytes, int at, int length);

    /** Loads a cell of that checkpoint, before any others that are loaded. */
    void adoptCell(byte[] bytes, int cell);

    void loadCell(int index, long stamp, byte[] bytes, int cell);

    /** Returns the cell's new stamp. Stamps are positive, and rise. */
    long storeCell(int index);

    /** Loads a cell and stores it again. Returns its new stamp. */
    long restamp(long stamp, ByteBuffer slab, int cell, int length);

    /** The current request takes a step on a loaded cell. */
    void apply(int index);

    void openPage(int pageNumber, Buffer page);

    /** The current request takes steps on neighbouring cells of the open page. */
    void applyInPage(int firstIndex, int steps);

    /** Notes that the last of those steps has changed the page. */
    void edited(int pageNumber);

    /** Loads the cells of the open page, which has this number. */
    void unpackPage(int pageNumber);

    /** The first {@code count} loaded cells become a page. */
    void storePage(int pageNumber, int count);

    /** A hint that a page is being fetched from an external store, so its page table nodes should be fetched too. */
    default void want(int pageNumber) {}

    /** Whether the store should call {@link #unloaded} soon. */
    boolean isFull();

    /** Notes that no cell is loaded, so the batch may end. What was made since the last call took at most {@code madeBytes}. */
    void unloaded(int madeBytes);
}
