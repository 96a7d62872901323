package io.tallystick.recovery.log;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.recovery.file.BlockFormat;
import io.tallystick.recovery.file.ShardFiles;
import io.tallystick.shard.DurableFiles;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Group commit: the records that queue up during one sync all go to the disk in the next. A segment that gets many small
 * groups is filled with zeros ahead of them, because a sync is quicker if the file has not grown.
 */
final class LogWriter implements Closeable {
    private static final long SEGMENT_BYTES = 64 << 20;
    private static final int WRITE_BYTES = 1 << 20;
    private static final int SMALL_GROUP_BYTES = 4 << 10;
    private static final int SMALL_GROUPS_BEFORE_ZEROS = 64;
    private static final ByteBuffer ZEROS = ByteBuffer.allocate(64 << 10).asReadOnlyBuffer();

    private record Queued(long lsn, boolean startsSegment, byte[] seal, byte[] body) {
        int size() {
            return seal.length + body.length;
        }
    }

    private final ShardFiles files;
    private final Executor syncThread;
    private final Runnable wake;
    private final Queue<Queued> queue = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean scheduled = new AtomicBoolean();
    private final AtomicLong pendingBytes = new AtomicLong();
    private final Buffer blocks = new Buffer();

    private boolean nextStartsSegment;
    private volatile long durableLsn;
    private volatile @Nullable IOException failure;
    private @Nullable FileChannel segment;
    private long segmentLsn;

    /** Where the segment's records end, and where the zeros after them do. */
    private long end;

    private long zerosEnd;
    private int smallGroups;

    LogWriter(ShardFiles files, Executor syncThread, Runnable wake) {
        this.files = files;
        this.syncThread = syncThread;
        this.wake = wake;
    }

    void append(long lsn, byte[] seal, byte[] body) {
        var record = new Queued(lsn, nextStartsSegment, seal, body);
        nextStartsSegment = false;
        pendingBytes.addAndGet(record.size());
        queue.add(record);
        if (!scheduled.getAndSet(true)) {
            syncThread.execute(this::commitQueued);
        }
    }

    void startSegment() {
        nextStartsSegment = true;
    }

    long durableLsn() {
        IOException failed = failure;
        if (failed != null) {
            throw new UncheckedIOException(failed);
        }
        return durableLsn;
    }

    long pendingBytes() {
        return pendingBytes.get();
    }

    private synchronized void commitQueued() {
        scheduled.set(false);
        var group = new ArrayList<Queued>();
        for (Queued record; (record = queue.poll()) != null; ) {
            group.add(record);
        }
        // A failed sync may have dropped the data, and a second one would then report success. So there is no retry.
        if (group.isEmpty() || failure != null) {
            return;
        }
        try {
            commit(group);
            pendingBytes.addAndGet(-group.stream().mapToLong(Queued::size).sum());
            durableLsn = group.get(group.size() - 1).lsn;
        } catch (IOException e) {
            failure = e;
        } catch (RuntimeException | Error e) {
            failure = new IOException(e);
        }
        wake.run();
    }

    private void commit(List<Queued> group) throws IOException {
        FileChannel file = segment == null || end >= SEGMENT_BYTES ? roll(group.get(0).lsn) : segment;
        for (Queued record : group) {
            if (record.startsSegment && record.lsn != segmentLsn) {
                // A segment is whole on disk before the next exists, so only the last can be torn.
                write(file);
                file.force(false);
                file = roll(record.lsn);
            }
            BlockFormat.appendBlock(blocks, record.seal, record.body);
            if (blocks.size() >= WRITE_BYTES) {
                write(file);
            }
        }
        smallGroups = blocks.size() <= SMALL_GROUP_BYTES ? smallGroups + 1 : 0;
        write(file);
        if (smallGroups >= SMALL_GROUPS_BEFORE_ZEROS && end >= zerosEnd) {
            DurableFiles.write(file, ZEROS.duplicate());
            file.position(end);
            zerosEnd = end + ZEROS.capacity();
        }
        file.force(false);
    }

    private void write(FileChannel file) throws IOException {
        DurableFiles.write(file, ByteBuffer.wrap(blocks.array(), 0, blocks.size()));
        end += blocks.size();
        blocks.clear();
    }

    /** Cuts off the zeros, which in any segment but the last would be taken for damage. */
    private void endSegment() throws IOException {
        try (FileChannel file = segment) {
            if (file != null && zerosEnd > end) {
                file.truncate(end).force(false);
            }
        }
        end = 0;
        zerosEnd = 0;
    }

    private FileChannel roll(long firstLsn) throws IOException {
        endSegment();
        segmentLsn = firstLsn;
        Path path = files.segment(firstLsn);
        segment = FileChannel.open(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
        DurableFiles.syncParent(path);
        blocks.raw(FileLog.SEGMENT.header());
        return segment;
    }

    @Override
    public synchronized void close() throws IOException {
        failure = new IOException("the log is closed");
        if (segment != null) {
            segment.close();
        }
    }
}
