package io.tallystick.protocol.channel;

import io.tallystick.protocol.bytes.Buffer;

/**
 * The host's hint that a range which the client listens to has been written. Nothing authenticates it, so it only ever leads to a read.
 *
 * <pre>
 * kind:u8 | token:i64
 * </pre>
 */
public final class Wake {
    private Wake() {}

    public static byte[] of(long token) {
        return new Buffer().u8(Message.WAKE).i64(token).toArray();
    }

    public static long token(byte[] message) {
        return Message.open(message, Message.WAKE).i64();
    }
}
