package io.tallystick.tests.lying;

import static io.tallystick.tests.lying.ScriptedHost.PAGE_CACHE_INDEX;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.protocol.Violation;
import io.tallystick.protocol.cell.Cell;
import io.tallystick.protocol.crypto.Sha256;
import io.tallystick.protocol.verifier.Instruction;
import io.tallystick.protocol.verifier.TableShape;
import java.util.Arrays;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** R1 and R5: lies about sealed pages and the page table are caught at once. */
class PagesTest extends Stage {
    private static final byte[] EMPTY_NODE = new byte[TableShape.NODE_BYTES];
    /** The cache index of the parent of the node above the page. */
    private static final int PARENT = PAGE_CACHE_INDEX - 1;

    private byte[] page;

    @BeforeEach
    void sealAPage() {
        put("a", "100");
        put("b", "200");
        host.loadEmptyPath();
        host.load("a");
        host.load("b");
        page = host.storePage(0);
        certify();
    }

    @Test
    void sealedReadIsNotFinalBeforeItsEpoch() {
        var read = answer(get("b"), () -> applyToPage(1));
        assertThat(text(read)).isEqualTo("200");
        assertThat(read.isFinal()).isFalse();
        certify();
        assertThat(read.isFinal()).isTrue();
    }

    @Test
    void changedPage() {
        var read = begin(get("b"));
        page[page.length - 1] ^= 1;
        assertCaught(Violation.PAGE_MISMATCH, () -> applyToPage(1));
        assertViolation(read, Violation.PAGE_MISMATCH);
    }

    @Test
    void stalePage() {
        byte[] old = page;
        answer(putAsync("a", "000"), () -> applyToPage(0));
        assertCaught(Violation.PAGE_MISMATCH, () -> reload(0, old));
    }

    @Test
    void duplicatedPage() {
        assertCaught(Violation.PAGE_MISMATCH, () -> {
            host.loadPage(0, page);
            host.storePage(1);
            reload(0, page);
        });
    }

    @Test
    void inventedPage() {
        assertCaught(Violation.PAGE_MISMATCH, () -> reload(1, page));
    }

    @Test
    void pageHiddenAsEmpty() {
        assertCaught(Violation.PAGE_MISMATCH, () -> host.loadPage(0, new byte[0]));
    }

    @Test
    void cellCutFromAPage() {
        assertCaught(Violation.PAGE_MISMATCH, () -> reload(0, Arrays.copyOf(page, Cell.length(page, 0))));
    }

    @Test
    void pageHiddenByStoringAnotherOverIt() {
        host.load("");
        assertCaught(Violation.SLOT_IN_USE, () -> host.storePage(0));
    }

    /** Were the old hash reused, the cell would be both deferred and still in the page. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void pageThatLostACellIsNotStoredUnderItsOldHash(int index) {
        host.loadPage(0, page);
        host.store(index);
        host.storePage(0);
        assertCaught(Violation.PAGE_MISMATCH, () -> reload(0, page));
    }

    @Test
    void pageThatGainedACellInFrontIsNotStoredUnderItsOldHash() {
        host.load("");
        host.loadPage(0, page);
        byte[] larger = host.storePage(0);
        reload(0, larger);
        host.flush();
        assertCaught(Violation.PAGE_MISMATCH, () -> reload(0, page));
    }

    /** The cell lies exactly where the last batch had a page, and is not that page. */
    @Test
    void hashOfAPageIsForgottenWithItsBatch() {
        host.load("");
        byte[] single = host.storePage(1);
        host.flush();
        host.tell(Instruction.NOTIFY).u16(0);
        reload(1, single);
        host.flush();
        byte[] forged = single.clone();
        forged[Cell.VERSION_OFFSET] = 9;
        host.load(new ScriptedHost.Stored(forged, host.clock));
        host.storePage(2);
        assertCaught(Violation.PAGE_MISMATCH, () -> reload(2, single));
    }

    @Test
    void evictedNodeComesBackAsItWasLeft() {
        evict(PAGE_CACHE_INDEX);
        host.loadNode(PAGE_CACHE_INDEX, PARENT, 0, nodeOf(page));
        host.flush();
        assertThat(text(answer(get("a"), () -> applyToPage(0)))).isEqualTo("100");
    }

    @Test
    void staleNode() {
        byte[] old = nodeOf(page);
        answer(putAsync("a", "000"), () -> applyToPage(0));
        evict(PAGE_CACHE_INDEX);
        assertCaught(Violation.NODE_MISMATCH, () -> host.loadNode(PAGE_CACHE_INDEX, PARENT, 0, old));
    }

    @Test
    void nodeHiddenAsEmpty() {
        evict(PAGE_CACHE_INDEX);
        assertCaught(Violation.NODE_MISMATCH, () -> host.loadNode(PAGE_CACHE_INDEX, PARENT, 0, EMPTY_NODE));
    }

    /** The parent's hash is stale while the node is cached, so the old node would pass. */
    @ParameterizedTest
    @ValueSource(ints = {0, 3})
    void nodeCachedTwice(int child) {
        if (child > 0) {
            host.loadNode(8, PARENT, child, EMPTY_NODE);
        }
        assertMisplaced(() -> host.loadNode(9, PARENT, child, EMPTY_NODE));
    }

    @Test
    void evictingOneChildDoesNotFreeItsSibling() {
        host.loadNode(8, PARENT, 3, EMPTY_NODE);
        evict(8);
        host.loadNode(8, PARENT, 3, EMPTY_NODE);
        evict(8);
        host.flush();
        assertMisplaced(() -> host.loadNode(9, PARENT, 0, EMPTY_NODE));
    }

    @Test
    void nodeLoadedOverAnother() {
        assertMisplaced(() -> host.loadNode(PAGE_CACHE_INDEX, PARENT, 1, EMPTY_NODE));
    }

    @Test
    void nodeLoadedWhereAPageBelongs() {
        assertMisplaced(() -> host.loadNode(9, PAGE_CACHE_INDEX, 1, EMPTY_NODE));
    }

    @Test
    void nodeUnderAParentThatIsNotCached() {
        assertMisplaced(() -> host.loadNode(9, 8, 0, EMPTY_NODE));
    }

    @Test
    void childBeyondTheFanout() {
        assertMisplaced(() -> host.loadPage(TableShape.FANOUT, page));
    }

    @Test
    void parentEvictedBeforeItsChild() {
        assertMisplaced(() -> evict(PARENT));
    }

    @Test
    void rootEvicted() {
        for (int frame = PAGE_CACHE_INDEX; frame > 0; frame--) {
            evict(frame);
        }
        host.flush();
        assertMisplaced(() -> evict(TableShape.ROOT_CACHE_INDEX));
    }

    @Test
    void pageStoredWhereANodeBelongs() {
        host.load("");
        assertMisplaced(
                () -> host.tell(Instruction.STORE_PAGE).u16(PARENT).u8(1).u16(1));
    }

    @Test
    void prefetchChangesNothing() {
        prefetch(PAGE_CACHE_INDEX, 0, TableShape.FANOUT - 1);
        assertThat(text(answer(get("b"), () -> applyToPage(1)))).isEqualTo("200");
        assertMisplaced(() -> prefetch(PAGE_CACHE_INDEX + 1, 0));
    }

    @Test
    void pageOfNoCells() {
        host.load("");
        assertMalformed(() -> {
            host.tell(Instruction.STORE_PAGE).u16(PAGE_CACHE_INDEX).u8(1).u16(0);
            host.storeAll();
        });
    }

    private void applyToPage(int index) {
        host.loadPage(0, page);
        host.apply(index);
        page = host.storePage(0);
    }

    private void reload(int slot, byte[] shown) {
        host.loadPage(slot, shown);
        host.storePage(slot);
    }

    private void prefetch(int cacheIndex, int... slots) {
        host.tell(Instruction.PREFETCH).u8(slots.length);
        Arrays.stream(slots).forEach(slot -> host.batch.u16(cacheIndex).u8(slot));
    }

    private void assertMisplaced(Runnable lie) {
        assertCaught(Violation.NODE_MISPLACED, lie);
    }

    private void evict(int frame) {
        host.tell(Instruction.EVICT_NODE).u16(frame);
    }

    private static byte[] nodeOf(byte[] firstPage) {
        return Arrays.copyOf(Sha256.of(firstPage), TableShape.NODE_BYTES);
    }
}
