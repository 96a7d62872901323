package io.tallystick.protocol.channel;

import static io.tallystick.protocol.IntegrityException.check;

import io.tallystick.protocol.Violation;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.crypto.Hmac;

/**
 * Results for the next requests of the oldest unanswered frame, a notice that an epoch is certified, or a farewell: the
 * verifier has closed the channel, and no request that it has not answered has run or ever will. The verifier makes the
 * header and the host adds the results, which it computed for itself.
 *
 * <pre>
 * kind:u8 | sort:u8 | epoch:i64 | certified epoch:i64 | lsn:i64 | tag:32 | note:bytes, if noted | result*
 * </pre>
 *
 * The sorts are results 0, notice 1, farewell 2, noted results 3 and noted notice 4. A note is a voucher or a signature for a
 * receipt if the frame asked for one, and otherwise the vouchers for the channel's commit requests that have become final.
 * The tag covers the header, the note, the results, and the tag of the frame that they answer.
 * The results are final once their
 * epoch is certified. Those that were logged are all in the record at {@code lsn}.
 */
public final class Reply {
    private static final int RESULTS = 0;
    private static final int NOTICE = 1;
    private static final int FAREWELL = 2;
    private static final int NOTED = 3;
    private static final int NOTED_NOTICE = 4;
    private static final byte[] NONE = new byte[0];

    private static final int TAG_OFFSET = 2 + 3 * Long.BYTES;
    private static final int LSN_OFFSET = TAG_OFFSET - Long.BYTES;

    public static final int HEADER_BYTES = TAG_OFFSET + Hmac.TAG_BYTES;

    private final int sort;
    private final long epoch;
    private final long certifiedEpoch;
    private final long lsn;
    private final Reader results;
    private final byte[] note;

    /**
     * Parses a reply, and throws unless it is the verifier's next.
     *
     * @param frameTag the tag of the oldest frame not yet fully answered; empty if there is none
     */
    public Reply(byte[] message, ChannelKeys keys, byte[] frameTag) {
        results = Message.open(message, Message.REPLY);
        sort = results.u8();
        epoch = results.i64();
        certifiedEpoch = results.i64();
        lsn = results.i64();
        byte[] tag = results.raw(Hmac.TAG_BYTES);
        Hmac mac = keys.nextReply().add(message, 0, TAG_OFFSET).add(sort == RESULTS || sort == NOTED ? frameTag : NONE);
        // Stops the host from changing a result, or passing off one reply as another.
        check(mac.add(message, HEADER_BYTES, results.remaining()).matches(tag), Violation.FORGED_REPLY);
        note = sort == NOTED || sort == NOTED_NOTICE ? results.sized() : NONE;
    }

    /** Makes the header of a reply, or of a notice if {@code frameTag} is empty. */
    public static byte[] header(
            ChannelKeys keys, byte[] frameTag, long epoch, long certifiedEpoch, long lsn, byte[] note, Buffer results) {
        boolean noted = note.length > 0;
        int sort = frameTag.length == 0 ? (noted ? NOTED_NOTICE : NOTICE) : (noted ? NOTED : RESULTS);
        var out = new Buffer(HEADER_BYTES).u8(Message.REPLY).u8(sort);
        byte[] sizedNote = note.length == 0 ? NONE : new Buffer().sized(note).toArray();
        return seal(out.i64(epoch).i64(certifiedEpoch).i64(lsn), keys, frameTag, sizedNote, results);
    }

    public static byte[] farewell(ChannelKeys keys) {
        var out = new Buffer(HEADER_BYTES).u8(Message.REPLY).u8(FAREWELL);
        return seal(out.i64(0).i64(0).i64(0), keys, NONE, NONE, new Buffer());
    }

    private static byte[] seal(Buffer out, ChannelKeys keys, byte[] frameTag, byte[] sizedNote, Buffer results) {
        Hmac mac =
                keys.nextReply().add(out.array(), 0, TAG_OFFSET).add(frameTag).add(sizedNote);
        return out.raw(mac.add(results.array(), 0, results.size()).tag())
                .raw(sizedNote)
                .toArray();
    }

    /** The LSN that the host must have synced before it sends the reply with this header. */
    public static long lsnOf(byte[] header) {
        return Bytes.i64(header, LSN_OFFSET);
    }

    public boolean isNotice() {
        return sort == NOTICE || sort == NOTED_NOTICE;
    }

    public boolean isFarewell() {
        return sort == FAREWELL;
    }

    public long epoch() {
        return epoch;
    }

    public long certifiedEpoch() {
        return certifiedEpoch;
    }

    public long lsn() {
        return lsn;
    }

    public Reader results() {
        return results;
    }

    /** Empty if there is none. */
    public byte[] note() {
        return note;
    }
}
