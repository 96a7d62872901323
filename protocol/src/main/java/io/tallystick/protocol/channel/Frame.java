package io.tallystick.protocol.channel;

import io.tallystick.protocol.Limits;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.crypto.Hmac;
import io.tallystick.protocol.verifier.VerifierPort;
import java.util.Arrays;

/**
 * Requests from a client under one MAC. The shard runs them in order, each one atomically.
 *
 * <pre>
 * kind:u8 | flags:u8 | (length:i32 | request)* | tag:32
 * </pre>
 */
public final class Frame {
    /** Asks the host to close the current epoch soon. */
    public static final int VERIFY = 1;
    /** Tells the host that this client waits for each result to be final, so epochs should be short. */
    public static final int ONLINE = 2;

    /** Asks for a voucher for the result of the frame's one request, as the reply's note. */
    public static final int VOUCH = 4;

    /** In place of requests the frame holds a {@link Statement} and its voucher, and asks for a signature as the reply's note. */
    public static final int REDEEM = 8;

    public static final int HEADER_BYTES = 2;

    private Frame() {}

    /** Starts a frame in an empty buffer. Append each request with {@link Buffer#sized}. */
    public static Buffer start(Buffer out, int flags) {
        return out.u8(Message.FRAME).u8(flags);
    }

    public static byte[] authenticate(Buffer frame, ChannelKeys keys) {
        return frame.raw(keys.nextFrame().add(frame.array(), 0, frame.size()).tag())
                .toArray();
    }

    /** Whether the frame is the next one that the client sent, and is well formed. */
    public static boolean isAuthentic(byte[] frame, ChannelKeys keys) {
        int end = frame.length - Hmac.TAG_BYTES;
        if (end < HEADER_BYTES || !keys.nextFrame().add(frame, 0, end).matches(tag(frame))) {
            return false;
        }
        try {
            int count = 0;
            for (Reader in = requests(frame); in.hasMore(); count++) {
                in.skip(in.i32());
            }
            // A frame that can pause between requests is small, so a slow client cannot pin much memory.
            return count == 1 || end - HEADER_BYTES <= Limits.SHARED_FRAME_BYTES;
        } catch (MalformedException e) {
            return false;
        }
    }

    /** What a frame counts against {@link VerifierPort#ADMITTED_BYTES}: enough to bound a flood of tiny ones too. */
    public static int cost(byte[] frame) {
        return frame.length + 1024;
    }

    public static int flags(byte[] frame) {
        return frame[1];
    }

    public static Reader requests(byte[] frame) {
        int length = (flags(frame) & REDEEM) != 0 ? 0 : frame.length - HEADER_BYTES - Hmac.TAG_BYTES;
        return new Reader().wrap(frame, HEADER_BYTES, length);
    }

    /** What a frame with {@link #REDEEM} holds. */
    public static byte[] claim(byte[] frame) {
        return Arrays.copyOfRange(frame, HEADER_BYTES, frame.length - Hmac.TAG_BYTES);
    }

    public static byte[] tag(byte[] frame) {
        return Arrays.copyOfRange(frame, frame.length - Hmac.TAG_BYTES, frame.length);
    }
}
