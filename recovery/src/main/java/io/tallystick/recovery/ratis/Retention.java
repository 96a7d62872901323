package io.tallystick.recovery.ratis;

import io.tallystick.recovery.file.DataDisk;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.apache.ratis.proto.RaftProtos.ServerRpcProto;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftServer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides how much of a shard's log outlives the checkpoint that covers it. A replica that fetches a checkpoint needs the
 * entries written while it does, or under steady writes it would have to fetch one after another.
 */
final class Retention {
    private static final Logger LOG = LoggerFactory.getLogger(Retention.class);

    /** So that a follower which is only just behind need not fetch a checkpoint, unless the entries are large. */
    private static final int RECENT_ENTRIES = 300;

    private static final long MAX_RECENT_BYTES = 32 << 20;
    /** Ratis holds about a hundred bytes of heap for each entry. */
    private static final long MAX_ENTRIES = Long.getLong("tallystick.retainedEntries", 200_000);

    private static final long MAX_BYTES = 4L << 30;
    /** A member that is down must not make the others' logs grow. It fetches a checkpoint when it is back. */
    private static final long SILENT_MILLISECONDS = 5000;

    private final int shard;
    private final DataDisk disk;
    private long purged = -1;

    Retention(int shard, DataDisk disk) {
        this.shard = shard;
        this.disk = disk;
    }

    /** Notes that Ratis has started from a snapshot, and so must never be given a lower index. */
    void startAt(long index) {
        purged = Math.max(purged, index);
    }

    /** How far the log may now be purged, given that a checkpoint covers it up to {@code covered}; -1 for no further. */
    long purgeable(RaftServer.Division member, long covered, long logBytes) {
        long end = member.getRaftLog().getNextIndex();
        boolean affordable = logBytes < Math.min(MAX_BYTES, disk.spareBytes());
        long limit = affordable && logBytes < MAX_RECENT_BYTES ? Math.min(covered, end - RECENT_ENTRIES) : covered;
        long needed = firstNeeded(member.getInfo()).orElse(end);
        if (needed <= limit) {
            if (affordable && end - member.getRaftLog().getStartIndex() < MAX_ENTRIES) {
                // The entry before it is how the leader tells where the follower's log joins its own.
                limit = needed - 2;
            } else {
                LOG.warn(
                        "Shard {} cannot keep the log that a replica needs to catch up, so that one will fetch another"
                                + " checkpoint; if this repeats, write more slowly for a while, or give this node more disk",
                        shard);
            }
        }
        if (limit <= purged) {
            return -1;
        }
        purged = limit;
        return limit;
    }

    /** For a leader, the first entry that some follower which answers has yet to be sent. */
    private static OptionalLong firstNeeded(DivisionInfo info) {
        List<ServerRpcProto> followers = info.getRoleInfoProto().getLeaderInfo().getFollowerInfoList();
        long[] next = info.getFollowerNextIndices();
        return next == null || next.length != followers.size()
                ? OptionalLong.empty()
                : IntStream.range(0, next.length)
                        .filter(i -> followers.get(i).getLastRpcElapsedTimeMs() < SILENT_MILLISECONDS)
                        .mapToLong(i -> next[i])
                        .min();
    }
}
