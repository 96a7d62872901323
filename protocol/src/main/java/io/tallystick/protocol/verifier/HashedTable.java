package io.tallystick.protocol.verifier;

import static io.tallystick.protocol.IntegrityException.check;

import io.tallystick.protocol.Violation;
import io.tallystick.protocol.crypto.Sha256;
import java.util.Arrays;

/**
 * Computes the root hash of a checkpoint of the first semantics. Its page table has today's {@link TableShape shape},
 * with SHA-256 in place of tags, and its pages are whole cells end to end. Pages are added in the order of their numbers,
 * so only one node of each depth is held.
 */
public final class HashedTable {
    public static final int NODE_BYTES = TableShape.FANOUT * Sha256.BYTES;

    private final Sha256 hash = new Sha256();

    /** By depth, the nodes above the last page. */
    private final byte[][] path = new byte[TableShape.LOWEST_DEPTH + 1][NODE_BYTES];

    private int lastSlot;

    public void add(int pageNumber, byte[] pageHash) {
        int slot = TableShape.slotOfPage(pageNumber);
        // Stops a false page from being converted, and then replaced in this table by the true one.
        check(slot > lastSlot, Violation.CHECKPOINT_MISMATCH);
        closeNodesNotAbove(slot);
        System.arraycopy(
                pageHash, 0, path[TableShape.LOWEST_DEPTH], TableShape.child(slot) * Sha256.BYTES, Sha256.BYTES);
        lastSlot = slot;
    }

    /** Call it once, after the last page. The hash of an empty table is all zeros. */
    public byte[] rootHash() {
        closeNodesNotAbove(0);
        return Arrays.copyOfRange(path[0], Sha256.BYTES, 2 * Sha256.BYTES);
    }

    private void closeNodesNotAbove(int slot) {
        int other = TableShape.parent(slot);
        for (int node = TableShape.parent(lastSlot); node != other && node > 0; node = TableShape.parent(node)) {
            int depth = TableShape.depth(node);
            hash.add(path[depth]).finish(path[depth - 1], TableShape.child(node) * Sha256.BYTES);
            Arrays.fill(path[depth], (byte) 0);
            other = TableShape.parent(other);
        }
    }
}
