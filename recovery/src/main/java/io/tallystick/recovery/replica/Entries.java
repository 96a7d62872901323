package io.tallystick.recovery.replica;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.verifier.RecordSeal;
import java.util.ArrayList;
import java.util.List;

/**
 * The entries of a shard's group. One with no records is a barrier, which a new leader commits to learn where the log
 * ends.
 *
 * <pre>
 * format:u8 | (length:i32 | record)*
 * </pre>
 */
public final class Entries {
    /** No record is added to an entry that is this long. */
    static final int FULL_BYTES = 1 << 20;

    public static final int MAX_BYTES = FULL_BYTES + Integer.BYTES + RecordSeal.MAX_RECORD_BYTES;

    private static final int FORMAT = 1;

    private Entries() {}

    static Buffer start() {
        return new Buffer().u8(FORMAT);
    }

    static byte[] barrier() {
        return start().toArray();
    }

    /** The records of an entry, as far as they are whole. Whether more are missing is for the counter to show. */
    static List<byte[]> records(byte[] entry) {
        var records = new ArrayList<byte[]>();
        var in = new Reader(entry);
        if (in.skipIf(FORMAT)) {
            while (in.remaining() >= Integer.BYTES) {
                int length = in.i32();
                if (length < RecordSeal.BYTES || length > in.remaining()) {
                    break;
                }
                records.add(in.raw(length));
            }
        }
        return records;
    }
}
