package io.tallystick.enclave.verifier;

import static io.tallystick.protocol.IntegrityException.check;

import io.tallystick.protocol.Violation;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cell.Cell;
import io.tallystick.protocol.cell.Workspace;
import io.tallystick.protocol.crypto.Sha256;
import io.tallystick.protocol.request.Interpreter;
import io.tallystick.protocol.verifier.Instruction;
import io.tallystick.protocol.verifier.VerifierPort;
import java.security.SecureRandom;

/**
 * Moves cells between the places where one can be: in a page, deferred under a stamp, or loaded here. A cell is
 * in exactly one of them, so there is never a second, stale copy for the host to show.
 */
final class Storage {
    private final Workspace loaded = new Workspace();
    private final Buffer memory = loaded.memory();
    private final PageTable table = new PageTable();
    private final EpochSums sums;
    private final Sha256 hash = new Sha256();
    private final Reader page = new Reader();

    // The page loaded last in this batch. If it is stored as it came, its hash is already known.
    private int pageStart;
    private int pageEnd;
    private final byte[] pageHash = new byte[Sha256.BYTES];

    /** Of the cells that cross into a checkpoint, or are adopted from one. */
    private final Sha256 cellsDigest = new Sha256();
    /** A cell stamped this or earlier has not been loaded since a checkpoint began. */
    private long lastCrossingStamp;

    Storage(SecureRandom random) {
        sums = new EpochSums(memory, random);
    }

    PageTable table() {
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
        pageEnd = -1;
        return memory.clear().raw(batch, 0, length).array();
    }

    void endBatch() {
        // Stops a cell from vanishing, and from outliving the bytes that it points into.
        check(isUnloaded(), Violation.CELL_NOT_STORED);
        sums.settle();
        memory.clear();
        page.clear();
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

    void loadPage(int cacheIndex, int child, Reader in) {
        int length = in.i32();
        pageStart = in.skip(length);
        pageEnd = pageStart + length;
        hash.add(in.array(), pageStart, length).finish(pageHash, 0);
        table.take(cacheIndex, child, pageHash);
        loaded.addPage(page.wrap(in.array(), pageStart, length));
    }

    void storePage(int cacheIndex, int child, int count) {
        byte[] bytes = memory.array();
        int runStart = loaded.get(0);
        int runEnd = runStart;
        boolean oneRun = true;
        for (int i = 0; i < count; i++) {
            int cell = loaded.get(i);
            if (cell != runEnd) {
                hash.add(bytes, runStart, runEnd - runStart);
                runStart = cell;
                oneRun = false;
            }
            runEnd = cell + Cell.length(bytes, cell);
        }
        boolean unchanged = oneRun && runStart == pageStart && runEnd == pageEnd;
        table.put(
                cacheIndex,
                child,
                unchanged
                        ? pageHash
                        : hash.add(bytes, runStart, runEnd - runStart).finish());
        loaded.remove(0, count);
    }

    void apply(Interpreter request, int index) {
        int made = memory.size();
        loaded.update(index, request.step(memory.array(), loaded.get(index), memory), made);
        // Stops a small batch from making so many large cells that memory runs out.
        check(memory.size() <= VerifierPort.BATCH_BYTES, Violation.MALFORMED_BATCH);
    }
}
