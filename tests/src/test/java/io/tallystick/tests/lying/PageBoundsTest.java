package io.tallystick.tests.lying;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.protocol.Limits;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.cell.Cell;
import io.tallystick.protocol.cell.Page;
import io.tallystick.tests.support.PageBytes;
import io.tallystick.tests.support.TestCluster;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * The verifier reads a page before it has checked the tag. A false page then ends in the same alarm whatever was read
 * from it, so the bounds of those reads are tested on the page itself.
 */
class PageBoundsTest {
    private final List<byte[]> cells = List.of(cell(1, "a", "b"), cell(0, "b", "c"), cell(0, "d", ""));
    private final byte[] bytes = PageBytes.pageOf(cells);

    @Test
    void flagsAndNextKeysComeBackAsTheyWere() {
        assertThat(PageBytes.cellsOf(bytes)).containsExactlyElementsOf(cells);
    }

    @Test
    void cellBeforeTheFirst() {
        assertRefused(new Page().wrap(bytes, 0, bytes.length), -1, "has no cell -1");
    }

    @Test
    void cellAfterTheLast() {
        assertRefused(new Page().wrap(bytes, 0, bytes.length), 3, "has no cell 3");
    }

    @Test
    void cellThatEndsInTheBytesAfterItsPage() {
        int withoutTheLastCell = PageBytes.pageOf(cells.subList(0, 2)).length + Short.BYTES;
        assertRefused(new Page().wrap(bytes, 0, withoutTheLastCell - 1), 1, "outside its page");
    }

    @Test
    void keyLongerThanAnyThatWasStored() {
        int length = Limits.CELL_KEY_BYTES + 1;
        int hasNextKey = 2;
        Buffer page = new Buffer().u8(1).u16(0).varint(length * 4L + hasNextKey);
        page.raw(new byte[length]).varint(0).varint(0).varint(0).varint(0);
        assertRefused(new Page().wrap(page.array(), 0, page.size()), 0, "larger than any");
    }

    private static void assertRefused(Page page, int index, String why) {
        assertThatThrownBy(() -> page.appendCell(index, new Buffer()))
                .isInstanceOf(MalformedException.class)
                .hasMessageContaining(why);
    }

    private static byte[] cell(int flags, String key, String next) {
        return Cell.appendHeader(new Buffer(), flags, key.length(), next.length(), 1)
                .i64(1L << Integer.SIZE | 2)
                .i64(3)
                .raw(TestCluster.bytes(key + next + "v"))
                .toArray();
    }
}
