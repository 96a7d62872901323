package io.tallystick.shard.link;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.crypto.Sha256;
import io.tallystick.protocol.verifier.Instruction;
import io.tallystick.protocol.verifier.TableShape;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The host's whole copy of the page table. It chooses which nodes the verifier caches, and repeats the verifier's lazy
 * updates, so that it can show any evicted node exactly as the verifier left it.
 */
final class TableMirror {
    private static final int NOT_CACHED = -1;

    private static final class Node {
        final byte[] hashes = new byte[TableShape.NODE_BYTES];
        final @Nullable Node[] children;
        final @Nullable Node parent;
        final int placeInParent;
        int frame = NOT_CACHED;
        int cachedChildren;
        boolean usedLately;

        Node(int level, @Nullable Node parent, int placeInParent) {
            this.children = new Node[level == 0 ? 0 : TableShape.FANOUT];
            this.parent = parent;
            this.placeInParent = placeInParent;
        }
    }

    private final VerifierLink link;
    private final int capacity;
    private final Node root = new Node(TableShape.ROOT_LEVEL, null, 0);
    private final List<Node> frames = new ArrayList<>();
    private final Sha256 hash = new Sha256();
    private int hand;

    TableMirror(VerifierLink link, int capacity) {
        this.link = link;
        this.capacity = capacity;
        root.frame = TableShape.ROOT_FRAME;
        frames.add(root);
    }

    /**
     * Starts an instruction on a slot, after any that are needed to bring the slot's node into the cache. Swaps the
     * slot's hash with {@code pageHash}.
     */
    Buffer exchange(int instruction, int slot, byte[] pageHash) {
        Node node = root;
        for (int level = TableShape.ROOT_LEVEL; level > 0; level--) {
            node = cachedChild(node, level, slot >>> (level * TableShape.CHILD_BITS) & (TableShape.FANOUT - 1));
        }
        int child = slot & (TableShape.FANOUT - 1);
        for (int i = 0; i < Sha256.BYTES; i += Long.BYTES) {
            long old = Bytes.i64(node.hashes, child * Sha256.BYTES + i);
            Bytes.putI64(node.hashes, child * Sha256.BYTES + i, Bytes.i64(pageHash, i));
            Bytes.putI64(pageHash, i, old);
        }
        return link.tell(instruction).u16(node.frame).u8(child);
    }

    /** Fills a table that is still empty. */
    void restore(PageHashes hashes) {
        restore(hashes, root, TableShape.ROOT_LEVEL, 0, hashes.root());
    }

    private static void restore(PageHashes hashes, Node node, int level, int place, byte[] contents) {
        System.arraycopy(contents, 0, node.hashes, 0, TableShape.NODE_BYTES);
        for (int child = 0; child < node.children.length; child++) {
            int childPlace = place << TableShape.CHILD_BITS | child;
            byte[] childContents = hashes.node(level - 1, childPlace);
            if (childContents != null) {
                var below = new Node(level - 1, node, child);
                node.children[child] = below;
                restore(hashes, below, level - 1, childPlace, childContents);
            }
        }
    }

    private Node cachedChild(Node parent, int level, int place) {
        Node node = parent.children[place];
        if (node == null) {
            node = new Node(level - 1, parent, place);
            parent.children[place] = node;
        }
        if (node.frame == NOT_CACHED) {
            // Counted first, which keeps the parent from being evicted to make room.
            parent.cachedChildren++;
            if (frames.size() < capacity) {
                node.frame = frames.size();
                frames.add(node);
            } else {
                node.frame = evict();
                frames.set(node.frame, node);
            }
            link.tell(Instruction.LOAD_NODE)
                    .u16(node.frame)
                    .u16(parent.frame)
                    .u8(place)
                    .raw(node.hashes);
        }
        node.usedLately = true;
        return node;
    }

    /** Frees a frame by the clock algorithm, and returns it. */
    private int evict() {
        while (true) {
            hand = (hand + 1) % frames.size();
            Node node = frames.get(hand);
            if (node.parent != null && node.cachedChildren == 0 && !node.usedLately) {
                byte[] nodeHash = TableShape.hashNode(hash, node.hashes, 0);
                System.arraycopy(nodeHash, 0, node.parent.hashes, node.placeInParent * Sha256.BYTES, Sha256.BYTES);
                node.parent.cachedChildren--;
                node.frame = NOT_CACHED;
                link.tell(Instruction.EVICT_NODE).u16(hand);
                return hand;
            }
            node.usedLately = false;
        }
    }
}
