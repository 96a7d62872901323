package io.tallystick.enclave.verifier;

import static io.tallystick.protocol.IntegrityException.check;

import io.tallystick.protocol.IntegrityException;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cell.Workspace;
import io.tallystick.protocol.crypto.PageTags;
import io.tallystick.protocol.verifier.TableShape;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The tag of the page table's root, and a bounded cache of the table's nodes. Updates are lazy: a parent's tag of a
 * changed node is stale until that node is written back, so a change under a cached node tags no path.
 *
 * <p>Tags are cheap only when many are computed together. So each use of the table is queued, and takes effect, in order,
 * when the table {@link #settle settles}. Until then the page that a use concerns is unchecked.
 */
final class PageTable {
    /** The host evicts only while no cell is loaded, and one step can need a whole path for each cell. */
    private static final int MAX_NODES = TableShape.MAX_CACHED_NODES + Workspace.CAPACITY * TableShape.LOWEST_DEPTH;

    // A cached node is a word that says whether it has changed, and then two words for each child's tag.
    private static final int CHANGED = 0;
    private static final int FIRST_TAG = 1;
    private static final int NODE_WORDS = FIRST_TAG + 2 * TableShape.FANOUT;

    // The uses.
    private static final byte CHECK_PAGE = 0;
    private static final byte FILL = 1;
    private static final byte REPLACE = 2;
    private static final byte LOAD_NODE = 3;
    private static final byte DROP_NODE = 4;

    private final Buffer memory;
    private final PageTags tags;
    private final byte[] uses = new byte[PageTags.CAPACITY];

    /** The cached nodes of one depth, by place. The array reaches the highest place in use, and so 64 MiB at the most. */
    private static final class Level {
        long[] @Nullable [] nodes = new long[1][];
    }

    private final Level[] cache = new Level[TableShape.LOWEST_DEPTH + 1];

    /** The root's parent, which is never dropped. */
    private final long[] top = new long[NODE_WORDS];

    private int cachedNodes;
    private int changedNodes;
    private @Nullable IntegrityException failure;

    /** Keeps the compiler from dropping loads that are made only to fill the processor's cache. */
    @SuppressWarnings("unused")
    private long touched;

    /** Pages and nodes are parts of {@code memory}, which must not be changed or cleared before {@link #settle}. */
    PageTable(Buffer memory, PageTags tags, byte[] rootTag) {
        this.memory = memory;
        this.tags = tags;
        Arrays.setAll(cache, depth -> new Level());
        cache[0].nodes[0] = top;
        top[entry(TableShape.ROOT_SLOT)] = Bytes.i64(rootTag, 0);
        top[entry(TableShape.ROOT_SLOT) + 1] = Bytes.i64(rootTag, Long.BYTES);
        top[CHANGED] = 1;
    }

    byte[] rootTag() {
        settle();
        // Stops a change from being left out of the root, in a node that the host has not had written back.
        check(changedNodes == 0, Violation.NODE_MISPLACED);
        int entry = entry(TableShape.ROOT_SLOT);
        return new Buffer().i64(top[entry]).i64(top[entry + 1]).toArray();
    }

    void checkPage(int pageNumber, int at, int length) {
        enqueue(CHECK_PAGE, TableShape.slotOfPage(pageNumber), at, length);
    }

    /** Puts a page in an empty slot. */
    void addPage(int pageNumber, int at, int length) {
        enqueue(FILL, TableShape.slotOfPage(pageNumber), at, length);
    }

    /** Replaces the page that was checked last. No bytes leave its slot empty. */
    void replacePage(int pageNumber, int at, int length) {
        enqueue(REPLACE, TableShape.slotOfPage(pageNumber), at, length);
    }

    void loadNode(int slot, Reader in) {
        int length = in.i32();
        enqueue(LOAD_NODE, requireNode(slot), in.skip(length), length);
    }

    void dropNode(int slot) {
        enqueue(DROP_NODE, requireNode(slot), 0, 0);
    }

    /** Gives the parents of these nodes their new tags, and returns the nodes, which the host cannot compute. */
    byte[] writeBack(Reader slots) {
        settle();
        var nodes = new Buffer();
        for (int left = slots.u8(); left > 0; left--) {
            int slot = requireNode(slots.i32());
            long[] node = cached(slot);
            changedNodes -= (int) node[CHANGED];
            node[CHANGED] = 0;
            int at = memory.size();
            long anyBits = 0;
            for (int word = FIRST_TAG; word < NODE_WORDS; word++) {
                memory.i64(node[word]);
                anyBits |= node[word];
            }
            int length = anyBits == 0 ? 0 : TableShape.NODE_BYTES;
            enqueue(REPLACE, slot, at, length);
            nodes.i32(length).raw(memory.array(), at, length);
        }
        return nodes.toArray();
    }

    private void enqueue(byte use, int slot, int at, int length) {
        uses[tags.size()] = use;
        tags.add(slot, at, length);
        if (tags.size() == PageTags.CAPACITY) {
            settle();
        }
    }

    /** Computes the tags of the queued uses, and applies them. Once that has failed, it always throws the same. */
    void settle() {
        if (failure != null) {
            throw failure;
        }
        try {
            int count = tags.size() == 0 ? 0 : tags.compute(memory);
            prefetch(count);
            for (int use = 0; use < count; use++) {
                apply(use);
            }
        } catch (IntegrityException e) {
            failure = e;
            throw e;
        }
    }

    /** Reads the entries in one short loop, so that their cache misses overlap. */
    private void prefetch(int count) {
        long sum = 0;
        for (int use = 0; use < count; use++) {
            long[] parent = find(TableShape.parent(tags.slot(use)));
            sum += parent == null ? 0 : parent[entry(tags.slot(use)) + 1];
        }
        touched = sum;
    }

    private void apply(int use) {
        int slot = tags.slot(use);
        long[] parent = cached(TableShape.parent(slot));
        int entry = entry(slot);
        switch (uses[use]) {
            case CHECK_PAGE:
                // Stops a changed, outdated, moved or invented page.
                check(holds(parent, entry, use), Violation.PAGE_MISMATCH);
                break;
            case FILL:
                // Stops the cells of the page that is there from vanishing.
                check((parent[entry] | parent[entry + 1]) == 0, Violation.SLOT_IN_USE);
                set(parent, entry, use);
                break;
            case REPLACE:
                set(parent, entry, use);
                break;
            case LOAD_NODE:
                // Stops a changed, outdated or moved node.
                check(holds(parent, entry, use), Violation.NODE_MISMATCH);
                load(slot, tags.offset(use), tags.length(use));
                break;
            default:
                drop(slot);
        }
    }

    private boolean holds(long[] node, int entry, int use) {
        return ((node[entry] ^ tags.high(use)) | (node[entry + 1] ^ tags.low(use))) == 0;
    }

    private void set(long[] node, int entry, int use) {
        node[entry] = tags.high(use);
        node[entry + 1] = tags.low(use);
        changedNodes += 1 - (int) node[CHANGED];
        node[CHANGED] = 1;
    }

    private void load(int slot, int at, int length) {
        // Stops a stale copy from replacing a changed node, whose parent still holds the old tag. It also bounds
        // memory.
        check(find(slot) == null && ++cachedNodes <= MAX_NODES, Violation.NODE_MISPLACED);
        long[] node = new long[NODE_WORDS];
        for (int word = 0; word < length / Long.BYTES; word++) {
            node[FIRST_TAG + word] = Bytes.i64(memory.array(), at + word * Long.BYTES);
        }
        Level level = cache[TableShape.depth(slot)];
        int place = TableShape.place(slot);
        if (place >= level.nodes.length) {
            level.nodes = Arrays.copyOf(level.nodes, 2 * Integer.highestOneBit(place));
        }
        level.nodes[place] = node;
    }

    private void drop(int slot) {
        // Stops a change from being forgotten, after which the pages from before it would pass again.
        check(cached(slot)[CHANGED] == 0, Violation.NODE_MISPLACED);
        cache[TableShape.depth(slot)].nodes[TableShape.place(slot)] = null;
        cachedNodes--;
    }

    private long @Nullable [] find(int slot) {
        long[] @Nullable [] ofDepth = cache[TableShape.depth(slot)].nodes;
        int place = TableShape.place(slot);
        return place < ofDepth.length ? ofDepth[place] : null;
    }

    private long[] cached(int slot) {
        long[] node = find(slot);
        if (node == null) {
            throw new IntegrityException(Violation.NODE_MISPLACED);
        }
        return node;
    }

    private static int requireNode(int slot) {
        // Stops a page from passing for a node, and two slots from sharing one place in the cache.
        check(TableShape.isNode(slot), Violation.NODE_MISPLACED);
        return slot;
    }

    private static int entry(int slot) {
        return FIRST_TAG + 2 * TableShape.child(slot);
    }
}
