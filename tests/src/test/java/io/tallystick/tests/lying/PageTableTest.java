package io.tallystick.tests.lying;

import static io.tallystick.tests.lying.ScriptedHost.EMPTY;
import static io.tallystick.tests.lying.ScriptedHost.NODE;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.protocol.Violation;
import io.tallystick.protocol.crypto.PageTags;
import io.tallystick.protocol.verifier.Instruction;
import io.tallystick.protocol.verifier.TableShape;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** R1 and R4a: lies about the nodes of the page table. */
class PageTableTest extends Stage {
    /** Holds a=100, under the number 0. Its node is cached, and has not been written back. */
    private byte[] page;

    @BeforeEach
    void storeAPage() {
        put("a", "100");
        host.loadEmptyPath();
        host.load("a");
        page = host.storePage(0);
        certify();
    }

    @Test
    void wholePathComesBackAsItWasLeft() {
        List<byte[]> path = host.writeBackPath();
        for (int slot = NODE; slot > 0; slot = TableShape.parent(slot)) {
            host.dropNode(slot);
        }
        for (int depth = 1; depth <= TableShape.LOWEST_DEPTH; depth++) {
            host.loadNode(TableShape.slot(depth, 0), path.get(depth - 1));
        }
        assertThat(text(answer(get("a"), this::applyInPage))).isEqualTo("100");
    }

    @Test
    void nodeThatHasLostItsPagesIsEmpty() {
        host.loadPage(0, page);
        host.storeAll();
        assertThat(host.writeBackPath()).allMatch(node -> node.length == 0);
    }

    @Test
    void staleNode() {
        byte[] old = host.writeBack(NODE);
        answer(putAsync("a", "000"), this::applyInPage);
        evict();
        assertCaught(Violation.NODE_MISMATCH, () -> host.loadNode(NODE, old));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, PageTags.BYTES - 1, TableShape.NODE_BYTES - 1})
    void changedNode(int at) {
        byte[] node = evict();
        assertCaught(Violation.NODE_MISMATCH, () -> host.loadNode(NODE, flipped(node, at)));
    }

    @Test
    void nodeHiddenAsEmpty() {
        evict();
        assertCaught(Violation.NODE_MISMATCH, () -> host.loadNode(NODE, EMPTY));
    }

    @Test
    void nodeShownInAnotherSlot() {
        byte[] node = evict();
        assertCaught(Violation.NODE_MISMATCH, () -> host.loadNode(NODE + 1, node));
    }

    /** A page's number is added to the first page's slot, so a negative one would name a node's. */
    @Test
    void nodeShownAsAPage() {
        byte[] node = evict();
        assertMalformed(() -> host.openPage(NODE - TableShape.MAX_PAGES, node));
    }

    @Test
    void pageStoredWhereANodeBelongs() {
        host.load("");
        assertMalformed(() -> host.storePage(NODE + 1 - TableShape.MAX_PAGES));
    }

    /** A client's value would become tags. */
    @Test
    void pageShownAsANode() {
        assertMisplaced(() -> host.loadNode(TableShape.slotOfPage(0), page));
    }

    /** Their parents are cached and hold no tag for them, and they would take the places of real nodes in the cache. */
    @ParameterizedTest
    @ValueSource(ints = {0, 2, TableShape.FANOUT - 1, -1})
    void nodeInASlotThatIsNoNodes(int slot) {
        assertMisplaced(() -> host.loadNode(slot, EMPTY));
    }

    /** The parent's tag is stale while the node has changed, so the old node would pass. */
    @Test
    void nodeCachedTwice() {
        assertMisplaced(() -> host.loadNode(NODE, EMPTY));
    }

    @Test
    void changedNodeDropped() {
        assertMisplaced(() -> host.dropNode(NODE));
    }

    /** The edit's tag has not been computed when the drop is read. */
    @Test
    void nodeDroppedInTheBatchThatChangedIt() {
        host.writeBack(NODE);
        var unused = begin(putAsync("a", "000"));
        applyInPage();
        assertMisplaced(() -> host.dropNode(NODE));
    }

    @Test
    void parentDroppedAfterItsChildWasWrittenBack() {
        host.writeBack(NODE);
        assertMisplaced(() -> host.dropNode(TableShape.parent(NODE)));
    }

    /** The parent is tagged before it has the child's new tag, so it must count as changed again. */
    @Test
    void parentWrittenBackTogetherWithItsChild() {
        host.tell(Instruction.WRITE_BACK).u8(2).i32(NODE).i32(TableShape.parent(NODE));
        assertMisplaced(() -> host.dropNode(TableShape.parent(NODE)));
    }

    @Test
    void nodeWrittenBackWhileItsParentIsNotCached() {
        host.dropNode(TableShape.parent(NODE));
        assertMisplaced(() -> host.writeBack(NODE));
    }

    @Test
    void nodeUnderAParentThatIsNotCached() {
        assertMisplaced(() -> host.loadNode(NODE + TableShape.FANOUT, EMPTY));
    }

    @Test
    void pageUnderANodeThatIsNotCached() {
        evict();
        assertMisplaced(() -> host.openPage(0, page));
    }

    @Test
    void rootsParentDropped() {
        assertMisplaced(() -> host.dropNode(0));
    }

    /** The checkpoint would hold the pages from before the change, beside the log position after it. */
    @Test
    void checkpointOfARootThatLacksAChange() {
        host.writeBackPath();
        answer(putAsync("a", "000"), this::applyInPage);
        assertMisplaced(() -> host.tell(Instruction.BEGIN_CHECKPOINT));
    }

    @Test
    void checkpointBegunInTheBatchThatMadeAChange() {
        host.writeBackPath();
        host.load("");
        host.storePage(1);
        assertMisplaced(() -> host.tell(Instruction.BEGIN_CHECKPOINT));
    }

    @Test
    void cacheFilledWithoutEnd() {
        assertMisplaced(() -> {
            for (int depth = 2; depth <= TableShape.LOWEST_DEPTH - 1; depth++) {
                int places = Math.min(1 << (TableShape.CHILD_BITS * (depth - 1)), TableShape.MAX_CACHED_NODES);
                for (int place = 1; place < places; place++) {
                    host.loadNode(TableShape.slot(depth, place), EMPTY);
                }
                host.flush();
            }
        });
    }

    private void applyInPage() {
        host.openPage(0, page);
        page = host.applyInPage(page, 0);
    }

    private byte[] evict() {
        byte[] node = host.writeBack(NODE);
        host.dropNode(NODE);
        return node;
    }

    private void assertMisplaced(Runnable lie) {
        assertCaught(Violation.NODE_MISPLACED, lie);
    }
}
