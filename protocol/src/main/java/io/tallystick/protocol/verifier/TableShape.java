package io.tallystick.protocol.verifier;

import io.tallystick.protocol.crypto.Sha256;
import java.util.Arrays;

/**
 * The shape of the page table: a Merkle tree over page numbers. A node is the hashes of its children; at level 0 those
 * are pages. The entry of an unused page number is all zeros, and so is the hash of an empty node, so unused parts take no room.
 */
public final class TableShape {
    public static final int CHILD_BITS = 4;
    public static final int FANOUT = 1 << CHILD_BITS;
    public static final int NODE_BYTES = FANOUT * Sha256.BYTES;
    public static final int ROOT_LEVEL = 6;
    public static final int MAX_PAGES = 1 << (CHILD_BITS * (ROOT_LEVEL + 1));

    /** The most nodes that a verifier caches, which is 32 MiB of them. */
    public static final int MAX_CACHED_NODES = 1 << 16;
    /** The root is always cached, here. */
    public static final int ROOT_CACHE_INDEX = 0;

    private static final byte[] ZEROS = new byte[NODE_BYTES];

    private TableShape() {}

    public static byte[] hashNode(Sha256 hash, byte[] bytes, int at) {
        return isEmpty(bytes, at, NODE_BYTES)
                ? new byte[Sha256.BYTES]
                : hash.add(bytes, at, NODE_BYTES).finish();
    }

    public static boolean isEmpty(byte[] bytes, int at, int length) {
        return Arrays.equals(bytes, at, at + length, ZEROS, 0, length);
    }
}
