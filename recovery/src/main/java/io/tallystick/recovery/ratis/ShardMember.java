package io.tallystick.recovery.ratis;

import static java.util.Objects.requireNonNull;

import io.tallystick.recovery.file.DataDisk;
import io.tallystick.recovery.replica.ReplicatedLog;
import java.io.IOException;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.ratis.proto.RaftProtos;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftGroupMemberId;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.statemachine.TransactionContext;
import org.jspecify.annotations.Nullable;

/**
 * A shard's {@link ReplicatedLog} on Ratis. The state machine holds nothing: the replica reads committed entries from Ratis's
 * log at its own pace, and a snapshot only says how far the replica's checkpoint reaches.
 */
public final class ShardMember extends Member implements ReplicatedLog {
    /** Nobody waits for a follower, which also polls by itself, so it replays small entries in groups. */
    private static final int ENTRIES_FOR_A_WAKE = 32;

    private static final int SMALL_ENTRY_BYTES = 4 << 10;

    private record Need(long index, CompletableFuture<TermIndex> installed) {}

    private final ShardMachine machine = new ShardMachine();
    private final Retention retention;
    private final Runnable wake;
    private final Supplier<OptionalInt> successor;
    private final AtomicLong releasable = new AtomicLong(-1);

    private volatile @Nullable Need need;

    /**
     * @param wake is called when there is much to read, or the leader has changed
     * @param successor names a member that is fit to lead, if there is one
     */
    public ShardMember(RatisServer server, int shard, DataDisk disk, Runnable wake, Supplier<OptionalInt> successor) {
        super(server, shard);
        this.retention = new Retention(shard, disk);
        this.wake = wake;
        this.successor = successor;
    }

    @Override
    Machine machine() {
        return machine;
    }

    @Override
    public Point base() {
        return machine.snapshot().point();
    }

    @Override
    public long committed() {
        return applied().index();
    }

    @Override
    public long end() {
        return Math.max(committed(), division().getRaftLog().getFlushIndex());
    }

    @Override
    public byte[] entry(long index) throws IOException {
        RaftProtos.LogEntryProto entry = division().getRaftLog().get(index);
        if (entry == null) {
            throw new IOException("entry " + index + " is not in the Raft log");
        }
        return entry.getStateMachineLogEntry().getLogData().toByteArray();
    }

    @Override
    public CompletableFuture<Long> append(byte[] entry) {
        return submitInOrder(entry).thenApply(RaftClientReply::getLogIndex);
    }

    @Override
    public void release(long index) {
        releasable.accumulateAndGet(index, Math::max);
        requestSnapshot();
    }

    @Override
    public OptionalLong neededBase() {
        Need current = need;
        return current == null ? OptionalLong.empty() : OptionalLong.of(current.index);
    }

    @Override
    public void rebase(Point point) throws IOException {
        machine.save(new Machine.Snapshot(point, new byte[0]));
        Need met = requireNonNull(need);
        need = null;
        met.installed.complete(machine.snapshot().getTermIndex());
    }

    @Override
    public void abdicate() {
        if (leadingTerm() != 0 && members().size() > 1) {
            var unused = transfer(successor.get());
        }
    }

    private final class ShardMachine extends Machine {
        @Override
        void restore(byte[] contents) {
            retention.startAt(base().index());
        }

        @Override
        public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
            RaftProtos.LogEntryProto entry = transaction.getLogEntry();
            notifyTermIndexUpdated(entry.getTerm(), entry.getIndex());
            if (entry.getIndex() % ENTRIES_FOR_A_WAKE == 0 || entry.getSerializedSize() > SMALL_ENTRY_BYTES) {
                wake.run();
            }
            return CompletableFuture.completedFuture(Message.EMPTY);
        }

        @Override
        public long takeSnapshot() throws IOException {
            TermIndex covered =
                    releasable.get() > base().index() ? division().getRaftLog().getTermIndex(releasable.get()) : null;
            if (covered != null) {
                save(new Snapshot(new Point(covered.getTerm(), covered.getIndex()), new byte[0]));
            }
            return retention.purgeable(division(), Math.min(base().index(), committed()), files().logBytes());
        }

        @Override
        CompletableFuture<TermIndex> fetchSnapshot(long index) {
            var wanted = new Need(index, new CompletableFuture<>());
            need = wanted;
            wake.run();
            return wanted.installed;
        }

        @Override
        public void notifyLeaderChanged(RaftGroupMemberId member, RaftPeerId leader) {
            wake.run();
        }

        @Override
        public void notifyLeaderReady() {
            wake.run();
        }
    }
}
