package io.tallystick.recovery.log;

import io.tallystick.protocol.Position;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.request.Op;
import io.tallystick.protocol.request.Request;
import io.tallystick.protocol.request.Semantics;
import io.tallystick.protocol.verifier.RecordHeader;
import io.tallystick.protocol.verifier.TimeEntry;
import io.tallystick.recovery.file.BlockFormat;
import io.tallystick.shard.DurableFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The end of a log that is being cut off because it does not replay: a copy as evidence, and the writes that it held. */
public final class VoidedTail {
    /** A write that is not in the history. The key is empty for an update of the cluster file. */
    public record Write(Op op, byte[] key) {}

    /** More than any segment that a server writes. */
    private static final int MAX_LISTED_BYTES = 160 << 20;

    private final Path evidence;
    private final List<Write> writes = new ArrayList<>();
    private boolean unreadable;
    private Position last = Position.NONE;

    /** The segments are copied into {@code evidence}, which is created if there are any. */
    public VoidedTail(Path evidence) {
        this.evidence = evidence;
    }

    public Path evidence() {
        return evidence;
    }

    /** The writes as the voided records state them. No verifier has checked those records. */
    public List<Write> writes() {
        return writes;
    }

    /** The last record that was listed. */
    public Position last() {
        return last;
    }

    /** Whether part of the tail was too damaged to list. */
    public boolean isPartlyUnreadable() {
        return unreadable;
    }

    void keep(Path segment) throws IOException {
        DurableFiles.createDirectory(evidence);
        DurableFiles.replace(evidence.resolve(segment.getFileName().toString()), Files.readAllBytes(segment), false);
    }

    /** Lists the writes of the records from byte {@code from} on, also of those that follow a damaged one. */
    void list(Path segment, long from) throws IOException {
        byte[] bytes;
        try (InputStream in = Files.newInputStream(segment)) {
            bytes = in.readNBytes(MAX_LISTED_BYTES);
        }
        // Bounds the search, in a file that was made to look like the start of a record everywhere.
        long allowance = 4L * bytes.length;
        int at = (int) Math.min(Math.max(from, BlockFormat.HEADER_BYTES), bytes.length);
        // A segment may have been filled with zeros ahead of its records.
        int written = bytes.length;
        while (written > at && bytes[written - 1] == 0) {
            written--;
        }
        while (at < written - BlockFormat.BLOCK_HEADER_BYTES && allowance > 0) {
            int length = Bytes.i32(bytes, at);
            int start = at + BlockFormat.BLOCK_HEADER_BYTES;
            boolean plausible = length >= RecordHeader.BYTES
                    && length <= bytes.length - start
                    && Bytes.u16(bytes, start) >= Semantics.FIRST
                    && Bytes.u16(bytes, start) <= Semantics.CURRENT;
            allowance -= plausible ? length : 0;
            if (plausible && BlockFormat.blockChecksum(bytes, start, length) == Bytes.i32(bytes, at + Integer.BYTES)) {
                byte[] record = Arrays.copyOfRange(bytes, start, start + length);
                list(record);
                last = RecordHeader.position(record);
                at = start + length;
            } else {
                unreadable = true;
                at++;
            }
        }
        unreadable |= at < written || bytes.length < Files.size(segment);
    }

    private void list(byte[] record) {
        try {
            for (Reader requests = RecordHeader.body(record); requests.hasMore(); ) {
                TimeEntry.read(requests, 0);
                requests.i32();
                Request.forEachWrite(requests.sized(), (op, key) -> writes.add(new Write(op, key)));
            }
        } catch (MalformedException e) {
            unreadable = true;
        }
    }
}
