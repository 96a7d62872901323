package io.tallystick.shard.link;

import io.tallystick.protocol.verifier.TableShape;
import java.util.BitSet;
import java.util.stream.Stream;

/** A set of the page table's nodes, by their {@link TableShape slots}. */
final class SlotSet {
    static final int NONE = -1;

    private final BitSet[] byDepth =
            Stream.generate(BitSet::new).limit(TableShape.LOWEST_DEPTH + 1).toArray(BitSet[]::new);

    boolean has(int slot) {
        return byDepth[TableShape.depth(slot)].get(TableShape.place(slot));
    }

    void add(int slot) {
        byDepth[TableShape.depth(slot)].set(TableShape.place(slot));
    }

    /** Returns whether the set had it. */
    boolean remove(int slot) {
        boolean had = has(slot);
        if (had) {
            byDepth[TableShape.depth(slot)].clear(TableShape.place(slot));
        }
        return had;
    }

    boolean hasChildOf(int slot) {
        boolean any = false;
        for (int child = 0; child < TableShape.FANOUT && TableShape.depth(slot) < TableShape.LOWEST_DEPTH; child++) {
            any |= has(slot * TableShape.FANOUT + child);
        }
        return any;
    }

    /** The first member of this depth from this place on, or {@link #NONE}. */
    int next(int depth, int place) {
        int found = byDepth[depth].nextSetBit(place);
        return found < 0 ? NONE : TableShape.slot(depth, found);
    }

    /** The member after this slot, going along each depth, from the lowest up to the root and round again. There must be one. */
    int after(int slot) {
        int depth = TableShape.depth(slot);
        int found = next(depth, TableShape.place(slot) + 1);
        while (found == NONE) {
            depth = depth > 1 ? depth - 1 : TableShape.LOWEST_DEPTH;
            found = next(depth, 0);
        }
        return found;
    }
}
