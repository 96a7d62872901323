package io.tallystick.enclave.verifier;

import static io.tallystick.protocol.IntegrityException.check;

import io.tallystick.protocol.IntegrityException;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cell.Cell;
import io.tallystick.protocol.cell.Effect;
import io.tallystick.protocol.cell.Page;
import io.tallystick.protocol.cell.Workspace;
import io.tallystick.protocol.crypto.PageTags;
import io.tallystick.protocol.crypto.Sha256;
import io.tallystick.protocol.request.Interpreter;
import io.tallystick.protocol.verifier.Instruction;
import io.tallystick.protocol.verifier.VerifierPort;
import java.security.SecureRandom;
import org.jspecify.annotations.Nullable;

/**
 * Moves cells between the places where one can be: in a page, deferred under a stamp, or loaded here. A cell is
 * in exactly one of them, so there is never a second, stale copy for the host to show.
 */
final class Storage {
    private final Workspace loaded = new Workspace();
    private final Buffer memory = loaded.memory();
    private final EpochSums sums;
    private @Nullable PageTable table;

    /** The open page is always the one that the table has under its number. A closed view has no cells. */
    private final Page open = new Page();

    private int openNumber;

    // A cell of the open page, whole, and the cells that a step makes of it.
    private final Buffer shown = new Buffer();
    private final Buffer made = new Buffer();

    /** Of the cells that cross into a checkpoint, or are adopted from one. */
    private final Sha256 cellsDigest = new Sha256();
    /** A cell stamped this or earlier has not been loaded since a checkpoint began. */
    private long lastCrossingStamp;

    Storage(SecureRandom random) {
        sums = new EpochSums(memory, random);
    }

    void beginTable(PageTags tags, byte[] rootTag) {
        table = new PageTable(memory, tags, rootTag);
    }

    PageTable table() {
        if (table == null) {
            throw new IntegrityException(Violation.OUT_OF_TURN);
        }
        return table;
    }

    EpochSums sums() {
        return sums;
    }

    boolean isUnloaded() {
        return loaded.size() == 0;
    }

    /** Returns a private copy of the batch. Cells are named by their offsets in it. */
    byte[] beginBatch(byte[] batch, int length) {
        return memory.clear().raw(batch, 0, length).array();
    }

    void endBatch() {
        // Stops a cell from vanishing, and from outliving the bytes that it points into.
        check(isUnloaded(), Violation.CELL_NOT_STORED);
        sums.settle();
        // Stops an answer that rests on a false page from leaving.
        settleTags();
        // Stops a page from outliving its bytes, in whose place the next batch could put any.
        open.clear();
        memory.clear();
        shown.clear();
        made.clear();
    }

    void settleTags() {
        if (table != null) {
            table.settle();
        }
    }

    /** Stops a small batch from making so many large cells, pages or nodes that memory runs out. */
    void checkMemory() {
        check(memory.size() <= VerifierPort.BATCH_BYTES, Violation.MALFORMED_BATCH);
    }

    void loadSentinel() {
        loaded.insert(0, Cell.appendSentinel(memory));
    }

    void loadCell(int index, long stamp, int cell) {
        read(cell, stamp);
        loaded.insert(index, cell);
    }

    private void read(int cell, long stamp) {
        sums.read(cell, stamp);
        if (stamp <= lastCrossingStamp) {
            digest(cell);
        }
    }

    void adopt(int cell) {
        digest(cell);
        loaded.insert(0, cell);
    }

    /** Starts a digest of the cells that are deferred now. Once their epoch has closed, each is in it exactly once. */
    void beginCrossing() {
        cellsDigest.finish();
        lastCrossingStamp = sums.lastStamp();
    }

    byte[] takeCellsDigest() {
        return cellsDigest.finish();
    }

    private void digest(int cell) {
        cellsDigest.add(memory.array(), cell, Cell.length(memory.array(), cell));
    }

    void storeCell(int index) {
        sums.write(loaded.get(index));
        loaded.remove(index, 1);
    }

    /** Restamps a cell, and those of the same instructions that follow. A sweep is millions of them in a row. */
    void restampRun(Reader in) {
        do {
            long stamp = in.i64();
            int cell = Cell.skip(in);
            read(cell, stamp);
            sums.write(cell);
        } while (in.skipIf(Instruction.RESTAMP));
    }

    void openPage(int pageNumber, Reader in) {
        int length = in.i32();
        int at = in.skip(length);
        table().checkPage(pageNumber, at, length);
        open.wrap(in.array(), at, length);
        openNumber = pageNumber;
    }

    void unpackPage() {
        // Stops the slot of a page that has been closed from being emptied, with no cell taken out of it.
        check(open.count() > 0, Violation.OUT_OF_TURN);
        loaded.unpack(open);
        replaceOpenPage(memory.size());
    }

    /** Gives the open page's slot the bytes from this offset to the end of memory. */
    private void replaceOpenPage(int at) {
        table().replacePage(openNumber, at, memory.size() - at);
        // Stops the cells of the old page from being used again.
        open.clear();
    }

    void storePage(int pageNumber, int count) {
        int at = loaded.pack(count);
        table().addPage(pageNumber, at, memory.size() - at);
    }

    /** Makes a page of whole cells, which lie end to end in the batch. No other cell may be loaded. */
    void convertPage(int pageNumber, Reader cells) {
        loaded.addAll(cells);
        storePage(pageNumber, loaded.size());
    }

    void apply(Interpreter request, int index) {
        int at = memory.size();
        loaded.update(index, request.step(memory.array(), loaded.get(index), memory), at);
        checkMemory();
    }

    void applyInPage(Interpreter request, int index) {
        int cell = open.appendCell(index, shown.clear());
        Effect effect = request.step(shown.array(), cell, made.clear());
        if (effect != Effect.KEPT) {
            // Stops a deleted cell from staying in its page, or the last step's cell from taking its place.
            check(effect != Effect.REMOVED, Violation.MALFORMED_BATCH);
            int at = memory.size();
            open.appendEdited(index, made, memory);
            replaceOpenPage(at);
            checkMemory();
        }
    }
}
