package io.tallystick.recovery.ratis;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.recovery.replica.ReplicatedLog;
import io.tallystick.shard.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftConfigurationProto;
import org.apache.ratis.proto.RaftProtos.RoleInfoProto;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.storage.FileInfo;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.util.LifeCycle;
import org.jspecify.annotations.Nullable;

/**
 * What the state machines of shards and of the counter share: one snapshot, in a file of their own.
 *
 * <pre>
 * "TALLYRFT" | format:i32 | term:i64 | index:i64 | contents
 * </pre>
 */
abstract class Machine extends BaseStateMachine {
    record Snapshot(ReplicatedLog.Point point, byte[] contents) implements SnapshotInfo {
        private static final byte[] HEADER =
                new Buffer().raw("TALLYRFT".getBytes(US_ASCII)).i32(1).toArray();

        static Snapshot parse(byte[] bytes) {
            var in = new Reader(bytes);
            if (!Arrays.equals(in.raw(HEADER.length), HEADER)) {
                throw new MalformedException("the snapshot is damaged, or from a later release");
            }
            return new Snapshot(ReplicatedLog.Point.read(in), in.raw(in.remaining()));
        }

        byte[] bytes() {
            return point.write(new Buffer().raw(HEADER)).raw(contents).toArray();
        }

        @Override
        public TermIndex getTermIndex() {
            return TermIndex.valueOf(point.term(), point.index());
        }

        @Override
        public List<FileInfo> getFiles() {
            return List.of();
        }
    }

    private volatile Snapshot snapshot = new Snapshot(ReplicatedLog.Point.START, new byte[0]);
    private volatile @Nullable RaftStorage storage;
    private volatile Optional<LogEntryProto> lastConfiguration = Optional.empty();
    private volatile boolean logFailed;

    /** Takes on the contents of a snapshot. */
    abstract void restore(byte[] contents) throws IOException;

    /** The leader has purged its log through {@code index}. Completes once another member's snapshot is saved here. */
    abstract CompletableFuture<TermIndex> fetchSnapshot(long index);

    final Snapshot snapshot() {
        return snapshot;
    }

    /** Makes it durable, unless there is a later one. */
    final synchronized void save(Snapshot newer) throws IOException {
        if (newer.point.index() > snapshot.point.index()) {
            files().keepMembers(lastConfiguration);
            DurableFiles.replace(files().snapshot(), newer.bytes(), false);
            snapshot = newer;
        }
    }

    final RaftFiles files() {
        return new RaftFiles(requireNonNull(storage).getStorageDir().getRoot().toPath());
    }

    final boolean hasLogFailed() {
        return logFailed;
    }

    /** For a member that could not be opened. Ratis would keep its files locked against the next attempt. */
    final void releaseFiles() throws IOException {
        if (storage != null) {
            storage.close();
        }
    }

    /** Ratis then fails every write to that log, but leaves the member running. */
    @Override
    public final void notifyLogFailed(Throwable cause, @Nullable LogEntryProto entry) {
        logFailed = true;
    }

    @Override
    public final void notifyConfigurationChanged(long term, long index, RaftConfigurationProto members) {
        lastConfiguration = Optional.of(LogEntryProto.newBuilder()
                .setTerm(term)
                .setIndex(index)
                .setConfigurationEntry(members)
                .build());
    }

    /** Ratis also asks this of every new member, even if the leader's log is whole. A null means no snapshot is needed. */
    @Override
    @SuppressWarnings("NullAway")
    public final CompletableFuture<TermIndex> notifyInstallSnapshotFromLeader(RoleInfoProto leader, TermIndex first) {
        return first.getIndex() <= 0 ? CompletableFuture.completedFuture(null) : fetchSnapshot(first.getIndex() - 1);
    }

    @Override
    public final void initialize(RaftServer server, RaftGroupId group, RaftStorage storage) throws IOException {
        super.initialize(server, group, storage);
        this.storage = storage;
        Path path = files().snapshot();
        if (Files.exists(path)) {
            snapshot = Snapshot.parse(Files.readAllBytes(path));
        }
        reinitialize();
    }

    @Override
    public final void reinitialize() throws IOException {
        Snapshot latest = snapshot;
        if (latest.point.index() >= 0) {
            restore(latest.contents);
            setLastAppliedTermIndex(latest.getTermIndex());
        }
        getLifeCycle().compareAndTransition(LifeCycle.State.PAUSED, LifeCycle.State.STARTING);
        getLifeCycle().compareAndTransition(LifeCycle.State.NEW, LifeCycle.State.STARTING);
        getLifeCycle().compareAndTransition(LifeCycle.State.STARTING, LifeCycle.State.RUNNING);
    }

    @Override
    public final void pause() {
        getLifeCycle().compareAndTransition(LifeCycle.State.RUNNING, LifeCycle.State.PAUSING);
        getLifeCycle().compareAndTransition(LifeCycle.State.PAUSING, LifeCycle.State.PAUSED);
    }

    @Override
    public final @Nullable SnapshotInfo getLatestSnapshot() {
        Snapshot latest = snapshot;
        return latest.point.index() < 0 ? null : latest;
    }
}
