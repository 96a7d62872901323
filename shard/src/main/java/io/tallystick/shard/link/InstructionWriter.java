package io.tallystick.shard.link;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.cell.Cell;
import io.tallystick.protocol.verifier.Instruction;
import io.tallystick.shard.link.VerifierLink.Handler;
import io.tallystick.shard.link.VerifierLink.Outcome;
import io.tallystick.shard.store.InstructionSink;
import io.tallystick.shard.store.Pages;
import java.util.List;

/**
 * The only class that encodes instructions for the verifier. {@link Instruction} gives the meaning and the answer of
 * each. It also predicts the stamps that the verifier will give.
 *
 * <p>A method that returns an {@link Outcome} sends the batch and waits. The others only add to the batch.
 */
public final class InstructionWriter implements InstructionSink {
    private final VerifierLink link;
    private final TableMirror table;

    private long lastStamp;

    public InstructionWriter(VerifierLink link, Pages pages, int cachedNodes) {
        this.link = link;
        this.table = new TableMirror(this, pages, cachedNodes);
    }

    public long lastStamp() {
        return lastStamp;
    }

    public TableMirror table() {
        return table;
    }

    // Starting.

    /** The verifier loads the sentinel, and {@code storeSentinel} must store it in the same batch. */
    public Outcome start(byte[] clusterFile, byte[] firstClusterFile, Runnable storeSentinel) {
        return link.call(Instruction.START, out -> {
            out.sized(clusterFile).sized(firstClusterFile);
            storeSentinel.run();
        });
    }

    public Outcome startFromCheckpoint(byte[] clusterFile, byte[] checkpointClusterFile, byte[] seal, byte[] root) {
        return link.call(Instruction.START_FROM_CHECKPOINT, out -> {
            out.sized(clusterFile).sized(checkpointClusterFile).sized(seal).raw(root);
        });
    }

    @Override
    public void adopt(byte[] bytes, int cell) {
        link.tell(Instruction.ADOPT_CELL).raw(bytes, cell, Cell.length(bytes, cell));
    }

    public void endCheckpoint() {
        link.tell(Instruction.END_CHECKPOINT);
    }

    public Outcome claim(int incarnation) {
        return link.call(Instruction.CLAIM, out -> out.i32(incarnation));
    }

    public Outcome promised(List<byte[]> promises) {
        return link.call(Instruction.PROMISED, out -> appendEndorsements(out, promises));
    }

    public void replay(byte[] record) {
        link.tell(Instruction.REPLAY).sized(record);
    }

    public Outcome resume() {
        return link.call(Instruction.RESUME, out -> {});
    }

    public Outcome genesis(byte[] signature) {
        return link.call(Instruction.GENESIS, out -> out.sized(signature));
    }

    // Cells and pages.

    @Override
    public void loadCell(int index, long stamp, byte[] bytes, int cell) {
        link.tell(Instruction.LOAD_CELL).u16(index).i64(stamp).raw(bytes, cell, Cell.length(bytes, cell));
    }

    @Override
    public long storeCell(int index) {
        link.tell(Instruction.STORE_CELL).u16(index);
        return ++lastStamp;
    }

    @Override
    public long restamp(long stamp, byte[] bytes, int cell) {
        link.tell(Instruction.RESTAMP).i64(stamp).raw(bytes, cell, Cell.length(bytes, cell));
        return ++lastStamp;
    }

    @Override
    public void loadPage(int pageNumber, byte[] bytes, int at, int length) {
        Buffer out = onPage(Instruction.LOAD_PAGE, table.take(pageNumber), pageNumber);
        out.i32(length).raw(bytes, at, length);
    }

    @Override
    public void storePage(int pageNumber, int count, Buffer page) {
        onPage(Instruction.STORE_PAGE, table.put(pageNumber, page), pageNumber).u16(count);
    }

    @Override
    public void returnPage(int pageNumber, int count) {
        onPage(Instruction.STORE_PAGE, table.putBack(pageNumber), pageNumber).u16(count);
    }

    private Buffer onPage(int instruction, int cacheIndex, int pageNumber) {
        return link.tell(instruction).u16(cacheIndex).u8(pageNumber & TableMirror.CHILD_MASK);
    }

    void loadNode(int cacheIndex, int parentCacheIndex, int child, byte[] hashes) {
        Buffer out = link.tell(Instruction.LOAD_NODE);
        out.u16(cacheIndex).u16(parentCacheIndex).u8(child).raw(hashes);
    }

    void evictNode(int cacheIndex) {
        link.tell(Instruction.EVICT_NODE).u16(cacheIndex);
    }

    @Override
    public void prefetch(int[] pageNumbers, int count) {
        Buffer out = link.tell(Instruction.PREFETCH);
        int countAt = out.reserve(1);
        int cached = 0;
        for (int i = 0; i < count; i++) {
            int cacheIndex = table.prefetch(pageNumbers[i]);
            if (cacheIndex != TableMirror.NOT_CACHED) {
                out.u16(cacheIndex).u8(pageNumbers[i] & TableMirror.CHILD_MASK);
                cached++;
            }
        }
        out.array()[countAt] = (byte) cached;
    }

    @Override
    public void want(int pageNumber) {
        table.want(pageNumber);
    }

    @Override
    public boolean isFull() {
        return link.isFull();
    }

    @Override
    public void unloaded(int madeBytes) {
        link.mayFlush(madeBytes);
    }

    // Channels and requests.

    public void open(int channel, byte[] hello, Handler answer) {
        link.ask(Instruction.OPEN, answer).u16(channel).sized(hello);
        link.mayFlush(0);
    }

    public void close(int channel) {
        link.tell(Instruction.CLOSE).u16(channel);
    }

    public void dismiss(int channel, Handler farewell) {
        link.ask(Instruction.DISMISS, farewell).u16(channel);
    }

    public void admit(int channel, byte[] frame, Handler verdict) {
        link.ask(Instruction.ADMIT, verdict).u16(channel).sized(frame);
        link.mayFlush(0);
    }

    public void serve(int channel) {
        link.tell(Instruction.SERVE).u16(channel);
    }

    public void next() {
        link.tell(Instruction.NEXT);
    }

    public void decline() {
        link.tell(Instruction.DECLINE);
    }

    @Override
    public void apply(int index) {
        link.tell(Instruction.APPLY).u16(index);
    }

    public void reply(Handler header) {
        link.ask(Instruction.REPLY, header);
    }

    public void commit(Handler seal) {
        link.ask(Instruction.COMMIT, seal);
    }

    public void notifyFinal(int channel, Handler notice) {
        link.ask(Instruction.NOTIFY, notice).u16(channel);
    }

    // Epochs and checkpoints.

    public void startEpoch() {
        link.tell(Instruction.START_EPOCH);
    }

    public void closeEpoch() {
        link.tell(Instruction.CLOSE_EPOCH);
    }

    public void beginRound(Handler request) {
        link.ask(Instruction.BEGIN_ROUND, request);
    }

    public void certify(List<byte[]> endorsements, Handler verdict) {
        appendEndorsements(link.ask(Instruction.CERTIFY, verdict), endorsements);
    }

    public void beginCheckpoint(Handler begun) {
        link.ask(Instruction.BEGIN_CHECKPOINT, begun);
    }

    public void sealCheckpoint(Handler seal) {
        link.ask(Instruction.SEAL_CHECKPOINT, seal);
    }

    /** Appends the operands of an instruction that carries the endorsers' answers. */
    public static void appendEndorsements(Buffer out, List<byte[]> endorsements) {
        out.u8(endorsements.size());
        endorsements.forEach(out::sized);
    }
}
