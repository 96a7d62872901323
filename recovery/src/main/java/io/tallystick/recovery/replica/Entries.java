package io.tallystick.recovery.replica;

import io.tallystick.protocol.Lineage;
import io.tallystick.protocol.LogHead;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.verifier.RecordHeader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The Raft entries that hold a shard's log records. An entry with no records is a barrier, which a new leader commits to
 * learn where the log ends.
 *
 * <pre>
 * format:u8 | (length:i32 | record)*
 * </pre>
 */
public final class Entries {
    /** Where a record is in the replicated log: the entry's index, and the record's number within the entry. */
    record RecordLocation(long index, int ordinal) {}

    /** No record is added to an entry that is this long. */
    static final int FULL_BYTES = 1 << 20;

    public static final int MAX_BYTES = FULL_BYTES + Integer.BYTES + RecordHeader.MAX_RECORD_BYTES;

    private static final int FORMAT = 1;

    private Entries() {}

    static Buffer start() {
        return new Buffer().u8(FORMAT);
    }

    static byte[] barrier() {
        return start().toArray();
    }

    /** The records of an entry, up to the first that is cut short. The counter reveals whether a final one is missing. */
    static List<byte[]> records(byte[] entry) {
        var records = new ArrayList<byte[]>();
        var in = new Reader(entry);
        if (in.skipIf(FORMAT)) {
            while (in.remaining() >= Integer.BYTES) {
                int length = in.i32();
                if (length < RecordHeader.BYTES || length > in.remaining()) {
                    break;
                }
                records.add(in.raw(length));
            }
        }
        return records;
    }

    /**
     * Finds the records that lead from {@code base} to the record with {@code tag}, among others that were voided. It
     * follows the tags back from entry {@code last}.
     *
     * @return the positions of that record and of its ancestors; empty if they do not reach {@code base}
     */
    static Optional<Lineage> ancestry(
            ReplicatedLog group, long last, byte[] tag, LogHead base, Set<RecordLocation> refused) throws IOException {
        var lineage = new Lineage();
        byte[] wanted = tag;
        for (long index = last; index > group.base().index() && !Arrays.equals(wanted, base.tag()); index--) {
            List<byte[]> records = records(group.entry(index));
            for (int ordinal = records.size() - 1; ordinal >= 0 && !Arrays.equals(wanted, base.tag()); ordinal--) {
                byte[] record = records.get(ordinal);
                if (Arrays.equals(RecordHeader.tag(record), wanted)
                        && !refused.contains(new RecordLocation(index, ordinal))) {
                    if (!lineage.contains(RecordHeader.position(record))) {
                        lineage.extend(RecordHeader.position(record));
                    }
                    wanted = RecordHeader.previousTag(record);
                }
            }
        }
        return Arrays.equals(wanted, base.tag()) ? Optional.of(lineage) : Optional.empty();
    }
}
