package io.tallystick.shard.link;

import io.tallystick.protocol.crypto.Sha256;
import io.tallystick.protocol.verifier.TableShape;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A whole page table, built from the bottom up out of its pages' hashes. */
public final class PageHashes {
    /** For each level, the nodes that are not empty, by their place in that level. */
    private final List<Map<Integer, byte[]>> levels = new ArrayList<>();

    public PageHashes() {
        for (int level = 0; level <= TableShape.ROOT_LEVEL; level++) {
            levels.add(new HashMap<>());
        }
    }

    /** Returns false if the page number was in use already. */
    public boolean add(int pageNumber, byte[] pageHash) {
        return set(0, pageNumber, pageHash);
    }

    /** Hashes every node into its parent, and returns the root. */
    public byte[] finish() {
        var hash = new Sha256();
        forEachBelowRoot((level, place, node) -> set(level + 1, place, TableShape.hashNode(hash, node, 0)));
        return root();
    }

    public byte[] root() {
        return Objects.requireNonNullElseGet(node(TableShape.ROOT_LEVEL, 0), () -> new byte[TableShape.NODE_BYTES]);
    }

    interface Visitor {
        void node(int level, int place, byte[] hashes);
    }

    /** Visits the lowest level first. */
    void forEachBelowRoot(Visitor visitor) {
        for (int level = 0; level < TableShape.ROOT_LEVEL; level++) {
            for (Map.Entry<Integer, byte[]> node : levels.get(level).entrySet()) {
                visitor.node(level, node.getKey(), node.getValue());
            }
        }
    }

    byte @Nullable [] node(int level, int place) {
        return levels.get(level).get(place);
    }

    private boolean set(int level, int child, byte[] hash) {
        byte[] node = levels.get(level)
                .computeIfAbsent(child >>> TableShape.CHILD_BITS, place -> new byte[TableShape.NODE_BYTES]);
        int entry = (child & (TableShape.FANOUT - 1)) * Sha256.BYTES;
        boolean wasEmpty = TableShape.isEmpty(node, entry, Sha256.BYTES);
        System.arraycopy(hash, 0, node, entry, Sha256.BYTES);
        return wasEmpty;
    }
}
