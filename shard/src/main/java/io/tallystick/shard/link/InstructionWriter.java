package io.tallystick.shard.link;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.cell.Cell;
import io.tallystick.protocol.verifier.Instruction;
import io.tallystick.shard.store.InstructionSink;
import io.tallystick.shard.store.Pages;

/** Turns the store's moves into instructions for the verifier, and predicts the stamps that the verifier will give. */
public final class InstructionWriter implements InstructionSink {
    private final VerifierLink link;
    private final TableMirror table;

    private long clock;

    public InstructionWriter(VerifierLink link, Pages pages, int cachedNodes) {
        this.link = link;
        this.table = new TableMirror(link, pages, cachedNodes);
    }

    public long lastStamp() {
        return clock;
    }

    @Override
    public void loadCell(int index, long stamp, byte[] bytes, int cell) {
        link.tell(Instruction.LOAD_CELL).u16(index).i64(stamp).raw(bytes, cell, Cell.length(bytes, cell));
    }

    @Override
    public void want(int slot) {
        table.want(slot);
    }

    /** Takes on a page table whose other nodes are with the pages. */
    public void restoreRoot(byte[] root) {
        table.restoreRoot(root);
    }

    /** Puts the whole page table, as it is now, with the pages, and returns its root. No cell may be loaded. */
    public byte[] settleTable() {
        return table.settle();
    }

    /** Takes on the page table of a checkpoint. */
    public void restore(PageHashes hashes) {
        table.restore(hashes);
    }

    @Override
    public void adopt(byte[] bytes, int cell) {
        link.tell(Instruction.ADOPT_CELL).raw(bytes, cell, Cell.length(bytes, cell));
    }

    @Override
    public long storeCell(int index) {
        link.tell(Instruction.STORE_CELL).u16(index);
        return ++clock;
    }

    @Override
    public long restamp(long stamp, byte[] bytes, int cell) {
        link.tell(Instruction.RESTAMP).i64(stamp).raw(bytes, cell, Cell.length(bytes, cell));
        return ++clock;
    }

    @Override
    public void loadPage(int slot, byte[] bytes, int at, int length) {
        table.take(slot).i32(length).raw(bytes, at, length);
    }

    @Override
    public void prefetch(int[] slots, int count) {
        table.prefetch(slots, count);
    }

    @Override
    public void storePage(int slot, int count, Buffer page) {
        table.put(slot, page).u16(count);
    }

    @Override
    public void returnPage(int slot, int count) {
        table.putBack(slot).u16(count);
    }

    @Override
    public void apply(int index) {
        link.tell(Instruction.APPLY).u16(index);
    }

    @Override
    public boolean isFull() {
        return link.isFull();
    }

    @Override
    public void unloaded(int madeBytes) {
        link.mayFlush(madeBytes);
    }
}
