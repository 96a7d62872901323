package io.tallystick.shard.link;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.verifier.TableShape;
import io.tallystick.shard.store.Pages;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * Chooses which nodes of the page table the verifier caches, and tracks the state of each there. The host cannot compute
 * tags, so it keeps a node as the verifier last returned it, in its {@link Pages}.
 *
 * <p>A changed node leaves the cache in two steps. It is written back, and stays cached until the verifier's answer has
 * brought its contents. Only then is it dropped. So whenever the host needs a node that is not cached, it has that node, and
 * no step waits for the verifier. Nodes are written back in groups and in the order of their slots, so that their tags are
 * computed together and siblings share one update of their parent.
 */
public final class TableMirror {
    private static final int LARGEST_GROUP = 0xff;

    /** This part of the cache is kept for the nodes that are leaving. */
    private static final int LEAVING_ONE_IN = 16;

    private final InstructionWriter instructions;
    private final VerifierLink link;
    private final Pages pages;
    private final int capacity;
    private final int target;
    private final int groupSize;

    private final SlotSet cached = new SlotSet();

    /** Cached, and not what its parent's tag says. */
    private final SlotSet changed = new SlotSet();

    private final SlotSet usedLately = new SlotSet();

    /** Written back in order to be dropped. */
    private final SlotSet leaving = new SlotSet();

    /** Not empty when it was last written back. */
    private final SlotSet stored = new SlotSet();

    /** The groups of leaving nodes whose contents have arrived. */
    private final ArrayDeque<int[]> arrived = new ArrayDeque<>();

    private final Buffer node = new Buffer();
    private int cachedNodes;
    private int leavingNodes;
    private int hand = TableShape.ROOT_SLOT;

    TableMirror(InstructionWriter instructions, VerifierLink link, Pages pages, int capacity) {
        this.instructions = instructions;
        this.link = link;
        this.pages = pages;
        this.capacity = capacity;
        this.target = capacity - capacity / LEAVING_ONE_IN;
        this.groupSize = Math.min(LARGEST_GROUP, capacity / LEAVING_ONE_IN / 2);
    }

    /** Notes a page of a frozen store, which also has the nodes above that page. */
    public void adoptFrozen(int pageNumber) {
        for (int slot = nodeAbove(pageNumber); slot > 0; slot = TableShape.parent(slot)) {
            stored.add(slot);
        }
    }

    /** Adds the nodes that lead to a page, and are not cached, to the next fetch from an external page store. */
    void want(int pageNumber) {
        for (int slot = nodeAbove(pageNumber); slot > 0 && !cached.has(slot); slot = TableShape.parent(slot)) {
            if (stored.has(slot)) {
                pages.wantNode(slot);
            }
        }
    }

    /** Has the verifier cache the node above a page. */
    void use(int pageNumber) {
        int slot = nodeAbove(pageNumber);
        if (!cached.has(slot)) {
            load(slot);
        }
        usedLately.add(slot);
    }

    /** Notes that the tag of a page has changed, whose node is cached. */
    void change(int pageNumber) {
        changed.add(nodeAbove(pageNumber));
    }

    private static int nodeAbove(int pageNumber) {
        return TableShape.parent(TableShape.slotOfPage(pageNumber));
    }

    private void load(int slot) {
        if (slot != TableShape.ROOT_SLOT && !cached.has(TableShape.parent(slot))) {
            load(TableShape.parent(slot));
        }
        node.clear();
        if (stored.has(slot)) {
            pages.readNode(slot, node);
        }
        instructions.loadNode(slot, node);
        cached.add(slot);
        cachedNodes++;
    }

    /** Brings the cache back within its capacity, which one step may exceed. No cell may be loaded. */
    void trim() {
        if (!arrived.isEmpty() || cachedNodes - leavingNodes > target) {
            evict();
        }
        while (cachedNodes > capacity && (leavingNodes == 0 || link.awaitEarlyAnswers())) {
            evict();
        }
    }

    private void evict() {
        for (int[] group; (group = arrived.poll()) != null; leavingNodes -= group.length) {
            for (int slot : group) {
                leaving.remove(slot);
                if (!changed.has(slot) && !usedLately.has(slot) && !cached.hasChildOf(slot)) {
                    drop(slot);
                }
            }
        }
        if (cachedNodes - leavingNodes > target) {
            advanceHand();
        }
    }

    /** The clock algorithm. */
    private void advanceHand() {
        int[] group = new int[LARGEST_GROUP];
        int count = 0;
        for (int visits = 2 * cachedNodes;
                visits > 0 && cachedNodes - leavingNodes > target - groupSize && count < group.length;
                visits--) {
            hand = cached.after(hand);
            if (usedLately.remove(hand) || leaving.has(hand) || cached.hasChildOf(hand)) {
                continue;
            }
            if (changed.has(hand)) {
                leaving.add(hand);
                leavingNodes++;
                group[count++] = hand;
            } else {
                drop(hand);
            }
        }
        writeBack(Arrays.copyOf(group, count), arrived::add);
    }

    private void drop(int slot) {
        instructions.dropNode(slot);
        cached.remove(slot);
        cachedNodes--;
    }

    /** Brings the root's tag up to date, and the page store's nodes too. It waits for the verifier. No cell may be loaded. */
    public void writeBackAll() {
        int[] group = new int[LARGEST_GROUP];
        for (int depth = TableShape.LOWEST_DEPTH; depth > 0; depth--) {
            for (int slot = changed.next(depth, 0); slot != SlotSet.NONE; ) {
                int count = 0;
                for (;
                        slot != SlotSet.NONE && count < group.length;
                        slot = changed.next(depth, TableShape.place(slot) + 1)) {
                    group[count++] = slot;
                }
                writeBack(Arrays.copyOf(group, count), slots -> {});
            }
        }
        link.awaitEarlyAnswers();
    }

    private void writeBack(int[] slots, Consumer<int[]> onArrival) {
        if (slots.length == 0) {
            return;
        }
        for (int slot : slots) {
            changed.remove(slot);
            if (slot != TableShape.ROOT_SLOT) {
                changed.add(TableShape.parent(slot));
            }
        }
        instructions.writeBack(slots, (done, nodes) -> {
            keep(slots, new Reader(nodes));
            onArrival.accept(slots);
        });
        link.mayFlush(slots.length * TableShape.NODE_BYTES);
    }

    private void keep(int[] slots, Reader nodes) {
        for (int slot : slots) {
            int length = nodes.i32();
            pages.writeNode(slot, nodes.array(), nodes.skip(length), length);
            if (length > 0) {
                stored.add(slot);
            } else {
                stored.remove(slot);
            }
        }
    }
}
