package io.tallystick.recovery.ratis;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.tallystick.protocol.cluster.Address;
import io.tallystick.recovery.replica.ReplicatedLog;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientAsynchronousProtocol;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.protocol.SnapshotManagementRequest;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;
import org.jspecify.annotations.Nullable;

/** This node's member of one Ratis group: who leads, who belongs, and how to change either. Thread-safe. */
public abstract class Member {
    /** The counter's group. Each of the others has its shard's number. */
    public static final int COUNTER = -1;

    private static final long REQUEST_MILLISECONDS = 3000;

    final int group;
    final RaftGroupId id;

    private final RaftServer server;
    private final ClientId client = ClientId.randomId();
    private final AtomicLong calls = new AtomicLong();
    private final AtomicInteger transfers = new AtomicInteger();
    private volatile RaftServer.@Nullable Division division;

    Member(RatisServer server, int group) {
        this.server = server.server;
        this.group = group;
        this.id = server.groupId(group);
    }

    abstract Machine machine();

    final void opened(RaftServer.Division running) {
        division = running;
    }

    final boolean isOpen() {
        return division != null;
    }

    final RaftServer.Division division() {
        return requireNonNull(division);
    }

    /** False once its log has failed, or Ratis has shut it down. */
    public final boolean isAlive() {
        return !machine().hasLogFailed() && division().getInfo().isAlive();
    }

    public final long term() {
        return division().getInfo().getCurrentTerm();
    }

    /** The term in which this member leads, or 0 if it does not or is passing that on. */
    public final long leadingTerm() {
        DivisionInfo info = division().getInfo();
        long term = info.getCurrentTerm();
        return transfers.get() == 0 && info.isLeaderReady() && info.getCurrentTerm() == term ? term : 0;
    }

    public final OptionalInt leader() {
        RaftPeerId leader = division().getInfo().getLeaderId();
        return leader == null ? OptionalInt.empty() : OptionalInt.of(node(leader));
    }

    /** The last entry that this member has applied. */
    public final ReplicatedLog.Point applied() {
        TermIndex last = machine().getLastAppliedTermIndex();
        return last == null || last.getIndex() < 0
                ? ReplicatedLog.Point.START
                : new ReplicatedLog.Point(last.getTerm(), last.getIndex());
    }

    /** The members by this one's log, old and new alike while they are changing. */
    public final Set<Integer> members() {
        return division().getRaftConf().getAllPeers().stream()
                .map(peer -> node(peer.getId()))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** For the leader. It completes once the newcomer has caught up and votes. */
    public final CompletableFuture<?> admit(int node, Address address) {
        var peers = new ArrayList<>(division().getRaftConf().getCurrentPeers());
        peers.addAll(peers(Map.of(node, address)));
        return reconfigure(peers);
    }

    /** For the leader. */
    public final CompletableFuture<?> evict(int node) {
        return reconfigure(division().getRaftConf().getCurrentPeers().stream()
                .filter(peer -> node(peer.getId()) != node)
                .toList());
    }

    private CompletableFuture<?> reconfigure(List<RaftPeer> peers) {
        return request(call ->
                server.setConfigurationAsync(new SetConfigurationRequest(client, server.getId(), id, call, peers)));
    }

    /** Passes the leadership to a node, or with none just steps down. From this call on, {@link #leadingTerm} is 0. */
    public final CompletableFuture<?> transfer(OptionalInt node) {
        transfers.incrementAndGet();
        RaftPeerId successor = node.isPresent() ? peerId(node.getAsInt()) : null;
        return request(call -> server.transferLeadershipAsync(new TransferLeadershipRequest(
                        client, server.getId(), id, call, successor, REQUEST_MILLISECONDS)))
                .orTimeout(2 * REQUEST_MILLISECONDS, TimeUnit.MILLISECONDS)
                .whenComplete((reply, failure) -> transfers.decrementAndGet());
    }

    /** Like {@link #transfer}, and does nothing unless this member leads and there is a successor. */
    public final CompletableFuture<?> passOn(OptionalInt successor) {
        return leadingTerm() != 0 && successor.isPresent() ? transfer(successor) : CompletableFuture.allOf();
    }

    /**
     * If this member leads, notes in the log how far it is committed. A member that is reopened learns that from such a note,
     * and then lets no leader truncate those entries, as one whose majority was rolled back would.
     */
    public final void recordCommit() throws IOException {
        RaftServer.Division running = division();
        // Ratis holds this monitor whenever it appends to the log or changes its role.
        synchronized (running) {
            long term = leadingTerm();
            RaftLog log = running.getRaftLog();
            long committed = log.getLastCommittedIndex();
            LogEntryProto last = term == 0 ? null : log.get(committed);
            if (last != null
                    && !(last.hasMetadataEntry() && last.getMetadataEntry().getCommitIndex() == committed - 1)) {
                log.appendMetadata(term, committed);
            }
        }
    }

    /** Hands an entry to one of Ratis's threads, and so never blocks. Two entries may change places. */
    final CompletableFuture<RaftClientReply> submit(byte[] entry) {
        return submit(server, entry);
    }

    /** Appends an entry on the caller's thread, which must not be one of Ratis's. */
    final CompletableFuture<RaftClientReply> submitInOrder(byte[] entry) {
        return submit((RaftClientAsynchronousProtocol) division(), entry);
    }

    private CompletableFuture<RaftClientReply> submit(RaftClientAsynchronousProtocol to, byte[] entry) {
        return request(call -> to.submitClientRequestAsync(RaftClientRequest.newBuilder()
                .setClientId(client)
                .setServerId(server.getId())
                .setGroupId(id)
                .setCallId(call)
                .setMessage(Message.valueOf(UnsafeByteOperations.unsafeWrap(entry)))
                .setType(RaftClientRequest.writeRequestType())
                .build()));
    }

    /** Has Ratis ask the machine for a snapshot and purge the log behind it. If that fails, the next one will do. */
    final void requestSnapshot() {
        var unused = request(call -> server.snapshotManagementAsync(
                SnapshotManagementRequest.newCreate(client, server.getId(), id, call, REQUEST_MILLISECONDS, 1)));
    }

    private interface Request {
        CompletableFuture<RaftClientReply> send(long call) throws IOException;
    }

    /** Ratis reports a failure in three ways. Here each is a future that fails. */
    private CompletableFuture<RaftClientReply> request(Request request) {
        try {
            return request.send(calls.incrementAndGet())
                    .thenCompose(reply -> reply.isSuccess()
                            ? completedFuture(reply)
                            : failedFuture(new IOException("Ratis refused: " + reply.getException())));
        } catch (IOException | RuntimeException e) {
            return failedFuture(e);
        }
    }

    static RaftPeerId peerId(int node) {
        return RaftPeerId.valueOf(Integer.toString(node));
    }

    static int node(RaftPeerId peer) {
        return Integer.parseInt(peer.toString());
    }

    static List<RaftPeer> peers(Map<Integer, Address> nodes) {
        return nodes.entrySet().stream()
                .map(node -> RaftPeer.newBuilder()
                        .setId(peerId(node.getKey()))
                        .setAddress(node.getValue().toString())
                        .build())
                .toList();
    }
}
