package io.tallystick.shard.link;

import static java.util.Objects.requireNonNull;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.crypto.Sha256;
import io.tallystick.protocol.verifier.TableShape;
import io.tallystick.shard.store.ExternalPages;
import io.tallystick.shard.store.Pages;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The host's copy of the page table. It chooses which nodes the verifier caches, and repeats the verifier's lazy
 * updates, so that it can show any evicted node exactly as the verifier left it. The host needs a page's hash only for that,
 * so it hashes nothing while the whole table fits in the cache.
 *
 * <p>With external pages it holds only the nodes that the verifier caches. The external page store holds the others.
 */
public final class TableMirror {
    static final int NOT_CACHED = -1;
    static final int CHILD_MASK = TableShape.FANOUT - 1;
    private static final @Nullable Node[] NO_CHILDREN = new Node[0];

    private static final class Node {
        final byte[] hashes = new byte[TableShape.NODE_BYTES];
        final @Nullable Node[] children;
        final @Nullable Node parent;
        final int level;
        /** The node's index among all the nodes of its level. */
        final int place;

        int cacheIndex = NOT_CACHED;
        int cachedChildren;
        boolean usedLately;

        /** Whether its hashes have changed since its parent's hash of it was made. */
        boolean changed;
        /** One bit for each child whose page is loaded or removed. The verifier has no hash for it, whatever the hash here is. */
        int taken;
        /** One bit for each child whose hash here is not that of its page. */
        int unhashed;

        Node(int level, @Nullable Node parent, int child) {
            this.children = level == 0 ? NO_CHILDREN : new Node[TableShape.FANOUT];
            this.parent = parent;
            this.level = level;
            this.place = parent == null ? 0 : parent.place << TableShape.CHILD_BITS | child;
        }
    }

    private final InstructionWriter instructions;
    private final int capacity;
    private final Node root = new Node(TableShape.ROOT_LEVEL, null, 0);
    private final List<Node> cache = new ArrayList<>();
    private final Sha256 hash = new Sha256();
    private final Pages pages;
    private final @Nullable ExternalPages external;
    private final Buffer page = new Buffer();
    /** The nodes of level 0 by their places, which saves walking down to one that is cached. */
    private @Nullable Node[] lowest = new Node[1];

    /** Keeps the compiler from dropping loads that are made only to fill the cache. */
    @SuppressWarnings("unused")
    private int touched;

    private int hand;

    TableMirror(InstructionWriter instructions, Pages pages, int capacity) {
        this.instructions = instructions;
        this.pages = pages;
        this.external = pages instanceof ExternalPages externalPages ? externalPages : null;
        this.capacity = capacity;
        root.cacheIndex = TableShape.ROOT_CACHE_INDEX;
        cache.add(root);
    }

    /**
     * Returns the cache index of a page's node, so that the verifier can prefetch it. If the verifier does not have the
     * node, this brings the host's copy into the processor's cache instead, and returns {@link #NOT_CACHED}.
     */
    int prefetch(int pageNumber) {
        Node node = lowestOf(pageNumber);
        if (node != null && node.cacheIndex == NOT_CACHED) {
            for (int at = 0; at < TableShape.NODE_BYTES; at += 2 * Sha256.BYTES) {
                touched += node.hashes[at];
            }
        }
        return node == null ? NOT_CACHED : node.cacheIndex;
    }

    /** Adds the nodes that lead to a page, and are not cached, to the next fetch from the external page store. */
    void want(int pageNumber) {
        Node node = root;
        for (int level = TableShape.ROOT_LEVEL - 1; level >= 0; level--) {
            int place = pageNumber >>> ((level + 1) * TableShape.CHILD_BITS);
            node = node == null ? null : node.children[place & CHILD_MASK];
            if (node == null) {
                requireNonNull(external).wantNode(level, place);
            }
        }
    }

    /** Notes that a page is being loaded. Has the verifier cache the page's node, and returns that node's cache index. */
    int take(int pageNumber) {
        Node node = cached(pageNumber);
        node.taken |= bit(pageNumber);
        return node.cacheIndex;
    }

    /** Like {@link #take}, for a page that is being stored unchanged. */
    int putBack(int pageNumber) {
        Node node = cached(pageNumber);
        node.taken &= ~bit(pageNumber);
        // The node was evicted while the page was loaded.
        if (external != null && isEmpty(node, pageNumber & CHILD_MASK)) {
            node.unhashed |= bit(pageNumber);
        }
        return node.cacheIndex;
    }

    /** Like {@link #take}, for a page that is being stored with new contents. */
    int put(int pageNumber, Buffer contents) {
        Node node = cached(pageNumber);
        node.taken &= ~bit(pageNumber);
        node.unhashed |= bit(pageNumber);
        // Once nodes are being evicted or written out, it is cheaper to hash a page while it is at hand.
        if (external != null || cache.size() == capacity) {
            setHash(node, pageNumber, contents);
        }
        return node.cacheIndex;
    }

    private @Nullable Node lowestOf(int pageNumber) {
        int place = pageNumber >>> TableShape.CHILD_BITS;
        return place < lowest.length ? lowest[place] : null;
    }

    private Node cached(int pageNumber) {
        Node node = lowestOf(pageNumber);
        if (node == null || node.cacheIndex == NOT_CACHED) {
            node = root;
            for (int level = TableShape.ROOT_LEVEL; level > 0; level--) {
                node = cachedChild(node, pageNumber >>> (level * TableShape.CHILD_BITS) & CHILD_MASK);
            }
            remember(node);
        }
        node.usedLately = true;
        return node;
    }

    private void remember(Node node) {
        if (node.place >= lowest.length) {
            lowest = Arrays.copyOf(lowest, 2 * node.place);
        }
        lowest[node.place] = node;
    }

    /** Makes the node's hashes equal to the verifier's. */
    private void bringUpToDate(Node node) {
        for (int left = node.taken | node.unhashed; left != 0; left &= left - 1) {
            int child = Integer.numberOfTrailingZeros(left);
            int pageNumber = node.place << TableShape.CHILD_BITS | child;
            if ((node.taken & bit(pageNumber)) != 0) {
                Arrays.fill(node.hashes, child * Sha256.BYTES, (child + 1) * Sha256.BYTES, (byte) 0);
                node.unhashed |= bit(pageNumber);
                node.changed = true;
            } else {
                pages.read(pageNumber, page.clear());
                setHash(node, pageNumber, page);
                page.clear();
            }
        }
    }

    private void setHash(Node node, int pageNumber, Buffer contents) {
        hash.add(contents.array(), 0, contents.size()).finish(node.hashes, (pageNumber & CHILD_MASK) * Sha256.BYTES);
        node.unhashed &= ~bit(pageNumber);
        node.changed = true;
    }

    private static int bit(int pageNumber) {
        return 1 << (pageNumber & CHILD_MASK);
    }

    /** Fills a table that is still empty with that of a checkpoint. */
    public void restore(PageHashes hashes) {
        if (external == null) {
            restore(hashes, root, hashes.root());
        } else {
            restoreRoot(hashes.root());
            hashes.forEachBelowRoot(external::writeNode);
        }
    }

    /** Fills in only the root, when the other nodes are in the external page store already. */
    public void restoreRoot(byte[] hashes) {
        System.arraycopy(hashes, 0, root.hashes, 0, TableShape.NODE_BYTES);
    }

    /** Writes every changed node to the external page store, and returns the root. No cell may be loaded. */
    public byte[] settle() {
        for (int level = 0; level < TableShape.ROOT_LEVEL; level++) {
            for (Node node : cache) {
                if (node.level == level) {
                    writeThrough(node);
                }
            }
        }
        return root.hashes.clone();
    }

    private static boolean isEmpty(Node node, int child) {
        return TableShape.isEmpty(node.hashes, child * Sha256.BYTES, Sha256.BYTES);
    }

    private void restore(PageHashes hashes, Node node, byte[] contents) {
        if (node.level == 0) {
            remember(node);
        }
        System.arraycopy(contents, 0, node.hashes, 0, TableShape.NODE_BYTES);
        for (int child = 0; child < node.children.length; child++) {
            byte[] childContents = hashes.node(node.level - 1, node.place << TableShape.CHILD_BITS | child);
            if (childContents != null) {
                var below = new Node(node.level - 1, node, child);
                node.children[child] = below;
                restore(hashes, below, childContents);
            }
        }
    }

    private Node cachedChild(Node parent, int place) {
        Node node = parent.children[place];
        if (node == null) {
            node = new Node(parent.level - 1, parent, place);
            parent.children[place] = node;
            if (external != null && !isEmpty(parent, place)) {
                external.readNode(node.level, node.place, page.clear());
                // The verifier refuses a node that is lost or cut short.
                System.arraycopy(page.array(), 0, node.hashes, 0, Math.min(page.size(), TableShape.NODE_BYTES));
            }
        }
        if (node.cacheIndex == NOT_CACHED) {
            // Counted first, which keeps the parent from being evicted to make room.
            parent.cachedChildren++;
            if (cache.size() < capacity) {
                node.cacheIndex = cache.size();
                cache.add(node);
            } else {
                node.cacheIndex = evict();
                cache.set(node.cacheIndex, node);
            }
            instructions.loadNode(node.cacheIndex, parent.cacheIndex, place, node.hashes);
        }
        node.usedLately = true;
        return node;
    }

    /** Evicts a node by the clock algorithm, and returns its cache index. */
    private int evict() {
        while (true) {
            hand = (hand + 1) % cache.size();
            Node node = cache.get(hand);
            if (node.parent != null && node.cachedChildren == 0 && !node.usedLately) {
                writeThrough(node);
                if (external != null) {
                    forget(node, node.parent);
                }
                node.parent.cachedChildren--;
                node.cacheIndex = NOT_CACHED;
                instructions.evictNode(hand);
                return hand;
            }
            node.usedLately = false;
        }
    }

    /** Gives the node's parent its hash, and the store its contents, if they have changed. */
    private void writeThrough(Node node) {
        bringUpToDate(node);
        if (node.changed) {
            Node parent = requireNonNull(node.parent);
            byte[] nodeHash = TableShape.hashNode(hash, node.hashes, 0);
            System.arraycopy(nodeHash, 0, parent.hashes, (node.place & CHILD_MASK) * Sha256.BYTES, Sha256.BYTES);
            parent.changed = true;
            node.changed = false;
            if (external != null) {
                external.writeNode(node.level, node.place, node.hashes);
                // A missing page now shows in the hashes themselves.
                node.taken = 0;
                node.unhashed = 0;
            }
        }
    }

    private void forget(Node node, Node parent) {
        parent.children[node.place & CHILD_MASK] = null;
        if (node.level == 0) {
            lowest[node.place] = null;
        }
    }
}
