package io.tallystick.recovery;

import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.request.Op;
import io.tallystick.protocol.request.Request;
import io.tallystick.protocol.verifier.RecordSeal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The end of a log that is being cut off because it does not replay: a copy as evidence, and the writes that it held. */
public final class VoidedTail {
    /** A write that is not in the history. The key is empty for an update of the cluster file. */
    public record Write(Op op, byte[] key) {}

    private final Path evidence;
    private final List<Write> writes = new ArrayList<>();
    private boolean unreadable;

    /** The segments are copied into {@code evidence}, which is created if there are any. */
    public VoidedTail(Path evidence) {
        this.evidence = evidence;
    }

    public Path evidence() {
        return evidence;
    }

    /** As the voided records state them. Nothing vouches for those. */
    public List<Write> writes() {
        return writes;
    }

    /** Whether part of the tail was too damaged to list. */
    public boolean isPartlyUnreadable() {
        return unreadable;
    }

    /** Copies a segment, and lists the writes of the records that end after byte {@code keptBytes}. */
    void keep(Path segment, long keptBytes) throws IOException {
        DurableFiles.createDirectory(evidence);
        DurableFiles.replace(evidence.resolve(segment.getFileName().toString()), Files.readAllBytes(segment), false);
        try (var reader = new BlockReader(FileLog.SEGMENT, segment)) {
            for (byte[] record = reader.next(); record != null; record = reader.next()) {
                if (reader.wholeBytes() > keptBytes) {
                    list(record);
                }
            }
            unreadable |= !reader.isAtCleanEnd();
        }
    }

    private void list(byte[] record) {
        try {
            for (Reader requests = RecordSeal.body(record); requests.hasMore(); ) {
                requests.i32();
                Request.forEachWrite(requests.sized(), (op, key) -> writes.add(new Write(op, key)));
            }
        } catch (MalformedException e) {
            unreadable = true;
        }
    }
}
