package io.tallystick.protocol.verifier;

import io.tallystick.protocol.Limits;
import io.tallystick.protocol.LogHead;
import io.tallystick.protocol.Position;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.protocol.crypto.Hmac;
import io.tallystick.protocol.crypto.Sha256;
import java.util.Arrays;

/**
 * The part of a log record that the verifier makes. The host follows it with the body: {@code (client:i32 | length:i32
 * | request)*} for the requests that wrote, where the client is an index into the cluster file of that moment, or
 * {@link io.tallystick.protocol.request.Caller#HOST}. A {@link TimeEntry} comes before each request whose time is not that of the one before. A record
 * with no body marks the start of an incarnation, and in place of results it digests its generation's hash.
 *
 * <pre>
 * semantics:u16 | key id:u16 | shard:i32 | era:i64 | lsn:i64 | previous tag:32 | results digest:32 | tag:32
 * </pre>
 *
 * The tag is the HMAC of what comes before it and of the body's SHA-256.
 */
public final class RecordHeader {
    private static final int KEY_ID_OFFSET = Short.BYTES;
    private static final int POSITION_OFFSET = KEY_ID_OFFSET + Short.BYTES + Integer.BYTES;
    private static final int PREVIOUS_OFFSET = POSITION_OFFSET + 2 * Long.BYTES;
    private static final int TAG_OFFSET = PREVIOUS_OFFSET + Hmac.TAG_BYTES + Sha256.BYTES;

    public static final int BYTES = TAG_OFFSET + Hmac.TAG_BYTES;
    /** Once a body is this long, no further request may be added to it. */
    public static final int FULL_BODY_BYTES = 1 << 20;

    public static final int MAX_RECORD_BYTES =
            BYTES + FULL_BODY_BYTES + TimeEntry.BYTES + 2 * Integer.BYTES + Limits.COMMIT_REQUEST_BYTES;

    private RecordHeader() {}

    public static byte[] make(
            Hmac key,
            int semantics,
            int shard,
            Position position,
            byte[] previousTag,
            byte[] bodyDigest,
            byte[] resultsDigest) {
        var out = new Buffer(BYTES).u16(semantics).u16(ClusterSecret.KEY_ID).i32(shard);
        position.write(out).raw(previousTag).raw(resultsDigest);
        return out.raw(key.add(out.array(), 0, TAG_OFFSET).add(bodyDigest).tag())
                .toArray();
    }

    public static boolean isAuthentic(Hmac key, byte[] record) {
        byte[] bodyDigest =
                new Sha256().add(record, BYTES, body(record).remaining()).finish();
        return key.add(record, 0, TAG_OFFSET).add(bodyDigest).matches(tag(record));
    }

    /** Throws {@link MalformedException} if the record is too short to have a header. */
    public static Reader body(byte[] record) {
        var in = new Reader(record);
        in.skip(BYTES);
        return in;
    }

    /** The {@link io.tallystick.protocol.request.Semantics} that its requests ran under. */
    public static int semantics(byte[] record) {
        return Bytes.u16(record, 0);
    }

    public static Position position(byte[] record) {
        return new Position(Bytes.i64(record, POSITION_OFFSET), Bytes.i64(record, POSITION_OFFSET + Long.BYTES));
    }

    public static LogHead logHead(byte[] record) {
        return new LogHead(position(record), tag(record));
    }

    public static byte[] previousTag(byte[] record) {
        return Arrays.copyOfRange(record, PREVIOUS_OFFSET, PREVIOUS_OFFSET + Hmac.TAG_BYTES);
    }

    public static byte[] tag(byte[] record) {
        return Arrays.copyOfRange(record, TAG_OFFSET, BYTES);
    }
}
