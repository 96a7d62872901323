package io.tallystick.tests.lying;

import static io.tallystick.tests.lying.ScriptedHost.EMPTY;
import static io.tallystick.tests.lying.ScriptedHost.NODE;
import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Entry;
import io.tallystick.client.Range;
import io.tallystick.client.Transaction;
import io.tallystick.protocol.Limits;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cell.Page;
import io.tallystick.protocol.channel.Alarm;
import io.tallystick.protocol.crypto.CmacLanes;
import io.tallystick.protocol.crypto.PageTags;
import io.tallystick.protocol.verifier.Answer;
import io.tallystick.protocol.verifier.Instruction;
import io.tallystick.protocol.verifier.VerifierPort;
import io.tallystick.tests.support.PageBytes;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** R1, R5 and R4a: a lie about a page is caught before any answer of its batch leaves. */
class PagesTest extends Stage {
    /** Holds a=100 and b=200, under the number 0. */
    private byte[] page;

    @BeforeEach
    void storeAPage() {
        put("a", "100");
        put("b", "200");
        host.loadEmptyPath();
        host.load("a");
        host.load("b");
        page = host.storePage(0);
        certify();
    }

    @Test
    void pagedReadIsNotFinalBeforeItsEpoch() {
        var read = answer(get("b"), () -> applyInPage(1));
        assertThat(text(read)).isEqualTo("200");
        assertThat(read.isFinal()).isFalse();
        certify();
        assertThat(read.isFinal()).isTrue();
    }

    @Test
    void pageEditedInPlaceIsThePageOfItsCells() {
        answer(putAsync("a", "a longer value"), () -> applyInPage(0));
        answer(putAsync("aa", "inserted"), () -> applyInPage(0));
        answer(putAsync("c", "at the end"), () -> applyInPage(2));
        reload(0, page);
        assertThat(text(answer(get("aa"), () -> applyInPage(1)))).isEqualTo("inserted");
        certify();
    }

    @Test
    void pageWithAnyByteChanged() {
        for (int at = 0; at < page.length; at++) {
            createShard();
            storeAPage();
            byte[] changed = flipped(page, at);
            assertCaught(Violation.PAGE_MISMATCH, () -> host.openPage(0, changed));
        }
    }

    /** The tag pads a page with zeros, so it must cover the length too. */
    @Test
    void pageWithAZeroAdded() {
        assertThat(page.length % CmacLanes.BLOCK).isNotZero();
        assertCaught(Violation.PAGE_MISMATCH, () -> host.openPage(0, Arrays.copyOf(page, page.length + 1)));
    }

    @Test
    void stalePage() {
        byte[] old = page;
        answer(putAsync("a", "000"), () -> applyInPage(0));
        assertCaught(Violation.PAGE_MISMATCH, () -> host.openPage(0, old));
    }

    /** The edit's tag has not been computed yet, and the table still holds the old page's. */
    @Test
    void stalePageInTheBatchThatEditedIt() {
        byte[] old = page;
        var unused = begin(putAsync("a", "000"));
        applyInPage(0);
        assertCaught(Violation.PAGE_MISMATCH, () -> host.openPage(0, old));
    }

    /** Were the check made after the edit, or left out for it, the false page would become the true one. */
    @Test
    void falsePageThatIsEditedAtOnce() {
        var write = begin(putAsync("a", "000"));
        page = flipped(page, page.length - 1);
        assertCaught(Violation.PAGE_MISMATCH, () -> applyInPage(0));
        assertViolation(write, Violation.PAGE_MISMATCH);
    }

    @Test
    void duplicatedPage() {
        host.loadPage(0, page);
        host.storePage(1);
        assertCaught(Violation.PAGE_MISMATCH, () -> reload(0, page));
    }

    @Test
    void pageShownInAnEmptySlot() {
        assertCaught(Violation.PAGE_MISMATCH, () -> host.openPage(1, page));
    }

    @Test
    void pageShownInAnothersSlot() {
        host.load("");
        host.storePage(1);
        assertCaught(Violation.PAGE_MISMATCH, () -> host.openPage(1, page));
    }

    @Test
    void tagOfAPageDependsOnItsSlot() {
        byte[] first = Arrays.copyOf(host.writeBack(NODE), PageTags.BYTES);
        host.loadPage(0, page);
        host.storePage(1);
        byte[] second = Arrays.copyOfRange(host.writeBack(NODE), PageTags.BYTES, 2 * PageTags.BYTES);
        assertThat(second).isNotEqualTo(first).isNotEqualTo(new byte[PageTags.BYTES]);
    }

    @Test
    void pageHiddenAsEmpty() {
        assertCaught(Violation.PAGE_MISMATCH, () -> host.openPage(0, EMPTY));
    }

    /** No bytes have the tag of an empty slot, and must not be taken for a page. */
    @Test
    void emptySlotOpened() {
        assertMalformed(() -> host.openPage(1, EMPTY));
    }

    @Test
    void cellCutFromAPage() {
        byte[] cut = PageBytes.pageOf(PageBytes.cellsOf(page).subList(0, 1));
        assertCaught(Violation.PAGE_MISMATCH, () -> reload(0, cut));
    }

    @Test
    void pageHiddenByStoringAnotherOverIt() {
        host.load("");
        assertCaught(Violation.SLOT_IN_USE, () -> host.storePage(0));
    }

    /** The cell would be both deferred and still in the page. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void pageShownAgainAfterItLostACell(int index) {
        host.loadPage(0, page);
        host.store(index);
        host.storePage(0);
        assertCaught(Violation.PAGE_MISMATCH, () -> host.openPage(0, page));
    }

    @Test
    void pageOfNoCells() {
        host.load("");
        assertMalformed(() -> {
            host.tell(Instruction.STORE_PAGE).i32(1).u8(0);
            host.storeAll();
        });
    }

    @Test
    void pageOfMoreCellsThanAreLoaded() {
        host.loadPage(0, page);
        host.storePage(0);
        host.load("");
        assertMalformed(() -> host.tell(Instruction.STORE_PAGE).i32(1).u8(2));
    }

    /** Were its next key taken to be the following entry's, the cell of a would deny that aa exists. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void deferredKeyDeniedFromThePageAroundIt(boolean edited) {
        answer(putAsync("aa", "between"), () -> applyInPage(0));
        host.loadPage(0, page);
        host.store(1);
        page = host.storePage(0);
        if (edited) {
            answer(putAsync("a", "000"), () -> applyInPage(0));
        }
        var unused = begin(get("aa"));
        assertCaught(Violation.CELL_DOES_NOT_PROVE, () -> applyInPage(0));
    }

    @Test
    void cellLoadedBetweenOthersKeepsItsPlace() {
        answer(putAsync("aa", "between"), () -> applyInPage(0));
        host.loadPage(0, page);
        var between = host.store(1);
        host.tell(Instruction.LOAD_CELL).u16(1).i64(between.stamp()).raw(between.cell());
        host.loaded.add(1, host.cells.remove("aa").cell());
        assertThat(host.storePage(0)).isEqualTo(page);
        assertThat(text(answer(get("b"), () -> applyInPage(2)))).isEqualTo("200");
    }

    /** Each page that is stored again takes room for its cells and for itself, beside the batch. */
    @Test
    void largePageStoredUntilMemoryRunsOut() {
        answer(putAsync("b", "x".repeat(Limits.VALUE_BYTES)), () -> applyInPage(1));
        assertMalformed(() -> {
            for (int i = 0; i <= VerifierPort.BATCH_BYTES / 3 / page.length; i++) {
                reload(0, page);
            }
        });
    }

    // The open page.

    @Test
    void largePageEditedUntilMemoryRunsOut() {
        answer(putAsync("b", "x".repeat(Limits.VALUE_BYTES)), () -> applyInPage(1));
        for (int i = 0; i <= VerifierPort.BATCH_BYTES / 2 / page.length; i++) {
            var unused = putAsync("a", "000");
        }
        serveFrame();
        assertMalformed(() -> {
            while (host.hasRequest()) {
                host.begin(line().client());
                applyInPage(0);
            }
        });
    }

    /** A count has 8 bits. Wrapped round, it would make a page that has lost all its cells. */
    @Test
    void insertIntoAFullPage() {
        for (int count = 2; count < Page.MAX_CELLS; count++) {
            int last = count - 1;
            answer(putAsync("c%03d".formatted(count), ""), () -> applyInPage(last));
        }
        var unused = begin(putAsync("aa", ""));
        host.openPage(0, page);
        assertMalformed(() -> host.tell(Instruction.APPLY_IN_PAGE).u8(0).u8(1));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void scanTakesSeveralCellsOfAPageInItsOwnDirection(boolean inReverse) {
        Range range = Range.all().from(bytes("a"));
        var scan = answer(inReverse ? client.reverseScanAsync(range, 10) : client.scanAsync(range, 10), () -> {
            host.openPage(0, page);
            host.applyInPage(page, inReverse ? 1 : 0, 2);
            host.finishRequest();
        });
        assertThat(scan.value().entries().stream().map(Entry::text))
                .containsExactlyElementsOf(inReverse ? List.of("200", "100") : List.of("100", "200"));
    }

    @Test
    void pageUnpackedTwice() {
        host.loadPage(0, page);
        host.storePage(0);
        assertOutOfTurn(() -> host.tell(Instruction.UNPACK_PAGE));
    }

    @Test
    void pageReadAfterItWasEdited() {
        byte[] old = page;
        var unused = begin(
                client.commitAsync(new Transaction().put(bytes("a"), bytes("0")).put(bytes("b"), bytes("0"))));
        applyInPage(0);
        assertMalformed(() -> host.applyInPage(old, 1));
    }

    /** The next batch could put any bytes where the page lay. */
    @Test
    void pageLeftOpenFromTheBatchBefore() {
        var unused = begin(get("b"));
        host.flush();
        host.openPage(0, page);
        host.flush();
        assertMalformed(() -> host.applyInPage(page, 1));
    }

    @Test
    void cellDeletedWhereItLies() {
        var unused = begin(client.deleteAsync(bytes("b")));
        assertMalformed(() -> applyInPage(1));
    }

    @Test
    void stepPastTheEndOfARequest() {
        var unused = begin(get("a"));
        host.openPage(0, page);
        assertOutOfTurn(() -> host.tell(Instruction.APPLY_IN_PAGE).u8(0).u8(2));
    }

    @Test
    void stepOnACellThatThePageLacks() {
        var unused = begin(get("b"));
        host.openPage(0, page);
        assertMalformed(() -> host.tell(Instruction.APPLY_IN_PAGE).u8(2).u8(1));
    }

    /** A start has 16 bits. Wrapped round, it would point into the first value, whose bytes a client chose. */
    @Test
    void editThatPushesACellTooFarIntoItsPage() {
        var unused = begin(putAsync("a", "x".repeat(1 << Short.SIZE)));
        host.openPage(0, page);
        assertMalformed(() -> host.tell(Instruction.APPLY_IN_PAGE).u8(0).u8(1));
    }

    /** Each step is taken before the tag has been computed, so it must stay within the page whatever that holds. */
    @Test
    void malformedPageUsedBeforeItsTagSettles() {
        for (int at = 0; at < page.length; at++) {
            createShard();
            storeAPage();
            byte[] malformed = page.clone();
            malformed[at] = (byte) 0xff;
            var write = begin(putAsync("b", "000"));
            host.openPage(0, malformed);
            assertCaught(
                    Violation.PAGE_MISMATCH,
                    () -> host.tell(Instruction.APPLY_IN_PAGE).u8(1).u8(1));
            assertViolation(write, Violation.PAGE_MISMATCH);
        }
    }

    // Answers.

    /** The reply's header is made before the page's tag is, and the client would accept it. */
    @ParameterizedTest(name = "{0} pages later, and then a bad instruction: {1}")
    @CsvSource({"0, false", "0, true", "300, false"})
    void answerFromABatchThatFails(int laterPages, boolean badInstruction) {
        var unused = begin(get("b"));
        byte[] genuine = page;
        page = flipped(page, page.length - 1);
        applyInPage(1);
        host.tell(Instruction.REPLY);
        for (int i = 0; i < laterPages; i++) {
            host.openPage(0, genuine);
        }
        if (badInstruction) {
            host.tell(0xff);
        }
        var output = new Reader(host.verifier.execute(host.batch.array(), host.batch.size()));
        assertThat(output.u8()).isEqualTo(Answer.ALARM);
        assertThat(new Alarm(output.sized()).violation()).isEqualTo(Violation.PAGE_MISMATCH.name());
        assertThat(output.hasMore()).isFalse();
    }

    private void applyInPage(int index) {
        host.openPage(0, page);
        page = host.applyInPage(page, index);
    }

    private void reload(int pageNumber, byte[] shown) {
        host.loadPage(pageNumber, shown);
        host.storePage(pageNumber);
    }
}
