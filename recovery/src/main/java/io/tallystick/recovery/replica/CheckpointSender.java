package io.tallystick.recovery.replica;

import static java.util.Objects.requireNonNull;

import io.tallystick.protocol.Lineage;
import io.tallystick.protocol.LogHead;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.verifier.CheckpointSeal;
import io.tallystick.protocol.verifier.RecordHeader;
import io.tallystick.recovery.backup.FrozenShard;
import io.tallystick.shard.checkpoint.BlockSink;
import io.tallystick.shard.checkpoint.CheckpointImage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;

/** Copies a replica's state for another replica, or for a backup. It reads only files, so any thread may call it. */
public final class CheckpointSender {
    /** The replica has no checkpoint that is new enough. It is taking one, so the caller should try again. */
    public static final class NotYetException extends IOException {
        NotYetException() {
            super("the replica has no checkpoint that is new enough yet");
        }
    }

    private final ReplicatedLog group;
    private final Path directory;
    private final Runnable demandCheckpoint;

    CheckpointSender(ReplicatedLog group, Path directory, Runnable demandCheckpoint) {
        this.group = group;
        this.directory = directory;
        this.demandCheckpoint = demandCheckpoint;
    }

    /** Copies a checkpoint that covers the given entry and record, and returns this member's base, which it also covers. */
    public ReplicatedLog.Point copyCheckpoint(long minIndex, long minLsn, BlockSink sink) throws IOException {
        // The base moves only after a checkpoint is published, so the base is read first.
        ReplicatedLog.Point base = group.base();
        try (FrozenShard frozen = FrozenShard.tryOpen(directory).orElseThrow(NotYetException::new)) {
            if (base.index() < minIndex || frozen.checkpointLsn() < Math.max(1, minLsn)) {
                demandCheckpoint.run();
                throw new NotYetException();
            }
            frozen.copyCheckpoint(sink);
        }
        return base;
    }

    /** Where this replica's history ends, whether or not the last record is final. */
    public LogHead lastLogHead() throws IOException {
        for (long index = group.end(); index > group.base().index(); index--) {
            List<byte[]> records = Entries.records(group.entry(index));
            if (!records.isEmpty()) {
                return RecordHeader.logHead(records.get(records.size() - 1));
            }
        }
        var lastBlock = new AtomicReference<>(new byte[0]);
        copyCheckpoint(-1, 0, lastBlock::set);
        return sealIn(requireNonNull(lastBlock.get())).logHead();
    }

    /** Copies the history that ends at {@code end}, as one section of a backup. */
    public void copyHistory(LogHead end, BlockSink sink) throws IOException {
        var lastBlock = new AtomicReference<>(new byte[0]);
        sink.add(new byte[0]);
        copyCheckpoint(-1, 0, block -> {
            sink.add(block);
            lastBlock.set(block);
        });
        sink.add(new byte[0]);
        copyRecords(sealIn(requireNonNull(lastBlock.get())).logHead(), end, sink);
        sink.add(new byte[0]);
    }

    /** Copies the records that lead from {@code after} to {@code end}. */
    public void copyRecords(LogHead after, LogHead end, BlockSink sink) throws IOException {
        LogHead reached = after;
        ReplicatedLog.Point base = group.base();
        long last = group.end();
        Lineage branch = Entries.ancestry(group, last, end.tag(), reached, Set.of())
                .orElseThrow(() -> new IOException("the replica's history does not lead to record " + end.position()));
        for (long index = base.index() + 1; index <= last && !reached.equals(end); index++) {
            for (byte[] record : Entries.records(group.entry(index))) {
                if (Arrays.equals(RecordHeader.previousTag(record), reached.tag())
                        && branch.contains(RecordHeader.position(record))) {
                    sink.add(record);
                    reached = RecordHeader.logHead(record);
                }
            }
        }
    }

    static CheckpointSeal sealIn(byte[] lastBlock) throws IOException {
        var image = new CheckpointImage();
        image.add(lastBlock);
        try {
            return new CheckpointSeal(image.seal());
        } catch (MalformedException e) {
            throw new IOException("the checkpoint has no seal", e);
        }
    }
}
