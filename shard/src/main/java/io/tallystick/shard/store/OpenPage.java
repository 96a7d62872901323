package io.tallystick.shard.store;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.cell.Page;

/** The host's copy of the page that the verifier has open. */
final class OpenPage {
    private final InstructionSink instructions;
    private final Pages pages;
    private final Buffer bytes = new Buffer();
    private final Page view = new Page();
    private int number = Leaves.NONE;

    OpenPage(InstructionSink instructions, Pages pages) {
        this.instructions = instructions;
        this.pages = pages;
    }

    /** Reads a page, and has the verifier check it. The verifier is shown it first, in case it is no page at all. */
    void open(int pageNumber) {
        pages.read(pageNumber, bytes.clear());
        instructions.openPage(pageNumber, bytes);
        view.wrap(bytes.array(), 0, bytes.size());
        number = pageNumber;
    }

    /** Notes that the page is changing. The verifier closes it by itself, and the old bytes can still be read here. */
    void close() {
        number = Leaves.NONE;
    }

    /** Closes the page and lets go of its bytes, so that no idle shard holds on to a large value. */
    void release() {
        close();
        view.clear();
        bytes.clear();
    }

    boolean isOpen() {
        return number != Leaves.NONE;
    }

    /** {@link Leaves#NONE} if no page is open. */
    int number() {
        return number;
    }

    Page view() {
        return view;
    }

    Buffer bytes() {
        return bytes;
    }
}
