package io.tallystick.recovery.ratis;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.counter.CounterRequest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.proto.RaftProtos;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.statemachine.TransactionContext;

/**
 * A member of the counter's Ratis group. The log puts verifiers' requests in one order for every endorser, and brings one
 * that was away up to date. It also keeps the cluster's layout, as a numbered document. Freshness is not its job: it
 * lies on the hosts' disks, and can be rolled back with them.
 *
 * <pre>
 * entry    := 1:u8 | request:bytes*  or  2:u8 | version:i32 | layout
 * snapshot := version:i32 | layout:bytes | request:bytes*
 * </pre>
 */
public final class CounterMember extends Member {
    /** What the log feeds. Neither of the first two may block. */
    public interface Listener {
        /** Gives requests to this node's endorser. */
        void ordered(List<byte[]> requests);

        void published(byte[] layout);

        /** Gets {@link #snapshot} from another member. */
        CompletableFuture<byte[]> fetchSnapshot(int node);
    }

    private static final int REQUESTS = 1;
    private static final int LAYOUT = 2;
    private static final int ENTRIES_BETWEEN_SNAPSHOTS =
            Integer.getInteger("tallystick.counterSnapshotEntries", 20_000);

    private final CounterMachine machine = new CounterMachine();
    private final Listener listener;

    public CounterMember(RatisServer server, Listener listener) {
        super(server, COUNTER);
        this.listener = listener;
    }

    public static byte[] requestsEntry(List<byte[]> requests) {
        return new Buffer().u8(REQUESTS).allSized(requests).toArray();
    }

    /** It is published unless a layout of that version, or a later one, has been. */
    public static byte[] layoutEntry(int version, byte[] layout) {
        return new Buffer().u8(LAYOUT).i32(version).raw(layout).toArray();
    }

    /** For the leader. Completes, once the entry is committed, with whether it was taken. */
    public CompletableFuture<Boolean> propose(byte[] entry) {
        return submit(entry).thenApply(reply -> !reply.getMessage().getContent().isEmpty());
    }

    public byte[] snapshot() {
        return machine.snapshot().bytes();
    }

    @Override
    Machine machine() {
        return machine;
    }

    /** Only Ratis's one updating thread touches its state. */
    private final class CounterMachine extends Machine {
        private record Slot(int shard, int kind) {}

        /** The furthest request of each kind for each shard. Given these, an endorser has caught up. */
        private final Map<Slot, byte[]> furthest = new HashMap<>();

        private int layoutVersion;
        private byte[] layout = new byte[0];

        @Override
        public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
            RaftProtos.LogEntryProto entry = transaction.getLogEntry();
            boolean taken = apply(
                    new Reader(entry.getStateMachineLogEntry().getLogData().toByteArray()));
            notifyTermIndexUpdated(entry.getTerm(), entry.getIndex());
            if (entry.getIndex() - snapshot().point().index() > ENTRIES_BETWEEN_SNAPSHOTS && isOpen()) {
                requestSnapshot();
            }
            return CompletableFuture.completedFuture(taken ? Message.valueOf("taken") : Message.EMPTY);
        }

        /** An entry that makes no sense is passed over, since failing on it would stop every member for good. */
        private boolean apply(Reader entry) {
            try {
                return entry.u8() == LAYOUT ? publish(entry.i32(), entry.raw(entry.remaining())) : order(entry);
            } catch (MalformedException e) {
                return false;
            }
        }

        private boolean publish(int version, byte[] offered) {
            if (version > layoutVersion) {
                layoutVersion = version;
                layout = offered;
                listener.published(offered);
            }
            return Arrays.equals(layout, offered);
        }

        private boolean order(Reader in) {
            var requests = new ArrayList<byte[]>();
            while (in.hasMore()) {
                byte[] request = in.sized();
                CounterRequest fields = CounterRequest.unchecked(request);
                furthest.merge(
                        new Slot(fields.shard, fields.kind),
                        request,
                        (old, later) -> isPast(fields, CounterRequest.unchecked(old)) ? later : old);
                requests.add(request);
            }
            listener.ordered(requests);
            return true;
        }

        private static boolean isPast(CounterRequest request, CounterRequest other) {
            return request.era != other.era
                    ? request.era > other.era
                    : request.logHead.position().compareTo(other.logHead.position()) > 0;
        }

        @Override
        public long takeSnapshot() throws IOException {
            Buffer out = new Buffer().i32(layoutVersion).sized(layout);
            // A position goes before the promise that would refuse it.
            furthest.values().stream()
                    .sorted(Comparator.comparingLong(request -> CounterRequest.unchecked(request).era))
                    .forEach(out::sized);
            save(new Snapshot(applied(), out.toArray()));
            return applied().index();
        }

        @Override
        void restore(byte[] contents) {
            var in = new Reader(contents);
            publish(in.i32(), in.sized());
            order(in);
        }

        @Override
        CompletableFuture<TermIndex> fetchSnapshot(long index) {
            return listener.fetchSnapshot(leader().orElseThrow()).thenApplyAsync(bytes -> {
                try {
                    save(Snapshot.parse(bytes));
                    return snapshot().getTermIndex();
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
        }
    }
}
