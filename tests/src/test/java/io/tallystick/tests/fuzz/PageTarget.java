package io.tallystick.tests.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.cell.Page;
import io.tallystick.protocol.cell.Space;
import io.tallystick.tests.support.PageBytes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/**
 * Any bytes as a page, which the verifier uses before it has checked them. They give cells or a typed error, whatever
 * lies around them. Cells that they give survive being packed, and an edit in place agrees with packing the edited cells.
 */
final class PageTarget implements Target {
    private static final int MARGIN_BYTES = 64;

    @Override
    public List<byte[]> seeds() throws IOException {
        return List.copyOf(new SmallStore().shard.pages.pages.values());
    }

    @Override
    public void accept(byte[] input) {
        List<String> amongZeros = use(input, (byte) 0);
        assertThat(use(input, (byte) 0x81))
                .as("nothing outside the page is read")
                .isEqualTo(amongZeros);
        var cells = new ArrayList<byte[]>();
        byte[] packed;
        try {
            cells.addAll(PageBytes.cellsOf(input));
            packed = PageBytes.pageOf(cells);
        } catch (MalformedException refused) {
            return;
        }
        assertThat(PageBytes.cellsOf(packed)).containsExactlyElementsOf(cells);
        int index = input.length % cells.size();
        byte[] twice = new Buffer().raw(cells.get(index)).raw(cells.get(index)).toArray();
        cells.add(index, cells.get(index));
        Page view = new Page().wrap(packed, 0, packed.length);
        assertThat(outcome(() -> edited(view, index, twice))).isEqualTo(outcome(() -> PageBytes.pageOf(cells)));
    }

    /** What each use of the page gives, while it lies among bytes of this value. */
    private static List<String> use(byte[] page, byte around) {
        byte[] memory = new byte[page.length + 2 * MARGIN_BYTES];
        Arrays.fill(memory, around);
        System.arraycopy(page, 0, memory, MARGIN_BYTES, page.length);
        var view = new Page();
        var outcomes = new ArrayList<String>();
        outcomes.add(outcome(() -> view.wrap(memory, MARGIN_BYTES, page.length).firstKey()));
        outcomes.add(outcome(() -> new byte[] {(byte) view.floor(Space.CLIENTS, new byte[] {'k', '3'}, 0, 2)}));
        for (int index : new int[] {-1, 0, view.count() / 2, view.count() - 1, view.count()}) {
            outcomes.add(outcome(() -> {
                var cell = new Buffer();
                view.appendCell(index, cell);
                return edited(view, index, cell.toArray());
            }));
        }
        return outcomes;
    }

    private static byte[] edited(Page view, int index, byte[] made) {
        var out = new Buffer();
        view.appendEdited(index, new Buffer().raw(made), out);
        return out.toArray();
    }

    private static String outcome(Supplier<byte[]> use) {
        try {
            return Bytes.hex(use.get());
        } catch (MalformedException refused) {
            return "refused";
        }
    }
}
