package io.tallystick.enclave.verifier;

import static io.tallystick.protocol.IntegrityException.check;

import io.tallystick.protocol.IntegrityException;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.crypto.Sha256;
import io.tallystick.protocol.verifier.TableShape;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The root of the page table and a bounded cache of its nodes, at cache indexes that the host picks. Updates are lazy: a
 * parent's hash of a cached node is stale until that node is evicted, so a change under a cached node hashes no path.
 */
final class PageTable {
    private static final class Node {
        final byte[] hashes = new byte[TableShape.NODE_BYTES];
        int level;
        int parentCacheIndex;
        int placeInParent;
        /** One bit for each child that is cached. */
        int cachedChildren;
    }

    private final @Nullable Node[] cache = new Node[TableShape.MAX_CACHED_NODES];
    private final Sha256 hash = new Sha256();
    /** Keeps the compiler from dropping loads that are made only to fill the cache. */
    @SuppressWarnings("unused")
    private int touched;

    PageTable() {
        var root = new Node();
        root.level = TableShape.ROOT_LEVEL;
        cache[TableShape.ROOT_CACHE_INDEX] = root;
    }

    void setRoot(byte[] hashes) {
        System.arraycopy(hashes, 0, node(TableShape.ROOT_CACHE_INDEX).hashes, 0, TableShape.NODE_BYTES);
    }

    /** The hash of the table as it is now, for which every cached node is first written through to its parent. */
    byte[] rootHash() {
        for (int level = 0; level < TableShape.ROOT_LEVEL; level++) {
            for (Node node : cache) {
                if (node != null && node.level == level) {
                    writeThrough(node);
                }
            }
        }
        return TableShape.hashNode(hash, node(TableShape.ROOT_CACHE_INDEX).hashes, 0);
    }

    private void writeThrough(Node node) {
        set(node(node.parentCacheIndex), entry(node.placeInParent), TableShape.hashNode(hash, node.hashes, 0));
    }

    void loadNode(int cacheIndex, int parentCacheIndex, int child, byte[] bytes, int at) {
        Node parent = node(parentCacheIndex);
        // Stops a cached node from being overwritten, and a page from passing for a node.
        check(cache[cacheIndex] == null && parent.level > 0, Violation.NODE_MISPLACED);
        int entry = entry(child);
        // Stops a stale copy: while a node is cached, its parent still holds the hash that it had when it was loaded.
        check((parent.cachedChildren & 1 << child) == 0, Violation.NODE_MISPLACED);
        // Stops a changed or outdated node.
        check(holds(parent, entry, TableShape.hashNode(hash, bytes, at)), Violation.NODE_MISMATCH);
        var node = new Node();
        System.arraycopy(bytes, at, node.hashes, 0, TableShape.NODE_BYTES);
        node.level = parent.level - 1;
        node.parentCacheIndex = parentCacheIndex;
        node.placeInParent = child;
        parent.cachedChildren |= 1 << child;
        cache[cacheIndex] = node;
    }

    void evictNode(int cacheIndex) {
        Node node = node(cacheIndex);
        // Stops the stale hashes of cached children from being written back as if they were current.
        check(cacheIndex != TableShape.ROOT_CACHE_INDEX && node.cachedChildren == 0, Violation.NODE_MISPLACED);
        writeThrough(node);
        node(node.parentCacheIndex).cachedChildren &= ~(1 << node.placeInParent);
        cache[cacheIndex] = null;
    }

    /** Reads several entries in one loop, so that their cache misses overlap. */
    void prefetch(Reader slots) {
        for (int left = slots.u8(); left > 0; left--) {
            Node node = lowest(slots.u16());
            int entry = entry(slots.u8());
            touched = node.hashes[entry] + node.hashes[entry + Sha256.BYTES - 1] + touched;
        }
    }

    /** Checks a page against its entry and empties the entry, so that the page cannot be loaded twice. */
    void take(int cacheIndex, int child, byte[] pageHash) {
        Node node = lowest(cacheIndex);
        int entry = entry(child);
        // Stops a changed, outdated or invented page.
        check(holds(node, entry, pageHash), Violation.PAGE_MISMATCH);
        Arrays.fill(node.hashes, entry, entry + Sha256.BYTES, (byte) 0);
    }

    void put(int cacheIndex, int child, byte[] pageHash) {
        Node node = lowest(cacheIndex);
        int entry = entry(child);
        // Stops the cells of the page that is there from vanishing.
        check(TableShape.isEmpty(node.hashes, entry, Sha256.BYTES), Violation.SLOT_IN_USE);
        set(node, entry, pageHash);
    }

    private Node lowest(int cacheIndex) {
        Node node = node(cacheIndex);
        // Stops a node from passing for a page, and a page from being stored where a node belongs.
        check(node.level == 0, Violation.NODE_MISPLACED);
        return node;
    }

    private Node node(int cacheIndex) {
        Node node = cache[cacheIndex];
        if (node == null) {
            throw new IntegrityException(Violation.NODE_MISPLACED);
        }
        return node;
    }

    private static int entry(int child) {
        check(child < TableShape.FANOUT, Violation.NODE_MISPLACED);
        return child * Sha256.BYTES;
    }

    private static boolean holds(Node node, int entry, byte[] expected) {
        return Arrays.equals(node.hashes, entry, entry + Sha256.BYTES, expected, 0, Sha256.BYTES);
    }

    private static void set(Node node, int entry, byte[] value) {
        System.arraycopy(value, 0, node.hashes, entry, Sha256.BYTES);
    }
}
