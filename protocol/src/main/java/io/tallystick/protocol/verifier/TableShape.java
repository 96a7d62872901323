package io.tallystick.protocol.verifier;

import io.tallystick.protocol.crypto.PageTags;

/**
 * The shape of the page table: a Merkle tree of {@link PageTags tags} over page numbers. A node is the tags of its
 * children, and the children of the lowest nodes are pages.
 *
 * <p>Each node and page has a <em>slot</em>. The root's is 1, and the children of slot <i>s</i> have 16<i>s</i> to
 * 16<i>s</i> + 15. A slot therefore says what lies in it: those of pages come after all the nodes'. A node whose tags are
 * all zero is empty, and is written as no bytes, so unused parts of the table take no room.
 */
public final class TableShape {
    public static final int CHILD_BITS = 4;
    public static final int FANOUT = 1 << CHILD_BITS;
    public static final int NODE_BYTES = FANOUT * PageTags.BYTES;

    /** The depth of the nodes above the pages. The root's is 1. */
    public static final int LOWEST_DEPTH = 7;

    public static final int MAX_PAGES = 1 << (CHILD_BITS * LOWEST_DEPTH);
    public static final int ROOT_SLOT = 1;

    /** The heap that a node takes in a verifier's cache. */
    public static final int CACHED_NODE_BYTES = NODE_BYTES + 32;

    /** The most nodes that a host keeps in a verifier's cache, which is 72 MiB of them. */
    public static final int MAX_CACHED_NODES = 1 << 18;

    private TableShape() {}

    public static int slotOfPage(int pageNumber) {
        return MAX_PAGES + pageNumber;
    }

    public static boolean isNode(int slot) {
        return slot > 0
                && slot < MAX_PAGES
                && Integer.numberOfTrailingZeros(Integer.highestOneBit(slot)) % CHILD_BITS == 0;
    }

    /** The root's parent is slot 0, at depth 0, which holds nothing but the root's tag. */
    public static int parent(int slot) {
        return slot >>> CHILD_BITS;
    }

    /** Which of its parent's children a slot is. */
    public static int child(int slot) {
        return slot & (FANOUT - 1);
    }

    public static int depth(int slot) {
        return (Integer.SIZE + CHILD_BITS - 1 - Integer.numberOfLeadingZeros(slot)) / CHILD_BITS;
    }

    /** A slot's index among all those of its depth. */
    public static int place(int slot) {
        return slot ^ Integer.highestOneBit(slot);
    }

    public static int slot(int depth, int place) {
        return (1 << ((depth - 1) * CHILD_BITS)) + place;
    }
}
