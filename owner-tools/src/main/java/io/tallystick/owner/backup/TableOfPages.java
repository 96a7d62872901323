package io.tallystick.owner.backup;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.cell.Page;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.protocol.crypto.PageTags;
import io.tallystick.protocol.crypto.Sha256;
import io.tallystick.protocol.verifier.CheckpointSeal;
import io.tallystick.protocol.verifier.TableShape;
import io.tallystick.shard.store.CheckpointContents;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** Rebuilds the page table of a checkpoint from its pages, in any order, and compares the root with the seal. */
final class TableOfPages implements CheckpointContents {
    private final CheckpointSeal seal;
    private final PageTags tags;
    private final Sha256 hash = new Sha256();
    private final int entryBytes;

    /** The pages or nodes that wait for their tags. */
    private final Buffer waiting = new Buffer();

    /** By their slots, the nodes of the depth that is being filled. */
    private Map<Integer, byte[]> nodes = new HashMap<>();

    private boolean malformed;

    TableOfPages(ClusterSecret secret, CheckpointSeal seal) {
        this.seal = seal;
        this.tags = secret.pageTags(seal.salt());
        this.entryBytes = seal.hasHashedPages() ? Sha256.BYTES : PageTags.BYTES;
    }

    @Override
    public void page(int pageNumber, byte[] bytes, int at, int length) {
        // Stops a page of no bytes, which has the tag of an empty slot and which no shard could load.
        malformed |= length == 0;
        add(TableShape.slotOfPage(pageNumber), bytes, at, length);
    }

    @Override
    public void cell(byte[] bytes, int cell) {}

    /** Call it once, after the last page. */
    boolean matchesSeal() {
        byte[] root = root();
        return !malformed && MessageDigest.isEqual(root, seal.hasHashedPages() ? seal.rootHash() : seal.rootTag());
    }

    /** Call this or {@link #matchesSeal} once, after the last page. */
    byte[] root() {
        for (int depth = TableShape.LOWEST_DEPTH; depth > 0; depth--) {
            settle();
            Map<Integer, byte[]> filled = nodes;
            nodes = new HashMap<>();
            filled.forEach((slot, node) -> add(slot, node, 0, node.length));
        }
        settle();
        return Arrays.copyOfRange(parentOf(TableShape.ROOT_SLOT), entryBytes, 2 * entryBytes);
    }

    private void add(int slot, byte[] bytes, int at, int length) {
        if (seal.hasHashedPages()) {
            enter(slot, hash.add(bytes, at, length).finish());
            return;
        }
        tags.add(slot, waiting.size(), length);
        waiting.raw(bytes, at, length);
        if (tags.size() == PageTags.CAPACITY || waiting.size() >= Page.MAX_BYTES) {
            settle();
        }
    }

    private void settle() {
        for (int tag = 0, count = tags.compute(waiting); tag < count; tag++) {
            enter(
                    tags.slot(tag),
                    new Buffer(PageTags.BYTES)
                            .i64(tags.high(tag))
                            .i64(tags.low(tag))
                            .toArray());
        }
        waiting.truncate(0);
    }

    private void enter(int slot, byte[] entry) {
        byte[] parent = parentOf(slot);
        int at = TableShape.child(slot) * entryBytes;
        // Stops a false page from passing because the true one comes after it.
        malformed |= !Arrays.equals(parent, at, at + entryBytes, new byte[entryBytes], 0, entryBytes);
        System.arraycopy(entry, 0, parent, at, entryBytes);
    }

    private byte[] parentOf(int slot) {
        return nodes.computeIfAbsent(TableShape.parent(slot), parent -> new byte[TableShape.FANOUT * entryBytes]);
    }
}
