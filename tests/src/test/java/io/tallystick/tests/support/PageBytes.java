package io.tallystick.tests.support;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cell.Cell;
import io.tallystick.protocol.cell.Page;
import io.tallystick.protocol.cell.Workspace;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Turns whole cells into pages, and back. */
public final class PageBytes {
    private PageBytes() {}

    public static byte[] pageOf(List<byte[]> wholeCells) {
        var cells = new Workspace();
        Buffer memory = cells.memory();
        wholeCells.forEach(memory::raw);
        cells.addAll(new Reader().wrap(memory.array(), 0, memory.size()));
        int at = cells.pack(cells.size());
        return Arrays.copyOfRange(memory.array(), at, memory.size());
    }

    public static List<byte[]> cellsOf(byte[] page) {
        var cells = new Workspace();
        cells.unpack(new Page().wrap(page, 0, page.length));
        return split(cells.memory().toArray());
    }

    /** The cells that lie end to end in these bytes. */
    public static List<byte[]> split(byte[] run) {
        var found = new ArrayList<byte[]>();
        for (var in = new Reader(run); in.hasMore(); ) {
            found.add(Arrays.copyOfRange(run, Cell.skip(in), in.position()));
        }
        return found;
    }
}
