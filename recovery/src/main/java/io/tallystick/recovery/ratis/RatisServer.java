package io.tallystick.recovery.ratis;

import static java.util.Objects.requireNonNull;

import io.tallystick.protocol.cluster.Address;
import io.tallystick.recovery.replica.Entries;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.grpc.GrpcTlsConfig;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.GroupManagementRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.statemachine.StateMachine;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A node's one Ratis server, which has a member in each of the node's groups. */
public final class RatisServer implements Closeable {
    static final int MESSAGE_BYTES = 64 << 20;

    /** A failover takes this long at least, and twice as long at most. Less would mistake a busy leader for a dead one. */
    private static final int ELECTION_MILLISECONDS = 1000;

    /** A normal stop takes up to 7 s, most of it while gRPC waits for streams that a restarted node has left open. */
    private static final int CLOSE_SECONDS = 15;

    private static final Logger LOG = LoggerFactory.getLogger(RatisServer.class);
    private static final int LARGEST_ENTRY_BYTES = Entries.MAX_BYTES + 4096;
    private static final int SEGMENT_BYTES = 8 << 20;

    final RaftServer server;

    private final Path directory;
    private final GroupNames names;
    private final Executor streams;
    private final OpeningGate gate = new OpeningGate();
    private final Map<RaftGroupId, Member> members = new ConcurrentHashMap<>();

    /**
     * Listens at once, with no groups.
     *
     * @param maxSegmentBytes a log is purged by whole segments, and each group keeps up to three on the heap
     * @param streams runs each of {@code handler}'s streams
     */
    public RatisServer(
            int node,
            InetSocketAddress bind,
            Path directory,
            GroupNames names,
            Optional<Credentials> tls,
            long maxSegmentBytes,
            Rpc.Handler handler,
            Executor streams)
            throws IOException {
        this.directory = directory;
        this.names = names;
        this.streams = streams;
        RaftProperties properties = properties(bind, Math.min(SEGMENT_BYTES, maxSegmentBytes));
        var parameters = new Parameters();
        tls.ifPresent(own -> GrpcConfigKeys.TLS.setConf(
                parameters, new GrpcTlsConfig(own.key(), own.certificate(), own.authority(), true)));
        GrpcConfigKeys.Server.setServicesCustomizer(
                parameters,
                (builder, types) -> builder.addService(Rpc.service(handler, streams))
                        .intercept(gate)
                        .callExecutor(Rpc::executorOf)
                        .permitKeepAliveTime(Rpc.KEEP_ALIVE_SECONDS / 2, TimeUnit.SECONDS)
                        .keepAliveTime(Rpc.KEEP_ALIVE_SECONDS, TimeUnit.SECONDS));
        // Ratis opens every group that it finds while it is built, and one damaged group would stop them all. So it is
        // shown the directory only afterwards, and each group is opened by itself.
        RaftServerConfigKeys.setStorageDir(
                properties, List.of(directory.resolve("none").toFile()));
        server = RaftServer.newBuilder()
                .setServerId(Member.peerId(node))
                .setStateMachineRegistry(this::machineOf)
                .setProperties(properties)
                .setParameters(parameters)
                .build();
        RaftServerConfigKeys.setStorageDir(server.getProperties(), List.of(directory.toFile()));
        server.start();
    }

    private StateMachine machineOf(RaftGroupId group) {
        return requireNonNull(members.get(group), "this node is not in that group")
                .machine();
    }

    private static RaftProperties properties(InetSocketAddress bind, long segmentBytes) {
        var properties = new RaftProperties();
        GrpcConfigKeys.Server.setHost(properties, bind.getAddress().getHostAddress());
        GrpcConfigKeys.Server.setPort(properties, bind.getPort());
        GrpcConfigKeys.Server.setAsyncRequestThreadPoolCached(properties, true);
        // A large entry on a slow link must not hold up the heartbeats, nor many of them take much memory.
        GrpcConfigKeys.Server.setHeartbeatChannel(properties, true);
        GrpcConfigKeys.Server.setLeaderOutstandingAppendsMax(properties, 2);
        // A newcomer that votes while it is far behind may stand for election before its log says that it belongs.
        RaftServerConfigKeys.setStagingCatchupGap(properties, 100);
        GrpcConfigKeys.setMessageSizeMax(properties, SizeInBytes.valueOf(MESSAGE_BYTES));

        RaftServerConfigKeys.Rpc.setTimeoutMin(properties, milliseconds(ELECTION_MILLISECONDS));
        RaftServerConfigKeys.Rpc.setTimeoutMax(properties, milliseconds(2 * ELECTION_MILLISECONDS));
        RaftServerConfigKeys.LeaderElection.setLeaderStepDownWaitTime(
                properties, milliseconds(2 * ELECTION_MILLISECONDS));
        // By default Ratis shuts down after a pause of a minute, and waits five seconds to try a member again.
        RaftServerConfigKeys.setCloseThreshold(properties, TimeDuration.valueOf(3650, TimeUnit.DAYS));
        RaftServerConfigKeys.Log.Appender.setRetryPolicy(properties, "10ms,10, 300ms," + Integer.MAX_VALUE / 2);
        RaftServerConfigKeys.Log.Appender.setWaitTimeMin(properties, TimeDuration.ZERO);
        RaftServerConfigKeys.RetryCache.setExpiryTime(properties, TimeDuration.ONE_SECOND);

        RaftServerConfigKeys.Log.Appender.setBufferByteLimit(properties, SizeInBytes.valueOf(LARGEST_ENTRY_BYTES));
        RaftServerConfigKeys.Log.setWriteBufferSize(properties, SizeInBytes.valueOf(LARGEST_ENTRY_BYTES + Long.BYTES));
        RaftServerConfigKeys.Log.setSegmentSizeMax(properties, SizeInBytes.valueOf(segmentBytes));
        RaftServerConfigKeys.Log.setPreallocatedSize(properties, SizeInBytes.valueOf(segmentBytes / 8));
        RaftServerConfigKeys.Log.setSegmentCacheNumMax(properties, 2);
        RaftServerConfigKeys.Log.setSegmentCacheSizeMax(properties, SizeInBytes.valueOf(3 * segmentBytes));

        // An entry for each commit would double the syncs and the appends. Member.recordCommit writes a few instead.
        RaftServerConfigKeys.Log.setLogMetadataEnabled(properties, false);
        // The machines say how far to purge, and do not wait for a member that is down.
        RaftServerConfigKeys.Log.setPurgeUptoSnapshotIndex(properties, true);
        RaftServerConfigKeys.Log.setPurgeGap(properties, 1);
        RaftServerConfigKeys.Log.Appender.setInstallSnapshotEnabled(properties, false);
        return properties;
    }

    private static TimeDuration milliseconds(int count) {
        return TimeDuration.valueOf(count, TimeUnit.MILLISECONDS);
    }

    RaftGroupId groupId(int group) {
        return RaftGroupId.valueOf(names.of(group));
    }

    /** Says how this node reaches others. Ratis would otherwise use the addresses that some leader once wrote in a log. */
    public void introduce(Map<Integer, Address> others) {
        server.getServerRpc().addRaftPeers(Member.peers(others));
    }

    /**
     * Drops Raft's connections to a node, in the background. They have no keep-alive, so after a long partition they would
     * stay silent for as long as TCP has come to wait between its tries.
     */
    public void reconnect(int node) {
        var unused = CompletableFuture.runAsync(
                () -> server.getServerRpc().handleException(Member.peerId(node), new IOException("was away"), true),
                streams);
    }

    public Path directoryOf(int group) {
        return names.directoryIn(directory, group);
    }

    public RaftFiles filesOf(int group) {
        return new RaftFiles(directoryOf(group));
    }

    /** Starts a member from its files, or with none. Without {@code founders} a new one waits until a leader adds it. */
    public void open(Member member, Map<Integer, Address> founders) throws IOException {
        RaftFiles files = filesOf(member.group);
        if (files.hasLostItsVote()) {
            throw new IOException("its term and vote are lost, as on a full disk");
        }
        files.cutTornEntry();
        // While it takes a leader's offer of a snapshot, Ratis falls back on these, and stops a member that they lack.
        List<RaftPeer> peers = founders.isEmpty() ? files.peers() : Member.peers(founders);
        members.put(member.id, member);
        gate.shut();
        try {
            RaftGroup group = RaftGroup.valueOf(member.id, peers);
            boolean isNew = !Files.exists(directoryOf(member.group));
            manage(GroupManagementRequest.newAdd(ClientId.randomId(), server.getId(), 0, group, isNew));
            member.opened(server.getDivision(member.id));
        } catch (IOException e) {
            members.remove(member.id);
            member.machine().releaseFiles();
            throw e;
        } finally {
            gate.lift();
        }
    }

    /** Stops a member, and leaves its files. */
    public void close(Member member) throws IOException {
        if (members.remove(member.id, member)) {
            manage(GroupManagementRequest.newRemove(ClientId.randomId(), server.getId(), 0, member.id, false, false));
        }
    }

    private void manage(GroupManagementRequest request) throws IOException {
        try {
            server.groupManagementAsync(request).join();
        } catch (CompletionException e) {
            throw new IOException(String.valueOf(e.getCause()), e);
        }
    }

    /**
     * Ratis waits without limit for each of its threads, so one that is stuck would keep the node from ever stopping.
     * Leaving it is safe, as a crash is: every entry was synced before it was acknowledged.
     */
    @Override
    public void close() throws IOException {
        var closing = new FutureTask<>(() -> {
            server.close();
            return server;
        });
        var thread = new Thread(closing, "tallystick-ratis-close");
        thread.setDaemon(true);
        thread.start();
        try {
            closing.get(CLOSE_SECONDS, TimeUnit.SECONDS);
        } catch (TimeoutException e) {
            e.setStackTrace(thread.getStackTrace());
            LOG.warn("Ratis has not stopped in {} s, and is not waited for. Nothing is lost", CLOSE_SECONDS, e);
        } catch (InterruptedException | ExecutionException e) {
            throw new IOException("Ratis did not stop cleanly", e);
        }
    }
}
